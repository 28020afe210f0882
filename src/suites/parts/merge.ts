import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { kindNamed } from "../../kinds/registry.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError, throwIfCancelled, UsageError } from "../../support/errors.js";
import { digestOf } from "../../support/hash.js";
import { withOutputFolder } from "../../support/output-folder.js";
import { inParallel } from "../../support/parallel.js";
import { digestTree, listTree } from "../../support/tree.js";
import { validate } from "../../support/validation.js";
import { DEFINITION_FILE } from "../../targets/bundle.js";
import { BudgetOptions, commonBudgets, type DefaultBudgets } from "../budgets.js";
import { Suite } from "../suite.js";
import { copyTasks } from "./copy.js";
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
  /** With those that were there already. */
  tasks: number;
  added: number;
  duplicates: number;
  budgets: DefaultBudgets;
  warnings: string[];
}

interface Entry {
  suite: Suite;
  id: string;
  proven: boolean;
  target: Target;
  /** The same for one task under any id, and under any name of its target. */
  content: string;
}

/** Adds each task once. Of its copies, one that `out` has already stays, or else the first that is proven. */
export async function mergeSuites(context: Context, request: MergeRequest): Promise<MergeResult> {
  const { suites, out, ...limits } = validate(MergeRequest, request, (problems) => new UsageError(problems));
  if (suites.length === 0) throw new UsageError("Name at least one suite.");
  const sources = await inParallel(suites, 1, (dir) => Suite.open(dir));
  const offered = (await inParallel(sources, 1, (suite) => entriesOf(context, suite))).flat();
  // Sources that disagree are refused before `out` is made.
  refuseTwoVersions(offered);
  commonBudgets(sources, limits);

  return withOutputFolder(out, "suite", async () => {
    const merged = await Suite.openOrCreate(out);
    const all = [...(await entriesOf(context, merged)), ...offered];
    refuseTwoVersions(all);
    const budgets = commonBudgets([merged, ...sources], limits);
    const firstChoice = (copies: Entry[]): Entry | undefined =>
      copies.find(({ suite }) => suite === merged) ?? copies.find(({ proven }) => proven) ?? copies[0];
    const kept = new Set(linked(all, ({ id, content }) => [`id ${id}`, content]).map(firstChoice));
    const added = offered.filter((entry) => kept.has(entry));
    await activity(context, `Writing ${out}`, async () => {
      await merged.setBudgets(budgets);
      for (const [suite, own] of groupBy(added, (entry) => entry.suite)) {
        const ids = own.map(({ id }) => id);
        await copyTasks(context, suite, ids, merged);
      }
    });
    const warnings = sources
      .filter((suite) => added.some((entry) => entry.suite === suite && suite.panel?.difficulty[entry.id]))
      .map(({ dir }) => `The panel of ${dir} was not taken over. \`branchmark calibrate\` gives ${out} its own.`);
    const duplicates = offered.length - added.length;
    return { suite: out, tasks: merged.ids.length, added: added.length, duplicates, budgets, warnings };
  });
}

function entriesOf(context: Context, suite: Suite): Promise<Entry[]> {
  const contents = new Map<Target, string>();
  return activity(context, `Reading ${suite.dir}`, () =>
    inParallel(suite.ids, 16, async (id) => {
      throwIfCancelled(context.signal);
      const held = await suite.hold(context, id);
      const { target, task } = held;
      if (!contents.has(target)) contents.set(target, contentOf(target));
      const content = digestOf([contents.get(target), task.kind, kindNamed(task.kind).identity(held)]);
      return { suite, id, proven: task.proven, target, content };
    }),
  );
}

function contentOf({ name, description, domain, bundle, digest, buildDigest, ...definition }: Target): string {
  const files = listTree(bundle).filter(({ path }) => path !== DEFINITION_FILE);
  return digestOf([definition, digestTree(bundle, files)]);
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
