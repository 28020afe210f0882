import { groupBy, sum } from "../../support/collections.js";
import { countLines } from "./lines.js";
import { type Count, evaluator, type Instantiation, isFolded, mainFile, ZERO } from "./regions.js";

export interface Tally {
  covered: number;
  count: number;
}

export const DIMENSIONS = ["regions", "lines", "branches", "functions"] as const;
export type Dimension = (typeof DIMENSIONS)[number];
export type Totals = Record<Dimension, Tally>;

/** The values of one instantiation's counts. */
export type Valuation = (instantiation: Instantiation) => (count: Count) => number;

/**
 * The four totals of `llvm-cov report`, for counters summed over inputs. They use LLVM's derived counts, even where
 * those are wrong, so that they equal published figures. No verdict on a branch may come from here.
 */
export function coverageTotals(instantiations: Instantiation[], counters: Float64Array): Totals {
  const valuation: Valuation = ({ expressions, bases }) =>
    evaluator(expressions, {
      zero: 0,
      counter: (index) => sum(bases.map((base) => counters[base + index] ?? 0)),
      combine: (left, right, sign) => left + sign * right,
    });
  return addTotals(reportedFunctions(instantiations).map((group) => functionTotals(group, valuation)));
}

/** llvm-cov takes all instantiations that start at one place for one function. */
export function reportedFunctions(instantiations: Instantiation[]): Instantiation[][] {
  const groups = groupBy(instantiations, (instantiation) => {
    const main = mainFile(instantiation);
    const first = instantiation.regions.find((region) => region.file === main && region.kind !== "branch");
    return `${instantiation.files[main]}:${first?.line}:${first?.column}`;
  });
  return [...groups.values()];
}

/** A function with several instantiations counts once, with the best figure that any of them has. */
export function functionTotals(group: Instantiation[], valuation: Valuation): Totals {
  return combine(
    group.map((instantiation) => totalsOf(instantiation, valuation(instantiation))),
    (values) => values.reduce((a, b) => Math.max(a, b)),
  );
}

export const addTotals = (parts: Totals[]): Totals => combine(parts, sum);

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

export function lineCounts(instantiation: Instantiation, evaluate: (count: Count) => number): Map<number, number> {
  const main = mainFile(instantiation);
  const own = instantiation.regions.filter((region) => region.file === main && region.kind !== "branch");
  return countLines(
    own.map(({ line, column, endLine, endColumn, kind, count }) => ({
      line,
      column,
      endLine,
      endColumn,
      kind,
      count: evaluate(count),
    })),
  );
}

function totalsOf(instantiation: Instantiation, evaluate: (count: Count) => number): Totals {
  const main = mainFile(instantiation);
  const regions = instantiation.regions.filter((region) => region.kind !== "branch");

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
    regions: tally(regions.filter((region) => region.kind === "code").map((region) => evaluate(region.count))),
    lines: tally([...lineCounts(instantiation, evaluate).values()]),
    branches: tally(branches.flatMap((branch) => [evaluate(branch.count), evaluate(branch.falseCount)])),
    functions: tally([evaluate(regions[0]?.count ?? ZERO)]),
  };
}
