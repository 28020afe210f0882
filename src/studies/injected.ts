import type { StructuredPatch } from "diff";
import type { Context } from "../core/context.js";
import { answerOf, type Step, type WitnessTask } from "../kinds/witness/public.js";
import { Suite } from "../suites/suite.js";
import { BranchmarkError } from "../support/errors.js";
import { inParallel } from "../support/parallel.js";
import { parseStoredPatch } from "../support/patch.js";

/** A witness task's patch, from the clean code to the buggy code, without its decoys. */
export interface InjectedPatch {
  task: WitnessTask;
  files: StructuredPatch[];
  steps: Step[];
}

export interface PatchFilter {
  bugType?: string[];
  depth?: number[];
}

const CONCURRENT_READS = 16;

/** Reads the bug patches of a suite's witness tasks. It builds nothing and runs nothing. */
export async function injectedPatches(
  context: Context,
  dir: string,
  { bugType, depth }: PatchFilter,
): Promise<InjectedPatch[]> {
  const suite = await Suite.open(dir);
  const ofKind = (await suite.tasks(({ kind }) => kind === "witness")) as WitnessTask[];
  if (ofKind.length === 0) throw new BranchmarkError(`The suite ${dir} has no witness tasks.`);
  const all = ofKind.filter(({ fix }) => !fix);
  if (all.length === 0) throw new BranchmarkError(`The suite ${dir} has only real bugs, and no injected one.`);
  const unknown = bugType?.find((name) => !all.some((task) => task.bugType === name));
  if (unknown !== undefined) throw new BranchmarkError(`The suite ${dir} has no task of the bug type "${unknown}".`);
  const tasks = all.filter(
    (task) => (bugType?.includes(task.bugType) ?? true) && (depth?.includes(task.depth) ?? true),
  );
  if (tasks.length === 0)
    throw new BranchmarkError(`The suite ${dir} has no such task of depth ${depth?.join(" or ")}.`);
  return inParallel(tasks, CONCURRENT_READS, async (task) => {
    const { secrets } = await suite.load(context, task.id);
    const { bugPatch, withoutDecoys = bugPatch, steps = [] } = answerOf({ task, secrets });
    return { task, files: parseStoredPatch(withoutDecoys), steps };
  });
}
