// How much it takes to solve a task. Trials that never solve theirs count in every figure too.
import { mean, sum } from "../../support/collections.js";
import type { KindInfo, Result } from "../dataset.js";
import { type Cell, type Figure, figureOf, type GradedContestant, ROUNDING_ERROR } from "./figures.js";
import { BUDGET_UNITS, type BudgetUnit, callsAModel, endOf, type Track, type Tracks, tracksOf } from "./tracks.js";

/** The budget within which half of the tasks are solved. Each of its numbers is null where no budget is enough. */
export interface Median {
  /** These two differ where it is not known just when some trials came to pass. */
  least: number | null;
  most: number | null;
  /** The 95% interval of the median: the budgets at which the interval of the share solved contains one half. */
  low: number | null;
  high: number | null;
}

export interface ToSolve {
  median: Median;
  /** All that was spent, on failed trials too, over the tasks solved. Null where none was. */
  perSolved: number | null;
}

export interface Solving extends Record<BudgetUnit, ToSolve | null> {
  name: string;
}

/** A unit is null where it is not known what some trial spent in it. */
export function solvingOf(kind: KindInfo, contestants: GradedContestant[]): Solving[] {
  return contestants.filter(callsAModel).map((contestant) => {
    const cells = [...contestant.cells.values()];
    const units = BUDGET_UNITS.map((unit) => [unit, toSolve(cells, tracksOf(kind, contestant, unit))]);
    return { name: contestant.entry.name, ...Object.fromEntries(units) };
  });
}

function toSolve(cells: Cell[], tracks: Tracks): ToSolve | null {
  if (!cells.every(({ results }) => results.every((result) => tracks.has(result)))) return null;
  const overTasks = (of: (result: Result) => number): number => sum(cells.map(({ results }) => mean(results.map(of))));
  const solved = overTasks(({ passed }) => Number(passed));
  const spent = overTasks((result) => endOf(tracks.get(result) ?? []));

  const earliest = halfSolved(cells, solvedAt(tracks, true));
  const latest = halfSolved(cells, solvedAt(tracks, false));
  const median = { least: earliest("value"), most: latest("value"), low: earliest("high"), high: latest("low") };
  return { median, perSolved: solved === 0 ? null : spent / solved };
}

/** For each trial that passed, what it had spent when it began to pass for good. An unknown step counts as `ifUnknown`. */
function solvedAt(tracks: Tracks, ifUnknown: boolean): Map<Result, number> {
  const start = (track: Track): number => {
    const lastFailure = track.findLastIndex(({ passed }) => !(passed ?? ifUnknown));
    return track[lastFailure + 1]?.at ?? endOf(track);
  };
  return new Map([...tracks].filter(([{ passed }]) => passed).map(([result, track]) => [result, start(track)]));
}

/** Gives the least budget at which the share solved, or an end of its interval, reaches one half. */
function halfSolved(cells: Cell[], solved: Map<Result, number>): (part: "value" | "low" | "high") => number | null {
  const budgets = [...new Set([0, ...solved.values()])].sort((a, b) => a - b);
  const shares = new Map<number, Figure | null>();
  const shareWithin = (budget: number): Figure | null => {
    const of = (result: Result): number => Number((solved.get(result) ?? Number.POSITIVE_INFINITY) <= budget);
    const share = shares.get(budget) ?? figureOf(cells, { unit: "share", of });
    shares.set(budget, share);
    return share;
  };
  return (part) => {
    // The share grows with the budget, so this is a binary search.
    let first = 0;
    let end = budgets.length;
    while (first < end) {
      const middle = Math.floor((first + end) / 2);
      const share = shareWithin(budgets[middle] ?? 0)?.[part] ?? 0;
      if (share >= 0.5 - ROUNDING_ERROR) end = middle;
      else first = middle + 1;
    }
    return budgets[first] ?? null;
  };
}
