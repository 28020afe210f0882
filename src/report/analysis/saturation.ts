// Contestants that solve nearly everything differ only in what that costs them.
import { mean } from "../../support/collections.js";
import type { KindInfo } from "../dataset.js";
import { type Observation, withoutPrograms } from "../statistics/clusters.js";
import { type Interval, ratioInterval } from "../statistics/intervals.js";
import { MAX_COMPARED } from "./comparisons.js";
import { type Cell, figureOf, type GradedContestant, ROUNDING_ERROR, readerOf } from "./figures.js";
import { namesOf } from "./groups.js";
import { callsAModel, endOf, tracksOf } from "./tracks.js";

/** A contestant saturates a suite when the figure that ranks reaches this value. */
export const SATURATED_FROM = 0.9;

/** A ratio this close to 1 counts as 1, since logarithms round. */
const RATIO_TOLERANCE = 1e-9;

/** The geometric mean over tasks of what the second spent, over what the first did. One task gives no interval. */
export interface CostRatio extends Pick<Interval, "value">, Partial<Omit<Interval, "value">> {
  tasks: number;
  withinNoise: boolean;
  /** Like `withinNoise`, with the programs taken as fixed. */
  withinNoiseOverTasks: boolean;
}

export interface CostComparison {
  /** The first spent fewer tokens on a typical task. */
  contestants: [string, string];
  neighbours: boolean;
  /** Null where they share no task on which both are known to have spent something. */
  tokens: CostRatio | null;
  dollars: CostRatio | null;
}

export interface Saturation {
  /** The contestants at 90% or more, in the order of the leaderboard. No baseline is among them. */
  contestants: string[];
  comparisons: CostComparison[];
}

/** By task, the mean over its samples. */
type Costs = Map<string, { cell: Cell; cost: number }>;

/** Null where the suite is not saturated. */
export function saturationOf(kind: KindInfo, contestants: GradedContestant[]): Saturation | null {
  const headline = readerOf(kind, kind.rankedBy);
  const top = contestants.filter(({ entry, cells }) => {
    const value = entry.baseline ? 0 : (figureOf([...cells.values()], headline)?.value ?? 0);
    return value >= SATURATED_FROM - ROUNDING_ERROR;
  });
  if (top.length === 0) return null;

  const spenders = top.filter(callsAModel).map((contestant) => {
    const tokens = costsOf(kind, contestant, "tokens");
    const typical = mean([...tokens.values()].map(({ cost }) => Math.log(cost)));
    return { name: contestant.entry.name, tokens, dollars: costsOf(kind, contestant, "dollars"), typical };
  });
  spenders.sort((a, b) => a.typical - b.typical);
  const comparisons = spenders.flatMap((first, index) =>
    spenders.slice(index + 1, index + 1 + MAX_COMPARED).map(
      (second, distance): CostComparison => ({
        contestants: [first.name, second.name],
        neighbours: distance === 0,
        tokens: ratioOf(first.tokens, second.tokens),
        dollars: ratioOf(first.dollars, second.dollars),
      }),
    ),
  );
  return { contestants: namesOf(top), comparisons };
}

function costsOf(kind: KindInfo, contestant: GradedContestant, unit: "tokens" | "dollars"): Costs {
  const tracks = tracksOf(kind, contestant, unit);
  const costs: Costs = new Map();
  for (const [task, cell] of contestant.cells) {
    const isKnown = cell.results.every((result) => tracks.has(result));
    const cost = mean(cell.results.map((result) => endOf(tracks.get(result) ?? [])));
    if (isKnown && cost > 0) costs.set(task, { cell, cost });
  }
  return costs;
}

function ratioOf(first: Costs, second: Costs): CostRatio | null {
  const ratios = [...first].flatMap(([task, { cell, cost }]): Observation[] => {
    const other = second.get(task);
    return other ? [{ in: cell.clusters, value: other.cost / cost, weight: 1 }] : [];
  });
  const [lone] = ratios;
  if (!lone) return null;
  if (ratios.length === 1) return { value: lone.value, tasks: 1, withinNoise: true, withinNoiseOverTasks: true };

  const holdsOne = ({ low, high }: Interval): boolean => low <= 1 + RATIO_TOLERANCE && high >= 1 - RATIO_TOLERANCE;
  const interval = ratioInterval(ratios);
  const overTasks = ratioInterval(withoutPrograms(ratios));
  return {
    ...interval,
    tasks: ratios.length,
    withinNoise: holdsOne(interval),
    withinNoiseOverTasks: holdsOne(overTasks),
  };
}
