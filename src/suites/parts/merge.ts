import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { withOutputFolder } from "../../support/output-folder.js";
import { inParallel } from "../../support/parallel.js";
import { validate } from "../../support/validation.js";
import { BudgetOptions, commonBudgets, type DefaultBudgets } from "../budgets.js";
import { readSolveRates, type SolveRate, writeSolveRates } from "../solve-rates.js";
import { Suite } from "../suite.js";
import { copyTasks } from "./copy.js";
import { type Entry, entriesOf } from "./entries.js";
import { linked } from "./linked.js";

const MergeRequest = z.object({
  suites: z.array(z.string()),
  /** A new suite, or one to add to. */
  out: z.string(),
  ...BudgetOptions.shape,
});
export type MergeRequest = z.input<typeof MergeRequest>;

export interface MergeResult {
  suite: string;
  /** How many tasks the merged suite has, including those that it had before. */
  tasks: number;
  added: number;
  duplicates: number;
  budgets: DefaultBudgets;
  warnings: string[];
}

/**
 * Adds the tasks of several suites to `out`, each once. Among the copies of a task, it keeps the one that `out` already
 * has, or else the first that is proven, or else the first.
 */
export async function mergeSuites(context: Context, request: MergeRequest): Promise<MergeResult> {
  const { suites, out, ...limits } = validate(MergeRequest, request, (problems) => new UsageError(problems));
  if (suites.length === 0) throw new UsageError("Name at least one suite.");
  const sources = await inParallel(suites, 1, (dir) => Suite.open(dir));
  const offered = (await inParallel(sources, 1, (suite) => entriesOf(context, suite))).flat();
  // Sources that disagree are refused before `out` is made.
  refuseTwoVersions(offered);
  commonBudgets(sources, limits);
  const offeredRates = await ratesByContent(offered);

  return withOutputFolder(out, "suite", async () => {
    const merged = await Suite.openOrCreate(out);
    const present = await entriesOf(context, merged);
    const all = [...present, ...offered];
    refuseTwoVersions(all);
    const budgets = commonBudgets([merged, ...sources], limits);
    const firstChoice = (copies: Entry[]): Entry | undefined =>
      copies.find(({ suite }) => suite === merged) ?? copies.find(({ proven }) => proven) ?? copies[0];
    const copiesOfEachTask = linked(all, ({ id, content }) => [`id ${id}`, content]);
    const kept = new Set(copiesOfEachTask.map(firstChoice));
    const added = offered.filter((entry) => kept.has(entry));
    const rates = new Map(await readSolveRates(merged));
    for (const { id, content } of [...present, ...added]) {
      const rate = rates.get(id) ?? offeredRates.get(content);
      if (rate) rates.set(id, rate);
    }
    await activity(context, `Writing ${out}`, async () => {
      await merged.setBudgets(budgets);
      for (const [suite, own] of groupBy(added, (entry) => entry.suite)) {
        const ids = own.map(({ id }) => id);
        await copyTasks(context, suite, ids, merged);
      }
      await writeSolveRates(merged, rates);
    });
    const warnings = sources
      .filter((suite) => added.some((entry) => entry.suite === suite && suite.panel?.difficulty[entry.id]))
      .map(({ dir }) => `The panel of ${dir} was not taken over. \`branchmark calibrate\` gives ${out} its own.`);
    const duplicates = offered.length - added.length;
    return { suite: out, tasks: merged.ids.length, added: added.length, duplicates, budgets, warnings };
  });
}

/** Each task's solve rate, from the first of its copies that has one. */
async function ratesByContent(entries: Entry[]): Promise<Map<string, SolveRate>> {
  const found = new Map<string, SolveRate>();
  for (const [suite, own] of groupBy(entries, (entry) => entry.suite)) {
    const rates = await readSolveRates(suite);
    for (const { id, content } of own) {
      const rate = rates.get(id);
      if (rate && !found.has(content)) found.set(content, rate);
    }
  }
  return found;
}

function refuseTwoVersions(entries: Entry[]): void {
  for (const [name, [first, ...rest]] of groupBy(entries, ({ target }) => target.name)) {
    const other = rest.find(({ target }) => target.digest !== first.target.digest);
    if (other)
      throw new BranchmarkError(
        `${first.suite.dir} and ${other.suite.dir} have different versions of ${name}, and a suite holds one. Make the tasks of one again under another name.`,
      );
  }
}
