// Contestants that solve nearly everything differ only in what that costs them.
import { mean } from "../../support/collections.js";
import type { KindInfo } from "../dataset.js";
import type { Observation } from "../statistics/clusters.js";
import { type Interval, ratioInterval } from "../statistics/intervals.js";
import { MOST_RIVALS } from "./comparisons.js";
import { type Cell, figureOf, type Player, readingOf } from "./figures.js";
import { namesOf } from "./groups.js";
import { callsAModel, endOf, tracksOf } from "./tracks.js";

/** In the figure that ranks. */
export const SATURATED_FROM = 0.9;

/** The geometric mean over tasks of what the second spent, over what the first did. One task gives no interval. */
export interface CostRatio extends Pick<Interval, "value">, Partial<Omit<Interval, "value">> {
  tasks: number;
  withinNoise: boolean;
  /** The same for more tasks of these very programs. */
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
  /** Those at 90% or more, in the order of the leaderboard. No baseline is among them. */
  contestants: string[];
  comparisons: CostComparison[];
}

/** By task, the mean over its samples. */
type Costs = Map<string, { cell: Cell; cost: number }>;

/** Null where the suite is not saturated. */
export function saturationOf(kind: KindInfo, players: Player[]): Saturation | null {
  const headline = readingOf(kind, kind.rankedBy);
  const top = players.filter(({ entry, cells }) => {
    const value = entry.baseline ? 0 : (figureOf([...cells.values()], headline)?.value ?? 0);
    return value >= SATURATED_FROM - 1e-12;
  });
  if (top.length === 0) return null;

  const spenders = top.filter(callsAModel).map((player) => {
    const tokens = costsOf(kind, player, "tokens");
    const typical = mean([...tokens.values()].map(({ cost }) => Math.log(cost)));
    return { name: player.entry.name, tokens, dollars: costsOf(kind, player, "dollars"), typical };
  });
  spenders.sort((a, b) => a.typical - b.typical);
  const comparisons = spenders.flatMap((first, index) =>
    spenders.slice(index + 1, index + 1 + MOST_RIVALS).map(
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

function costsOf(kind: KindInfo, player: Player, unit: "tokens" | "dollars"): Costs {
  const tracks = tracksOf(kind, player, unit);
  const costs: Costs = new Map();
  for (const [task, cell] of player.cells) {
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

  const holdsOne = ({ low, high }: Interval): boolean => low <= 1 + 1e-9 && high >= 1 - 1e-9;
  const interval = ratioInterval(ratios);
  const overTasks = ratioInterval(ratios.map((it) => ({ ...it, in: { ...it.in, program: "" } })));
  return {
    ...interval,
    tasks: ratios.length,
    withinNoise: holdsOne(interval),
    withinNoiseOverTasks: holdsOne(overTasks),
  };
}
