import { isAssignedAt } from "../analysis/flow.js";
import { isCaptured, isStable, type Use, usesIn, variablesIn } from "../analysis/variables.js";
import type { Dual } from "../contract.js";
import { coupleNames } from "../naming/groups.js";
import { freeLocal, groupNames } from "../naming/nouns.js";
import { afterHoisting } from "../refactor/hoist.js";
import { callsMade } from "../refactor/merit.js";
import type { Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import { canRedirect, type FieldVariable, isPlain, recordRequest, redirectingAll } from "../refactor/records.js";
import { type Spot, statementsAround } from "../refactor/spots.js";
import { columnOf } from "../text/lines.js";
import { extentOf, insertingBefore } from "../text/moving.js";
import { covers } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { assignment } from "../tree/expressions.js";
import { CLOSURES } from "../tree/functions.js";
import { effectOf, loopOf, statementsBefore } from "../tree/statements.js";
import type { Operator } from "./operator.js";

const NAMES = ["inputs", "values", "operands", "data"];
const MOST_ENTRIES = 3;
const USUAL_USES = 6;

const SCORE = {
  base: 2,
  longStatement: 0.5,
  oneEntry: -3.5,
  /** To pack values only to unpack them for a new helper is no access at all. */
  onlyHandedOn: -4,
  notAtAnchor: -1.5,
  perExtraUse: -0.5,
  /** The block has such a container already. */
  repeated: -1.5,
  afterHoisting: -1.5,
};

/** Whether a copy that is made just before the statement can stand for the variable throughout it. */
function canCopy(spot: Spot, { variable, uses }: FieldVariable, statement: Code): boolean {
  const { draft, fn } = spot;
  if (!covers(fn, variable.scope) || covers(statement, variable.scope) || !isPlain(spot, variable)) return false;
  if (uses.some((use) => use.writes) || uses.every(({ code }) => draft.isHidden(code))) return false;
  if (draft.dialect.types.isNarrowed(variable) || !isAssignedAt(variable, statement)) return false;
  if (variable.uses.some((use) => isCaptured(variable, use)) && !isStable(variable)) return false;
  // The closures of all rounds of a loop may share one container.
  if (loopOf(statement) && uses.some((use) => isCaptured(variable, use))) return false;
  return canRedirect(spot, variable, uses);
}

function nesting(spot: Spot, statement: Code, members: FieldVariable[]): Dual | undefined {
  const { draft } = spot;
  const names = groupNames(spot, members, NAMES);
  const local = freeLocal(spot, [...coupleNames(members), ...names]);
  const request = recordRequest(spot, members, names, statement, local);
  const container = request && draft.dialect.write.container(request);
  if (!local || !container) return undefined;

  const values = members.map(({ variable }) => variable.name);
  const declaration = container.declare(local, values, columnOf(draft.text, statement.start));
  const creation = { splices: [insertingBefore(statement, declaration)], names: [] };
  return draft.finish(creation, redirectingAll(spot, members, local, container), container.definition);
}

/** The variables to reach through a container: those at the anchor first, and then those in the statement's first line. */
function membersFor(spot: Spot, statement: Code): FieldVariable[] {
  const copyable = variablesIn(spot.draft.dialect.scoping, [statement])
    .map((variable) => ({ variable, uses: usesIn(variable, statement) }))
    .filter((member) => canCopy(spot, member, statement));
  const heads = statement.parts.filter((part) => !part.is("Block", "Else", "ElseIf", "Handler"));
  const usedIn = (places: Code[]): FieldVariable[] =>
    copyable.filter(({ uses }) => uses.some(({ code }) => places.some((place) => covers(place, code))));
  const chosen = [...new Set([...usedIn([spot.anchor]), ...usedIn(heads)])].slice(0, MOST_ENTRIES);
  return copyable.filter((member) => chosen.includes(member));
}

/** `only` limits the options to containers that hold one variable. */
function ofStatements(spot: Spot, only?: string): Option[] {
  const { draft, anchor } = spot;
  const makesObject = (statement: Code): boolean => draft.made.has(assignment(effectOf(statement))?.target.text ?? "");
  const isHandedOn = ({ code }: Use): boolean =>
    code.parent?.is("Arguments") === true && callsMade(draft, code.parent.parent);
  return statementsAround(spot).flatMap((statement) => {
    if (!extentOf(statement) || statement.is(...CLOSURES, "Decorated") || makesObject(statement)) return [];
    const members = membersFor(spot, statement);
    if (!members.some(({ variable }) => !only || variable.name === only)) return [];

    const uses = members.flatMap((member) => member.uses);
    let score = SCORE.base + SCORE.perExtraUse * Math.max(0, uses.length - USUAL_USES);
    if (statement.text.includes("\n")) score += SCORE.longStatement;
    if (uses.every(isHandedOn)) score += SCORE.onlyHandedOn;
    if (members.length === 1) score += SCORE.oneEntry;
    if (!uses.some(({ code }) => covers(anchor, code))) score += SCORE.notAtAnchor;
    if (statementsBefore(statement).some(makesObject)) score += SCORE.repeated;
    return { score, make: () => nesting(spot, statement, members) };
  });
}

function options(spot: Spot): Option[] {
  return [...ofStatements(spot), ...afterHoisting(spot, () => SCORE.afterHoisting, ofStatements)];
}

/** Reaches values through a collection or an object that holds them. */
export const nestedAccess: Operator = {
  name: "nested-access",
  title: "Nested data access",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
