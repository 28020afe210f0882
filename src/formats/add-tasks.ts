import { join } from "node:path";
import type { Context } from "../core/context.js";
import type { NewTask } from "../core/kind.js";
import type { Target } from "../core/target.js";
import { Suite } from "../suites/suite.js";
import { BranchmarkError, throwIfCancelled } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { checkOutputFolder, withOutputFolder } from "../support/output-folder.js";
import { plural } from "../support/text.js";
import type { Converted, Skipped } from "./contract.js";
import { nothing } from "./output.js";

/** A task that is ready to be added, with its target. */
export interface Imported extends NewTask {
  target: Target;
  /** The weight that its benchmark gives it in a score. */
  difficulty?: number;
}

/**
 * The last step of an import, and the only one that writes. All that could refuse the tasks is checked first, so a
 * failure leaves the suite as it was. A task that the suite has already is never replaced.
 */
export async function addTasks(
  context: Context,
  out: string,
  tasks: Imported[],
  skipped: Skipped[],
): Promise<Converted> {
  if (tasks.length === 0) throw nothing("No task could be imported.", skipped);
  const targets = new Map<string, Target>();
  for (const { target } of tasks) {
    const namesake = targets.get(target.name);
    if (namesake && namesake.digest !== target.digest)
      throw new BranchmarkError(`Two of the targets are named ${target.name}.`);
    targets.set(target.name, target);
  }
  throwIfCancelled(context.signal);

  return withOutputFolder(out, "suite", async () => {
    const suite = await Suite.openOrCreate(out);
    const present = await suite.tasks(({ target }) => targets.has(target));
    for (const { name, digest } of targets.values()) {
      const earlier = present.find(({ target }) => target === name);
      if (!earlier) continue;
      const { target } = await suite.load(context, earlier.id);
      if (target.digest !== digest)
        throw new BranchmarkError(`${out} has tasks from another version of ${name}. Import into a new suite.`);
    }
    const digests = new Map(present.map((task) => [task.id, digestOf(task)]));
    const differs = ({ task }: Imported): boolean => digests.has(task.id) && digests.get(task.id) !== digestOf(task);
    const kept = tasks.filter((one) => !differs(one)).map(({ task }) => task);

    for (const target of targets.values()) await suite.addTarget(target);
    await suite.addTasks(tasks.filter(({ task }) => !digests.has(task.id)));
    const panelNotes = await addDifficulties(
      suite,
      tasks.filter((one) => !differs(one)),
    );
    const reason = "the suite has this task already in another form, which stays";
    const unproven = kept.filter(({ proven }) => !proven).length;
    return {
      ids: kept.map(({ id }) => id),
      skipped: [...skipped, ...tasks.filter(differs).map(({ task }) => ({ what: task.id, reason }))],
      notes: [
        ...(unproven > 0 ? [`Unproven, for lack of a reference: ${plural(unproven, "task")}.`] : []),
        ...panelNotes,
      ],
    };
  });
}

/** Published difficulties make a panel with no members. A panel of the user's own runs stays as it is. Returns notes. */
async function addDifficulties(suite: Suite, tasks: Imported[]): Promise<string[]> {
  const rated = tasks.flatMap(({ task, difficulty }) => (difficulty ? [[task.id, difficulty] as const] : []));
  if (rated.length === 0) return [];
  if (suite.panel?.members.length)
    return ["The suite keeps its own panel, so the published difficulties are not used."];
  await suite.setPanel({ members: [], difficulty: { ...Object.fromEntries(rated), ...suite.panel?.difficulty } });
  return [];
}

/** An import can take hours, so a folder that could never take its tasks is refused first. */
export async function checkDestination(out: string): Promise<void> {
  await checkOutputFolder(out, "suite");
  if (await statIfPresent(join(out, "suite.json"))) await Suite.open(out);
}
