import type { Dual, Operator } from "../../../../rewriting/contract.js";
import { bundling, companionsOf } from "../refactor/bundle.js";
import { type Code, covers, statementsOf } from "../refactor/code.js";
import { blocksOf, cutsOf, runsOf, spanOf, statementCut } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import { hasValueAt } from "../refactor/flow.js";
import { isListed, isPlainLocal, type Typed, type Value, valuesOf } from "../refactor/hoist.js";
import { bestCut, betrays, strands } from "../refactor/merit.js";
import { subjectsOf, topicsOf } from "../refactor/naming/nouns.js";
import { camel, pairs } from "../refactor/naming/words.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { isScaffold, work } from "../refactor/scaffolding.js";
import { edited, nodeAt, reaches, remoteness, type Spot } from "../refactor/spots.js";
import { variablesOf } from "../refactor/variables.js";

const ENDINGS = ["result", "parts", "details", "outcome"];

/** `run` becomes a method that returns `values` in an object, and later code a method that reads them from it. */
function passOn(before: Spot, run: Code[], values: Typed[]): Dual | undefined {
  const block = run[0]?.parent;
  if (!run[0] || !block?.is("block", "constructor_body")) return undefined;
  const from = statementsOf(block).indexOf(run[0]);
  const at = statementsOf(block)[from + run.length];
  if (!at || !isListed(at) || !values.every((value) => hasValueAt(value, at))) return undefined;
  const bundle = bundling(before, { at, moved: [], copied: values, endings: ENDINGS });
  if (!bundle) return undefined;
  const spot = edited(before, bundle.splices);
  const statements = statementsOf(nodeAt(spot.method, block.start, block.kind));
  const stores = statementCut(spot, statements.slice(from, from + run.length + 1));
  const state = stores?.output;
  if (!stores || state?.name !== bundle.carrier.variable || betrays(spot, stores) || strands(stores)) return undefined;
  const readers = cutsOf(
    spot,
    (span) =>
      span.start >= stores.end &&
      state.uses.some((use) => covers(span, use)) &&
      (reaches(spot, stores) || reaches(spot, span)),
  );
  const reads = bestCut(spot, readers);
  const subjects = subjectsOf(run);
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
  const moved = results.filter((variable) => isPlainLocal(spot, variable)).filter((variable) => !isScaffold(variable));
  const isTight =
    moved[0]?.declaration === run[0] &&
    moved.some((each) => [each.declaration, ...each.uses].some((code) => covers(run.at(-1) ?? span, code)));
  if (moved.length < 2 || moved.length > 4 || moved.length < results.length || !isTight) return [];
  if (run.some((statement) => statement.all("return_statement").length > 0)) return [];
  const distance = Math.min(...moved.flatMap(({ uses }) => uses.map((use) => remoteness(spot, use))));
  return [{ score: 3 + Math.min(2, work(run) / 2) - distance, make: () => passOn(spot, run, moved) }];
}

/** A lone value is stored with the variables that are needed along with it. */
function ofValue(value: Value, isAlone: boolean): Dual | undefined {
  const declared = value.declared();
  if (!declared) return undefined;
  const { spot, variable } = declared;
  const companions = companionsOf(spot, variable);
  return isAlone === (companions.length === 0)
    ? passOn(spot, [variable.declaration], [variable, ...companions])
    : undefined;
}

function options(spot: Spot): Option[] {
  return [
    ...blocksOf(spot)
      .filter((block) => reaches(spot, block))
      .flatMap(runsOf)
      .flatMap((run) => ofRun(spot, run)),
    ...valuesOf(spot).flatMap((value) => [
      { score: value.score - 1.5, make: () => ofValue(value, false) },
      { score: value.score - 7, make: () => ofValue(value, true) },
    ]),
  ];
}

/** Has one method store intermediate values in an object, and another read them from it. */
export const intermediateState: Operator = { name: "intermediate-state", candidates: (job) => bestOf(job, options) };
