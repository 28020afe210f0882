import type { Cut } from "../cut.js";
import { helperNames } from "../naming/helpers.js";
import { variableNoun } from "../naming/nouns.js";
import { isPredicate } from "../naming/predicates.js";
import { pairs } from "../naming/words.js";
import { cutsOf } from "../refactor/cuts.js";
import { extractingAll, worth } from "../refactor/extract.js";
import { afterHoisting } from "../refactor/hoist.js";
import { work } from "../refactor/merit.js";
import { HOPELESS, type Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import { remoteness, type Spot } from "../refactor/spots.js";
import { covers, spanOver } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { plainAssignment, unwrapped } from "../tree/expressions.js";
import { effectOf, restOfBlock, statementOf, statementsAfter } from "../tree/statements.js";
import type { Operator } from "./operator.js";

const SCORE = {
  base: 0.5,
  /** The function that obtains a value may be smaller than a plain helper. */
  sourceAllowance: 0.5,
  perWorthOfUser: 0.25,
  /** Other statements come between the two calls. */
  apart: -0.75,
};

/** The cuts after a statement that read the variable. */
function usersOf(spot: Spot, statement: Code, variable: string): Cut[] {
  const later = cutsOf(spot).filter((cut) => cut.start >= statement.end && covers(restOfBlock(statement), cut));
  return later.filter((cut) => cut.inputs.some(({ name }) => name === variable));
}

/** Splits where a statement puts a value in a variable and the next ones use it. `only` limits that to one variable. */
function splits(spot: Spot, only?: string): Option[] {
  return cutsOf(spot).flatMap((source) => {
    const [value] = source.nodes;
    const statement = source.form === "value" ? statementOf(value) : undefined;
    const assigned = plainAssignment(effectOf(statement));
    if (!statement || !assigned || unwrapped(assigned.value) !== value) return [];
    const variable = assigned.target.text;
    if (only && variable !== only) return [];

    const getterNames = isPredicate(value) ? [] : pairs(["extract", "get", "read"], [variableNoun(variable)]);
    const names = [...getterNames, ...helperNames(spot, source)];
    return usersOf(spot, statement, variable).flatMap((user) => {
      const away = remoteness(spot, spanOver(source, user));
      if (away === undefined) return [];
      const poorer = Math.min(worth(spot, source) + SCORE.sourceAllowance, worth(spot, user));
      const isNext = covers(statementsAfter(statement)[0] ?? statement, user.nodes[0]);
      return {
        score: SCORE.base + poorer + SCORE.perWorthOfUser * worth(spot, user) + (isNext ? 0 : SCORE.apart) - away,
        make: () => spot.draft.finish(...extractingAll(spot, [source, user], [{ names }])),
      };
    });
  });
}

/** An expression is worth a variable if its statement has work left to do with it. */
function scoreOfHoisting(spot: Spot, cut: Cut): number {
  const statement = statementOf(cut.nodes[0]) ?? cut.nodes[0];
  const workLeft = work(spot.draft, [statement]) - work(spot.draft, cut.nodes);
  return workLeft < 1 ? HOPELESS : Math.min(worth(spot, cut), workLeft - 1);
}

function options(spot: Spot): Option[] {
  return [...splits(spot), ...afterHoisting(spot, (cut) => scoreOfHoisting(spot, cut), splits)];
}

/** Splits a computation into a function that obtains a value and one that uses it. */
export const extractAndApply: Operator = {
  name: "extract-and-apply",
  title: "Extract-and-apply split",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
