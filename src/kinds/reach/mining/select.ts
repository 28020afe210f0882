import { activity } from "../../../core/context.js";
import type { MakeJob } from "../../../core/kind.js";
import type { Campaign } from "../../../execution/coverage/campaign.js";
import { coverageOf } from "../../../languages/registry.js";
import { sum } from "../../../support/collections.js";
import { plural } from "../../../support/text.js";
import type { ReachTask } from "../task.js";
import { replayAgents } from "./agents.js";
import { isSampled, rankCandidates } from "./candidates.js";
import { easyLast } from "./easy.js";
import type { ReachOptions } from "./options.js";
import { withProver } from "./proof.js";
import { Selection } from "./selection.js";
import { replay, type Timeline } from "./timeline.js";
import { proveInPlace } from "./unproven.js";

/** Replays the campaigns, and adds the best sound tasks until the suite has `options.count` for this target. */
export async function selectTasks(
  job: MakeJob<ReachTask>,
  campaigns: Campaign[],
  options: ReachOptions,
): Promise<void> {
  const { context, target } = job;
  const map = await coverageOf(target).programMap(context);
  const byAgents = ((await job.earlier?.()) ?? []).map(({ bytes }) => bytes);
  const total = sum(campaigns.map(({ inputs }) => inputs.length));

  const { selection, proved } = await activity(context, `Mining ${target.name}`, (update) =>
    withProver(context, target, map, async (prover) => {
      const agents = await replayAgents(prover.pinned, byAgents);
      let proved = byAgents.length > 0 ? await proveInPlace(job, agents, prover) : 0;
      const selection = await Selection.open(job, map, prover, agents, options);
      for (const { task } of (await job.earlierTasks?.()) ?? []) {
        if (!task.proven && !selection.isFull && (await selection.offerUnproven(task))) proved++;
      }

      // The agents' inputs count as seeds: a campaign starts with all that they take, and no task asks for it.
      const known = prover.given.slice();
      for (const counter of agents.raised) known[counter] = 1;
      let replayed = 0;
      const onInput = (): void => update(`replayed ${++replayed} of ${total} inputs`);
      const timelines: Timeline[] = [];
      for (const campaign of campaigns) timelines.push(await replay(prover.pinned, campaign, known, onInput));

      const ranked = rankCandidates(map, timelines, options);
      for await (const candidate of isSampled(options) ? ranked : easyLast(context, target, ranked)) {
        if (selection.isFull) break;
        if (await selection.offer(candidate)) update(plural(selection.made.length, "task"));
      }
      return { selection, proved };
    }),
  );
  await job.add(selection.made);

  const lines = [`${target.name}: ${plural(selection.made.length, "new task")} from ${plural(total, "input")}`];
  if (proved > 0) lines.push(`  The agents' inputs prove ${plural(proved, "task")} that had no reference.`);
  if (!selection.isFull) {
    lines.push(
      `  That makes ${selection.size} of the ${options.count} asked for. Longer campaigns, a dictionary or other seeds may give more.`,
    );
    if (byAgents.length > 0) lines.push("  No direction that an earlier agent's input takes is asked for.");
    for (const [reason, times] of selection.dropped) lines.push(`  ${plural(times, "direction")} dropped: ${reason}`);
  }
  context.progress({ type: "note", text: lines.join("\n") });
}
