import type { Dual, Operator } from "../../../../rewriting/contract.js";
import { covers } from "../refactor/code.js";
import { cutsOf, expressionCut } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import { type Value, valuesOf } from "../refactor/hoist.js";
import { bestCut, isWorthwhile } from "../refactor/merit.js";
import { nounOf, variableNoun } from "../refactor/naming/nouns.js";
import { pairs } from "../refactor/naming/words.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { isIdle, work } from "../refactor/scaffolding.js";
import { reaches, type Spot } from "../refactor/spots.js";

function split(value: Value): Dual | undefined {
  const declared = value.declared();
  if (!declared?.variable.initializer) return undefined;
  const { spot, variable } = declared;
  const extract = expressionCut(spot, declared.variable.initializer);
  if (!extract || !isWorthwhile(spot, extract)) return undefined;
  const users = cutsOf(
    spot,
    (span) =>
      span.start >= extract.end &&
      variable.uses.some((use) => covers(span, use)) &&
      (reaches(spot, extract) || reaches(spot, span)),
  );
  const apply = bestCut(spot, users);
  if (!apply) return undefined;
  const noun = (variable.name.length <= 2 && nounOf(variable.initializer)) || variableNoun(variable);
  const isDrawn = variable.type !== "boolean" && extract.nodes[0].is("method_invocation", "array_access");
  const names = [isDrawn ? pairs(["extract"], [noun]) : []];
  return spot.draft.finish(extracting(spot, [extract, apply], names));
}

function options(spot: Spot): Option[] {
  return valuesOf(spot)
    .filter(({ expression }) => !isIdle([expression]))
    .map((value) => ({
      score: value.score + Math.min(2, work([value.expression]) / 2) - 1,
      make: () => split(value),
    }));
}

/** Splits a computation into a method that obtains a value and one that puts it to use. */
export const extractAndApply: Operator = { name: "extract-and-apply", candidates: (job) => bestOf(job, options) };
