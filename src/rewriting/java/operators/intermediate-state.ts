import type { Dual, Operator } from "../../contract.js";
import { bundling, copiableAt } from "../refactor/bundle.js";
import { isCarrier } from "../refactor/carrier.js";
import { type Code, covers, statementsOf } from "../refactor/code.js";
import { bestCut, betrays, blocksOf, cutsOf, runsOf, spanOf, statementCut } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import { isPlainLocal, type Typed, type Value, valuesOf } from "../refactor/hoist.js";
import { topicsOf, variableNoun } from "../refactor/naming/nouns.js";
import { camel, pairs } from "../refactor/naming/words.js";
import { bestOf, edited, nodeAt, type Option, reaches, remoteness, type Spot } from "../refactor/spots.js";
import { variablesOf } from "../refactor/variables.js";

const ENDINGS = ["result", "parts", "details", "outcome"];

/** `run` becomes a method that returns an object with `moved` in it, and later code a method that reads the object. */
function passOn(before: Spot, run: Code[], moved: Typed[], copied: Typed[]): Dual | undefined {
  const [at] = run;
  const block = at?.parent;
  const bundle =
    at && block?.is("block", "constructor_body") && bundling(before, { at, moved, copied, endings: ENDINGS });
  if (!at || !block || !bundle) return undefined;
  const spot = edited(before, bundle.splices);
  const from = statementsOf(block).indexOf(at);
  const statements = statementsOf(nodeAt(spot.method, block.start, block.kind));
  const stores = statementCut(spot, statements.slice(from, from + run.length + 1));
  const state = stores?.output;
  if (!stores || state?.name !== bundle.carrier.variable || betrays(spot, stores)) return undefined;
  const readers = cutsOf(
    spot,
    (span) =>
      span.start >= stores.end &&
      state.uses.some((use) => covers(span, use)) &&
      (reaches(spot, stores) || reaches(spot, span)),
  );
  const reads = bestCut(spot, readers);
  const subjects = [...copied, ...stores.inputs].map(variableNoun);
  const names = pairs(
    ["inspect", "prepare", "evaluate"],
    [...subjects.slice(0, 1), ...topicsOf(spot), camel(state.name)],
  );
  return reads && spot.draft.finish(extracting(spot, [stores, reads], [names]));
}

function ofRun(spot: Spot, run: Code[]): Option[] {
  const span = spanOf(run);
  const results = variablesOf(spot.method).filter(
    ({ declaration, uses }) => covers(span, declaration) && uses.some((use) => !covers(span, use)),
  );
  const moved = results
    .filter((variable) => isPlainLocal(spot, variable))
    .filter(({ initializer, type }) => initializer && !isCarrier(type, spot.method));
  const isTight =
    moved[0]?.declaration === run[0] &&
    moved.some((each) => [each.declaration, ...each.uses].some((code) => covers(run.at(-1) ?? span, code)));
  if (moved.length < 2 || moved.length > 4 || moved.length < results.length || !isTight) return [];
  if (run.some((statement) => statement.all("return_statement").length > 0)) return [];
  const distance = Math.min(...moved.flatMap(({ uses }) => uses.map((use) => remoteness(spot, use))));
  return [{ score: 4 - distance, make: () => passOn(spot, run, moved, []) }];
}

/** A lone value is stored with what it was computed from, if that is needed later too. */
function ofValue(value: Value): Dual | undefined {
  const declared = value.declared();
  if (!declared || isCarrier(declared.variable.type, declared.spot.method)) return undefined;
  const { spot, variable } = declared;
  const at = variable.declaration;
  const copied = copiableAt(spot, at).filter(
    ({ type, uses }) => !isCarrier(type, at) && uses.some((use) => use.start > at.end && !spot.draft.isHidden(use)),
  );
  const sources = copied.filter(({ uses }) => uses.some((use) => covers(at, use)));
  return passOn(spot, [at], [variable], (sources.length > 0 ? sources : copied).slice(0, 2));
}

function options(spot: Spot): Option[] {
  return [
    ...blocksOf(spot)
      .filter((block) => reaches(spot, block))
      .flatMap(runsOf)
      .flatMap((run) => ofRun(spot, run)),
    ...valuesOf(spot).map((value) => ({ score: value.score - 1, make: () => ofValue(value) })),
  ];
}

/** Has one method store intermediate values in an object, and another read them from it. */
export const intermediateState: Operator = { name: "intermediate-state", candidates: (job) => bestOf(job, options) };
