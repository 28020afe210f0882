import type { Dual, Operator } from "../../../../rewriting/contract.js";
import { bundling, companionsOf, inTextOrder } from "../refactor/bundle.js";
import { type Code, covers } from "../refactor/code.js";
import { blocksOf } from "../refactor/cuts.js";
import { isPlainLocal, type Typed, type Value, valuesOf } from "../refactor/hoist.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { isScaffold } from "../refactor/scaffolding.js";
import { reaches, remoteness, type Spot } from "../refactor/spots.js";
import { isReassigned, variablesOf } from "../refactor/variables.js";

const ENDINGS = ["context", "state", "progress"];
const LARGEST = 4;

function ofLocals(spot: Spot, block: Code): Option[] {
  const distance = ({ declaration, uses }: Typed): number =>
    Math.min(...[declaration, ...uses].map((code) => remoteness(spot, code)));
  const cost = (variable: Typed): number => distance(variable) - (isReassigned(variable) ? 1 : 0);
  const locals = variablesOf(spot.method)
    .filter((variable) => isPlainLocal(spot, variable))
    .filter((variable) => variable.declaration.parent === block && !isScaffold(variable))
    .sort((a, b) => cost(a) - cost(b));
  const moved = inTextOrder(locals.slice(0, LARGEST));
  const at = moved[0]?.declaration;
  // A variable of one `case` may be used in the next, which does not run the object's creation.
  if (!at || moved.length < 2 || !moved.every(({ uses }) => uses.every((use) => covers(block, use)))) return [];
  const make = (): Dual | undefined =>
    spot.draft.finish(bundling(spot, { at, moved, copied: [], endings: ENDINGS })?.splices);
  return [{ score: 4 + moved.length / 2 - Math.min(...moved.map(cost)), make }];
}

/** A lone local is joined by the unchanging variables that are used with it. */
function withCompanions(value: Value): Dual | undefined {
  const declared = value.declared();
  if (!declared) return undefined;
  const { spot, variable } = declared;
  const at = variable.declaration;
  const copied = companionsOf(spot, variable);
  if (copied.length === 0 || !at.parent?.is("block", "constructor_body")) return undefined;
  return spot.draft.finish(bundling(spot, { at, moved: [variable], copied, endings: ENDINGS })?.splices);
}

function options(spot: Spot): Option[] {
  return [
    ...blocksOf(spot)
      .filter((block) => reaches(spot, block))
      .flatMap((block) => ofLocals(spot, block)),
    ...valuesOf(spot).map((value) => ({ score: value.score - 2, make: () => withCompanions(value) })),
  ];
}

/** Turns related locals into the fields of one object. */
export const localBundling: Operator = { name: "local-bundling", candidates: (job) => bestOf(job, options) };
