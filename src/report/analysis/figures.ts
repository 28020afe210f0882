import { groupBy, mean, sum } from "../../support/collections.js";
import type { BoardData, Entry, KindInfo, Measure, Result, TaskInfo } from "../dataset.js";
import { type Observation, weightedMean, withoutPrograms } from "../statistics/clusters.js";
import { differenceInterval, type Interval, meanInterval } from "../statistics/intervals.js";

/** Means that differ by less than this are equal, but for the rounding of floating-point sums. */
export const ROUNDING_ERROR = 1e-12;

/** One contestant's graded samples of one task. */
export interface Cell {
  task: TaskInfo;
  clusters: Observation["in"];
  results: Result[];
}

/** What an interval takes as its sample. */
export type Sampling = "programs" | "tasks";

export interface Figure {
  value: number;
  /** How many tasks bear on it. */
  tasks: number;
  /** The 95% interval, which a count lacks. */
  low?: number;
  high?: number;
  /** The unit that the interval takes as its sample. `clusters` is how many of them there were. */
  over?: "program" | "family" | "task" | "trial";
  clusters?: number;
}

export interface Difference extends Required<Figure> {
  /** The two means, over the tasks that both sides have. */
  first: number;
  second: number;
  /** Tasks on which the first did better, and worse. */
  wins: number;
  losses: number;
  withinNoise: boolean;
  /** Like `withinNoise`, with the programs taken as fixed. Where the two differ, the programs are too few or too unlike. */
  withinNoiseOverTasks: boolean;
}

/** A contestant with its cells, by task. */
export interface GradedContestant {
  entry: Entry;
  cells: Map<string, Cell>;
}

export function contestantsOf({ entries, tasks }: BoardData, sampling: Sampling): GradedContestant[] {
  const known = new Map(
    tasks.map((task) => {
      const program = sampling === "programs" ? task.program : "";
      return [task.id, { task, clusters: { program, family: task.family, task: task.id } }];
    }),
  );
  return entries.map((entry) => {
    const cells = new Map<string, Cell>();
    for (const [id, trials] of groupBy(entry.trials, ({ task }) => task)) {
      const clustered = known.get(id);
      const results = trials.flatMap(({ result }) => result ?? []);
      if (clustered && results.length > 0) cells.set(id, { ...clustered, results });
    }
    return { entry, cells };
  });
}

/** A measure, with the way to read it from a result. */
export interface MeasureReader extends Pick<Measure, "unit" | "summed" | "weighted"> {
  of(result: Result): number | null;
}

export function readerOf({ measures }: KindInfo, key: string): MeasureReader {
  const index = measures.findIndex((measure) => measure.key === key);
  const measure = measures[index];
  if (!measure) throw new Error(`There is no measure ${key}`);
  return { ...measure, of: ({ values }) => values[index] ?? null };
}

/** Each task counts once however many samples it has, or by the share of them that bear on the measure. */
function observe({ task, clusters, results }: Cell, reader: MeasureReader): Observation | undefined {
  let total = 0;
  let count = 0;
  for (const result of results) {
    const value = reader.of(result);
    if (value === null) continue;
    total += value;
    count++;
  }
  if (count === 0) return undefined;
  const weight = (count / results.length) * (reader.weighted ? task.difficulty : 1);
  return { in: clusters, value: total / count, weight };
}

const tasksIn = (observations: Observation[]): number => new Set(observations.map((it) => it.in.task)).size;

/** A measure over some cells: its sum, or its mean with an interval. Null where no result bears on it. */
export function figureOf(cells: Cell[], reader: MeasureReader): Figure | null {
  const observations = cells.flatMap((cell) => observe(cell, reader) ?? []);
  if (observations.length === 0) return null;
  const tasks = tasksIn(observations);
  if (reader.summed) return { value: sum(observations.map(({ value }) => value)), tasks };
  if (reader.unit === "number") return { value: weightedMean(observations), tasks };
  if (tasks > 1) return { ...meanInterval(observations), tasks };

  // The samples of a lone task are all that varies.
  const samples = cells.flatMap(({ results }) =>
    results.flatMap((result) => reader.of(result) ?? []).map((value) => ({ value, weight: 1 / results.length })),
  );
  const independent = samples.map((sample, index) => ({
    ...sample,
    in: { program: "", family: "", task: String(index) },
  }));
  return { ...meanInterval(independent), tasks, over: "trial" };
}

export type Pair = [first: Cell, second: Cell];

export function pairsOf(first: GradedContestant, second: GradedContestant): Pair[] {
  return [...first.cells].flatMap(([task, cell]): Pair[] => {
    const other = second.cells.get(task);
    return other ? [[cell, other]] : [];
  });
}

/** The mean by which the first of each pair exceeds the second. Null where no pair has the measure on both sides. */
export function differenceOf(pairs: Pair[], reader: MeasureReader): Difference | null {
  const both = pairs.flatMap(([first, second]) => {
    const a = observe(first, reader);
    const b = observe(second, reader);
    return a && b ? [{ a, b }] : [];
  });
  if (both.length === 0) return null;
  // Means of equal rewards can differ in their last bit.
  const subtract = (a: number, b: number): number => (Math.abs(a - b) < ROUNDING_ERROR ? 0 : a - b);
  const differences = both.map(({ a, b }) => ({ ...a, value: subtract(a.value, b.value) }));
  const interval = differenceInterval(differences);
  const holdsZero = ({ low, high }: Interval): boolean => low <= 0 && high >= 0;
  const overTasks =
    interval.over === "program" && holdsZero(interval) ? differenceInterval(withoutPrograms(differences)) : interval;
  const byTask = [...groupBy(differences, (it) => it.in.task).values()].map((group) =>
    mean(group.map(({ value }) => value)),
  );
  return {
    ...interval,
    tasks: byTask.length,
    first: weightedMean(both.map(({ a }) => a)),
    second: weightedMean(both.map(({ b }) => b)),
    wins: byTask.filter((value) => value > 0).length,
    losses: byTask.filter((value) => value < 0).length,
    withinNoise: holdsZero(interval),
    withinNoiseOverTasks: holdsZero(overTasks),
  };
}
