import { groupBy, sum } from "../../../support/collections.js";
import { type Tally, tallyLines } from "./lines.js";
import type { Instantiation } from "./mapping.js";
import { evaluator, isFolded, mainFile } from "./regions.js";

const DIMENSIONS = ["regions", "lines", "branches", "functions"] as const;
export type Totals = Record<(typeof DIMENSIONS)[number], Tally>;

/**
 * The four totals of `llvm-cov report`, for counters summed over inputs. They use LLVM's derived counts, faults and
 * all, so that they equal published figures. No verdict on a branch may come from here.
 */
export function coverageTotals(instantiations: Instantiation[], counters: Float64Array): Totals {
  const groups = groupBy(instantiations, (instantiation) => {
    const main = mainFile(instantiation);
    const first = instantiation.regions.find((region) => region.file === main && region.kind !== "branch");
    return `${instantiation.files[main]}:${first?.line}:${first?.column}`;
  });
  // A function with several instantiations counts once, with the best figure that any of them has.
  const best = [...groups.values()].map((group) =>
    combine(
      group.map((instantiation) => totalsOf(instantiation, counters)),
      (values) => values.reduce((a, b) => Math.max(a, b)),
    ),
  );
  return combine(best, sum);
}

function combine(parts: Totals[], fold: (values: number[]) => number): Totals {
  const tallies = DIMENSIONS.map((name) => [
    name,
    { covered: fold(parts.map((part) => part[name].covered)), count: fold(parts.map((part) => part[name].count)) },
  ]);
  return Object.fromEntries(tallies) as Totals;
}

const tally = (counts: number[]): Tally => ({
  covered: counts.filter((count) => count !== 0).length,
  count: counts.length,
});

function totalsOf(instantiation: Instantiation, counters: Float64Array): Totals {
  const evaluate = evaluator(instantiation.expressions, {
    zero: 0,
    counter: (index) => sum(instantiation.bases.map((base) => counters[base + index] ?? 0)),
    combine: (left, right, sign) => left + sign * right,
  });
  const main = mainFile(instantiation);
  const regions = instantiation.regions
    .filter((region) => region.kind !== "branch")
    .map((region) => ({ ...region, count: evaluate(region.count) }));

  const reachable = new Set([main]);
  const expansions = groupBy(
    regions.filter((region) => region.kind === "expansion"),
    (region) => region.file,
  );
  for (const file of reachable) for (const { expands } of expansions.get(file) ?? []) reachable.add(expands);
  const branches = instantiation.regions.filter(
    (region) => region.kind === "branch" && !isFolded(region) && reachable.has(region.file),
  );

  return {
    regions: tally(regions.filter((region) => region.kind === "code").map((region) => region.count)),
    lines: tallyLines(regions.filter((region) => region.file === main)),
    branches: tally(branches.flatMap((branch) => [evaluate(branch.count), evaluate(branch.falseCount)])),
    functions: tally([regions[0]?.count ?? 0]),
  };
}
