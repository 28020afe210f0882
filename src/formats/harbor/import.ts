import { z } from "zod";
import { activity } from "../../core/context.js";
import { type LoadedHarborTask, proveTask, unprovenTask } from "../../kinds/harbor/public.js";
import { kindNamed } from "../../kinds/registry.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { addTasks } from "../add-tasks.js";
import { converter, type Skipped } from "../contract.js";
import { foldersWith, unlessRefused } from "../foreign-files.js";
import { readTask } from "./read-task.js";

export const harborImport = converter({
  name: "harbor",
  description: "Harbor tasks, such as SWE-Test's, which run in their own image with their own verifier",
  paths: { from: "a task's folder, or a folder of them", out: "the suite to add them to" },
  unit: "task",
  flags: [{ usage: "--full-reward <n>", description: "what a verifier gives for a pass", value: "number" }],
  options: z.strictObject({ fullReward: z.number().positive("must be more than 0").optional() }),
  async convert(context, { from, out }, { fullReward }) {
    const skipped: Skipped[] = [];
    const imported = new Map<string, LoadedHarborTask>();
    const agentTimes = new Set<number>();
    let agentsWithNetwork = 0;
    for (const dir of await foldersWith("task.toml", from)) {
      await unlessRefused(context, skipped, dir, async () => {
        const { solution, agentSeconds, agentHasNetwork, ...parts } = await readTask(context, dir);
        const { id } = parts.task;
        if (imported.has(id))
          throw new BranchmarkError(`Another task is named ${id}. Import each set into its own suite.`);
        const unproven = unprovenTask(context, parts, fullReward);
        const loaded = solution
          ? await activity(context, `Solving ${id}`, () => proveTask(unproven, solution, fullReward))
          : unproven;
        imported.set(id, loaded);
        if (agentSeconds !== undefined) agentTimes.add(agentSeconds);
        if (agentHasNetwork) agentsWithNetwork++;
      });
    }

    const all = [...imported.values()];
    const rewardNotes = fullReward === undefined ? assumeFullRewards(all) : [];
    const converted = await addTasks(context, out, all, skipped);
    const notes = [
      ...converted.notes,
      ...rewardNotes,
      ...timeNotes(agentTimes),
      ...networkNotes(all, agentsWithNetwork),
    ];
    return { ...converted, notes };
  },
});

/**
 * Where all the proven tasks agree on the reward for a pass, this gives the unproven ones that reward too. It returns
 * notes on what is assumed for the unproven tasks.
 */
function assumeFullRewards(all: LoadedHarborTask[]): string[] {
  const unproven = all.filter(({ task }) => !task.proven);
  const [provenReward, otherReward] = new Set(all.flatMap(({ task }) => (task.proven ? [task.fullReward] : [])));
  if (provenReward !== undefined && otherReward === undefined) {
    for (const { task } of unproven) task.fullReward = provenReward;
  }
  return [...groupBy(unproven, ({ task }) => task.fullReward)].map(([reward, group]) => {
    const tasks = plural(group.length, "task");
    return `A pass is taken to be ${reward} for ${tasks} without a solution. --full-reward sets it.`;
  });
}

/** A task's own time limit is not stored, so the user is told where it differs from a run's. */
function timeNotes(agentTimes: Set<number>): string[] {
  const usual = kindNamed("harbor").budget.seconds;
  const others = [...agentTimes].filter((seconds) => seconds !== usual).sort((a, b) => a - b);
  if (others.length === 0) return [];
  const limits = others.map(formatDuration).join(", ");
  return [`Their own limits for an agent are ${limits}. A run gives ${formatDuration(usual)} unless it has --time.`];
}

function networkNotes(all: LoadedHarborTask[], agentsWithNetwork: number): string[] {
  const count = (mode: string): number => all.filter(({ task }) => task.verifier.network?.mode === mode).length;
  const [open, listed] = [count("public"), count("allowlist")];
  const notes: string[] = [];
  if (open > 0) notes.push(`The verifier can reach the internet in ${plural(open, "task")}, as declared.`);
  if (listed > 0) notes.push(`The verifier can reach the hosts that it lists in ${plural(listed, "task")}.`);
  if (open + listed > 0)
    notes.push("Grading then needs the network. No verifier can reach this machine or its private networks.");
  if (agentsWithNetwork > 0)
    notes.push(`Harbor would give the agent a network in ${plural(agentsWithNetwork, "task")}. Here it has none.`);
  return notes;
}
