import { z } from "zod";
import type { Task } from "../core/task.js";
import { compareText } from "../support/collections.js";
import { BranchmarkError, UsageError } from "../support/errors.js";
import { shuffled } from "../support/random.js";
import { plural } from "../support/text.js";
import { Count } from "../support/validation.js";
import { type Fields, fieldsOf } from "./fields.js";
import { formatRate, type SolveRates } from "./solve-rates.js";
import type { Suite } from "./suite.js";

const RANGE = "expected LOW..HIGH with both from 0 to 1, such as 0.2..0.8";

const Range = z
  .string(RANGE)
  .regex(/^\d+(\.\d+)?\.\.\d+(\.\d+)?$/, { error: RANGE, abort: true })
  .transform((text) => {
    const [low, high] = text.split("..");
    return { text, low: Number(low), high: Number(high) };
  })
  .refine(({ low, high }) => Math.max(low, high) <= 1, RANGE)
  .refine(({ low, high }) => low <= high, "LOW must not be above HIGH");
type Range = z.output<typeof Range>;

/** The ways to select tasks from a suite. A task must pass every filter, and they apply in this order. */
export const Filters = z.object({
  /** Task ids. */
  tasks: z.array(z.string()).min(1, "must name a task").optional(),
  /** Keeps the tasks that have, for each field, one of its values. */
  where: z.record(z.string(), z.array(z.string()).min(1, "must have a value")).default({}),
  /** Solve rates such as "0.2..0.8", with both ends. A task without a rate is left out. */
  solved: Range.optional(),
  /** Keeps at most this many tasks, drawn at random by `seed`. */
  count: Count.optional(),
  seed: z.int("expected a whole number").optional(),
});

export interface Filtered {
  /** In the suite's order. */
  tasks: Task[];
  /** Reasons why there are fewer tasks than the user may expect. */
  warnings: string[];
}

const MOST_VALUES_SHOWN = 12;

/** Fails where a filter leaves no task, and names that filter. */
export async function filterTasks(
  suite: Suite,
  filters: z.output<typeof Filters>,
  rates: SolveRates,
): Promise<Filtered> {
  const { tasks: ids, where, solved, count, seed } = filters;
  if (seed !== undefined && count === undefined) throw new UsageError("--seed is for --count.");
  const all = await suite.tasks();
  const warnings: string[] = [];
  const applied: string[] = [];
  let left = all;

  // Applies one filter. If it leaves nothing, `explain` says what the tasks before it had.
  const narrow = (filter: string, keeps: (task: Task) => boolean, explain: () => string): void => {
    const kept = left.filter(keeps);
    if (kept.length === 0) {
      const origin = applied.length > 0 ? `left by ${applied.join(" ")}` : `of ${suite.name}`;
      throw new BranchmarkError(
        `${filter} selects nothing from the ${plural(left.length, "task")} ${origin}. ${explain()}`,
      );
    }
    left = kept;
    applied.push(filter);
  };

  if (ids) {
    // This refuses an id that the suite lacks.
    for (const id of ids) await suite.task(id);
    const named = new Set(ids);
    left = left.filter(({ id }) => named.has(id));
    applied.push("--task");
  }
  if (Object.keys(where).length > 0) {
    const fields = await fieldsOf(suite, all);
    checkConditions(suite, all, fields, where);
    for (const [field, values] of Object.entries(where)) {
      narrow(
        values.map((value) => `--where ${field}=${value}`).join(" "),
        (task) => values.includes(fields.valueOf(task, field)),
        () => `Their values are: ${valuesAmong(left, fields, field)}.`,
      );
    }
  }
  if (solved) {
    if (rates.size === 0)
      throw new BranchmarkError(
        `--solved needs solve rates, and ${suite.name} has none. Give --rates-from RUN, or store them with \`branchmark calibrate\`.`,
      );
    const unrated = left.filter(({ id }) => !rates.has(id)).length;
    narrow(
      `--solved ${solved.text}`,
      ({ id }) => isWithin(rates.get(id)?.rate, solved),
      () => ratesAmong(left, rates),
    );
    if (unrated > 0) warnings.push(`--solved left out ${plural(unrated, "task")} without a solve rate.`);
  }
  if (count !== undefined) {
    if (count > left.length) warnings.push(`--count is ${count}, and there is a choice of only ${left.length}.`);
    const drawn = new Set(shuffled(left, seed ?? 0, ({ id }) => id).slice(0, count));
    left = left.filter((task) => drawn.has(task));
  }
  return { tasks: left, warnings };
}

/** A misspelt value among others would only make the selection smaller, so each value must match some task. */
function checkConditions(suite: Suite, all: Task[], fields: Fields, where: Record<string, string[]>): void {
  for (const [field, values] of Object.entries(where)) {
    if (!fields.names.includes(field))
      throw new UsageError(`Unknown field "${field}" in --where. Choose from: ${fields.names.join(", ")}.`);
    const present = new Set(all.map((task) => fields.valueOf(task, field)));
    const absent = values.find((value) => !present.has(value));
    if (absent !== undefined)
      throw new UsageError(
        `--where ${field}=${absent} matches no task of ${suite.name}. Choose from: ${valuesAmong(all, fields, field)}.`,
      );
  }
}

function valuesAmong(tasks: Task[], fields: Fields, field: string): string {
  const values = [...new Set(tasks.map((task) => fields.valueOf(task, field)))].sort(compareText);
  const shown = values.slice(0, MOST_VALUES_SHOWN).join(", ");
  const hidden = values.length - MOST_VALUES_SHOWN;
  return hidden > 0 ? `${shown} and ${hidden} more` : shown;
}

const isWithin = (rate: number | undefined, { low, high }: Range): boolean =>
  rate !== undefined && low <= rate && rate <= high;

function ratesAmong(tasks: Task[], rates: SolveRates): string {
  const known = tasks.flatMap(({ id }) => rates.get(id)?.rate ?? []).sort((a, b) => a - b);
  const [lowest] = known;
  if (lowest === undefined) return "None of them has a solve rate.";
  const highest = known.at(-1) ?? lowest;
  return `Their solve rates are from ${formatRate(lowest)} to ${formatRate(highest)}.`;
}
