// Chooses tasks of a suite. It is here, and not with the suites, since solve rates can come straight from runs.
import { z } from "zod";
import type { Context } from "../core/context.js";
import type { Task } from "../core/task.js";
import { BudgetOptions, type DefaultBudgets } from "../suites/budgets.js";
import { type Filtered, Filters, filterTasks } from "../suites/filters.js";
import { createWhole, writeSubset } from "../suites/parts/subset.js";
import { readSolveRates, type SolveRate, type SolveRates } from "../suites/solve-rates.js";
import { Suite } from "../suites/suite.js";
import { countBy } from "../support/collections.js";
import { BranchmarkError, UsageError } from "../support/errors.js";
import { validate } from "../support/validation.js";
import { NO_RATES, rateTasks } from "./rating.js";
import { trialsOfSuite } from "./suite-trials.js";

export const TaskFilters = z.strictObject({
  ...Filters.shape,
  /** Runs to take the solve rates from, in place of those that the suite stores. */
  ratesFrom: z.array(z.string()).min(1, "must name a run").optional(),
});
export type TaskFilters = z.input<typeof TaskFilters>;

/** `solveRate` and `ratedOn` are present where the task has a rate. */
export type RatedTask = Task & { solveRate?: number; ratedOn?: Omit<SolveRate, "rate"> };

const SelectRequest = TaskFilters.extend({
  suite: z.string(),
  /** A new or empty folder. */
  out: z.string().min(1, "must not be empty"),
  ...BudgetOptions.shape,
});
export type SelectRequest = z.input<typeof SelectRequest>;

export interface SelectResult {
  suite: string;
  tasks: number;
  /** How many there were to choose from. */
  of: number;
  kinds: Record<string, number>;
  ids: string[];
  budgets: DefaultBudgets;
  warnings: string[];
}

export async function chooseTasks(
  context: Context,
  suite: Suite,
  { ratesFrom, ...filters }: z.output<typeof TaskFilters>,
): Promise<Filtered & { rates: SolveRates }> {
  const rates = ratesFrom ? await ratesIn(context, suite, ratesFrom) : await readSolveRates(suite);
  return { ...(await filterTasks(suite, filters, rates)), rates };
}

async function ratesIn(context: Context, suite: Suite, runs: string[]): Promise<SolveRates> {
  const { trials } = await trialsOfSuite(context, suite, runs);
  const rates = await rateTasks(suite, trials);
  if (rates.size === 0) throw new BranchmarkError(NO_RATES);
  return rates;
}

export async function listTasks(context: Context, dir: string, given: TaskFilters): Promise<RatedTask[]> {
  const filters = validate(TaskFilters, given, (problems) => new UsageError(problems));
  const { tasks, rates, warnings } = await chooseTasks(context, await Suite.open(dir), filters);
  for (const text of warnings) context.progress({ type: "note", text });
  return tasks.map((task) => {
    const rated = rates.get(task.id);
    if (!rated) return task;
    const { rate, ...ratedOn } = rated;
    return { ...task, solveRate: rate, ratedOn };
  });
}

/** Writes the chosen tasks as a new suite, which appears whole or not at all. */
export async function selectSuite(context: Context, request: SelectRequest): Promise<SelectResult> {
  const parsed = validate(SelectRequest, request, (problems) => new UsageError(problems));
  const from = await Suite.open(parsed.suite);
  if (from.ids.length === 0) throw new BranchmarkError(`The suite ${from.name} has no tasks.`);
  const { tasks, rates, warnings } = await chooseTasks(context, from, parsed);
  const ids = tasks.map(({ id }) => id);
  const { out } = parsed;
  const budgets = await createWhole(context, out, (dir) =>
    writeSubset(context, dir, { from, ids, rates, limits: parsed }),
  );
  const kinds = countBy(tasks, ({ kind }) => kind);
  return { suite: out, tasks: ids.length, of: from.ids.length, kinds, ids, budgets, warnings };
}
