import { type KindInfo, STEPS } from "../dataset.js";
import type { Cell, GradedContestant } from "./figures.js";

export interface Curve {
  name: string;
  /** From the start to the end of the contestant's time budget. */
  seconds: number[];
  /** By series: the mean over tasks at each of those times. A trial that has ended keeps its last value. */
  values: Record<string, number[]>;
}

/** The mean of one series over tasks, at each step. It adds up the changes, since a trial records only those. */
function meanCurve(cells: Cell[], seriesIndex: number): number[] {
  const changes = new Float64Array(STEPS + 1);
  for (const { results } of cells) {
    for (const { progress = [] } of results) {
      let before = 0;
      for (const point of progress) {
        const step = point[0] ?? 0;
        const value = point[seriesIndex + 1] ?? 0;
        changes[step] = (changes[step] ?? 0) + (value - before) / results.length / cells.length;
        before = value;
      }
    }
  }
  const curve: number[] = [];
  for (const change of changes) curve.push((curve.at(-1) ?? 0) + change);
  return curve;
}

/** How each contestant's series, such as coverage, grew over its time budget. */
export function curvesOf({ series }: KindInfo, contestants: GradedContestant[]): Curve[] {
  if (series.length === 0) return [];
  return contestants
    .filter(({ cells }) => cells.size > 0)
    .map(({ entry, cells }) => {
      const values = series.map(({ key }, index) => [key, meanCurve([...cells.values()], index)]);
      const seconds = Array.from({ length: STEPS + 1 }, (_, step) => (entry.budgetSeconds * step) / STEPS);
      return { name: entry.name, seconds, values: Object.fromEntries(values) };
    });
}
