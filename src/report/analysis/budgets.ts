// The score that each contestant would have had with a smaller budget.
import type { KindInfo, Result } from "../dataset.js";
import { type Cell, type Figure, figureOf, type GradedContestant, readerOf } from "./figures.js";
import { BUDGET_UNITS, type BudgetUnit, callsAModel, endOf, type Tracks, tracksOf } from "./tracks.js";

/** A round budget is one of these numbers times a power of ten. */
const LEADING_DIGITS = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
/** A curve spans at most this many powers of ten. */
const MAX_POWERS = 6;

const LIMIT_OF: Record<BudgetUnit, string> = { tokens: "token-limit", dollars: "cost-limit", turns: "turn-limit" };

/** A figure to which some trials may add an unknown amount. It lies from `least` to `most`, and the interval holds for both. */
export interface Bounded extends Omit<Figure, "value"> {
  /** Null unless the two bounds are equal. */
  value: number | null;
  least: number;
  most: number;
}

export interface BudgetPoint extends Bounded {
  budget: number;
  /** How many trials have a score that is not known at this budget. */
  unknownTrials: number;
}

export interface BudgetCurve {
  name: string;
  unit: BudgetUnit;
  /** Whether the run's own limit in this unit stopped a trial. The curve then ends at the most that a trial spent. */
  limited: boolean;
  points: BudgetPoint[];
}

export function budgetCurvesOf(kind: KindInfo, contestants: GradedContestant[]): BudgetCurve[] {
  return BUDGET_UNITS.flatMap((unit) => {
    const tracked = contestants
      .filter(callsAModel)
      .map((contestant) => ({ contestant, tracks: tracksOf(kind, contestant, unit) }))
      .filter(({ tracks }) => tracks.size > 0);
    const amounts = tracked.flatMap(({ tracks }) => [...tracks.values()].flat().map(({ at }) => at));
    const roundBudgets = roundBudgetsFor(amounts, unit !== "dollars");
    if (roundBudgets.length === 0) return [];
    return tracked.map(({ contestant, tracks }) => {
      const end = [...tracks.values()].reduce((most, track) => Math.max(most, endOf(track)), 0);
      const limited = [...tracks.keys()].some(({ stop }) => stop === LIMIT_OF[unit]);
      const budgets = [...new Set([...roundBudgets, end])].filter((budget) => !limited || budget <= end);
      budgets.sort((a, b) => a - b);
      return { name: contestant.entry.name, unit, limited, points: pointsOf(kind, contestant, tracks, budgets) };
    });
  });
}

/** Round budgets from just below the least amount above zero, and then the greatest amount itself. */
function roundBudgetsFor(amounts: number[], isWhole: boolean): number[] {
  const greatest = amounts.reduce((most, amount) => Math.max(most, amount), 0);
  if (greatest === 0) return [];
  const least = amounts.reduce((lowest, amount) => (amount > 0 ? Math.min(lowest, amount) : lowest), greatest);
  const top = Math.floor(Math.log10(greatest));
  const powers = Array.from({ length: MAX_POWERS + 1 }, (_, index) => top - MAX_POWERS + index);
  const budgets = powers
    .flatMap((power) => LEADING_DIGITS.map((digits) => Number(`${digits}e${power}`)))
    .filter((budget) => budget < greatest && (!isWhole || Number.isInteger(budget)));
  const lastBelow = budgets.findLastIndex((budget) => budget < least);
  return [...budgets.slice(Math.max(0, lastBelow)), greatest];
}

function pointsOf(kind: KindInfo, { cells }: GradedContestant, tracks: Tracks, budgets: number[]): BudgetPoint[] {
  const all = [...cells.values()];
  const results = all.flatMap((cell) => cell.results);
  const scores = new Map<Result, number | null>();
  const points: BudgetPoint[] = [];
  for (const budget of budgets) {
    let hasChanged = false;
    for (const result of results) {
      const score = tracks.get(result)?.findLast(({ at }) => at <= budget)?.score ?? null;
      hasChanged ||= scores.get(result) !== score;
      scores.set(result, score);
    }
    // A point is slow to compute, so the last one is reused while no score changes.
    const point = hasChanged ? pointOf(kind, all, scores) : points.at(-1);
    if (point) points.push({ ...point, budget });
  }
  return points;
}

function pointOf(
  kind: KindInfo,
  cells: Cell[],
  scores: Map<Result, number | null>,
): Omit<BudgetPoint, "budget"> | null {
  const unknownTrials = [...scores.values()].filter((score) => score === null).length;
  const withUnknownAs = (value: number): Figure | null =>
    figureOf(cells, { ...readerOf(kind, "score"), of: (result) => scores.get(result) ?? value });
  const worst = withUnknownAs(0);
  const best = unknownTrials === 0 ? worst : withUnknownAs(1);
  if (!worst || !best) return null;
  const value = unknownTrials === 0 ? worst.value : null;
  return { ...worst, value, high: best.high, least: worst.value, most: best.value, unknownTrials };
}
