import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import type { Files } from "../../core/task.js";
import { environmentOf } from "../../kinds/harbor/environment.js";
import { verify } from "../../kinds/harbor/grade.js";
import { harbor } from "../../kinds/harbor/kind.js";
import { runScript, type Script } from "../../kinds/harbor/script.js";
import { collectChanges } from "../../kinds/harbor/submission.js";
import { type Held, SEED_FILE } from "../../kinds/harbor/task.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { lastLines, plural } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { addTasks } from "../add-tasks.js";
import { converter, type Skipped } from "../contract.js";
import { foldersWith, unlessRefused } from "../foreign-files.js";
import { type ReadTask, readTask } from "./read-task.js";

/** SWE-Test gives 1 for entering the function, which is no pass. */
const SWE_TEST_PASS = 2;

const under = (folder: string, files: Files): [string, Uint8Array][] =>
  [...files].map(([path, bytes]) => [`${folder}/${path}`, bytes]);

export const harborImport = converter({
  name: "harbor",
  description: "Harbor tasks, such as SWE-Test's, which run in their own image with their own verifier",
  paths: { from: "a task's folder, or a folder of them", out: "the suite to add them to" },
  unit: "task",
  flags: [{ usage: "--full-reward <n>", description: "what a verifier gives for a pass", value: "number" }],
  options: z.strictObject({ fullReward: z.number().positive("must be more than 0").optional() }),
  async convert(context, { from, out }, { fullReward }) {
    const skipped: Skipped[] = [];
    const taken = new Map<string, Held>();
    const times = new Set<number>();
    for (const dir of await foldersWith("task.toml", from)) {
      await unlessRefused(context, skipped, dir, async () => {
        const read = await readTask(context, dir);
        const { id } = read.task;
        if (taken.has(id))
          throw new BranchmarkError(`Another task is named ${id}. Import each set into its own suite.`);
        const loaded = unproven(context, read, fullReward);
        const { solution } = read;
        taken.set(
          id,
          solution ? await activity(context, `Solving ${id}`, () => prove(loaded, solution, fullReward)) : loaded,
        );
        times.add(read.agentSeconds ?? harbor.budget.seconds);
      });
    }

    const all = [...taken.values()];
    const open = all.filter(({ task }) => !task.proven);
    const [shown, other] = new Set(all.flatMap(({ task }) => (task.proven ? [task.fullReward] : [])));
    if (shown !== undefined && other === undefined) for (const { task } of open) task.fullReward = fullReward ?? shown;
    const assumed = [...groupBy(fullReward === undefined ? open : [], ({ task }) => task.fullReward)].map(
      ([reward, own]) =>
        `A pass is taken to be ${reward} for ${plural(own.length, "task")} without a solution. --full-reward sets it.`,
    );
    times.delete(harbor.budget.seconds);
    const allowed = [...times]
      .sort((a, b) => a - b)
      .map(formatDuration)
      .join(", ");
    const timing =
      allowed &&
      `Their own limits for an agent are ${allowed}. A run gives ${formatDuration(harbor.budget.seconds)} unless it has --time.`;
    const converted = await addTasks(context, out, all, skipped);
    return { ...converted, notes: [...converted.notes, ...assumed, ...(timing ? [timing] : [])] };
  },
});

function unproven(context: Context, { task, target, tests }: ReadTask, given: number | undefined): Held {
  const fullReward = given ?? (task.instruction.includes(SEED_FILE) ? SWE_TEST_PASS : 1);
  return { context, target, task: { ...task, proven: false, fullReward }, secrets: new Map(under("tests", tests)) };
}

/** Runs the solution, and keeps what it changes. Its reward there is what a pass is, unless the user has said. */
async function prove(loaded: Held, solution: Script, given: number | undefined): Promise<Held> {
  const { folder, pristine } = await environmentOf(loaded);
  const [{ files }, printed] = await runScript(
    loaded,
    solution,
    new Map(),
    folder,
    async (dir, output) => [await collectChanges(pristine, dir, true), output] as const,
  );
  const [solved, untouched] = [await verify(loaded, files), await verify(loaded, new Map())];
  if (
    solved.reward <= Math.max(0, untouched.reward) ||
    solved.reward < (given ?? 0) ||
    untouched.reward >= (given ?? Infinity)
  ) {
    const output = lastLines(`${printed}\n${solved.output}`.trim(), 5);
    throw new BranchmarkError(
      `Its solution earns ${solved.reward}, and doing nothing ${untouched.reward}. There is no network here, and only changes in ${folder} reach the verifier.\n${output}`.trim(),
    );
  }
  const task = { ...loaded.task, proven: true, fullReward: given ?? solved.reward };
  return { ...loaded, task, secrets: new Map([...loaded.secrets, ...under("reference", files)]) };
}
