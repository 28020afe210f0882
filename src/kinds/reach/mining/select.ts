import { activity } from "../../../core/context.js";
import type { MakeJob } from "../../../core/kind.js";
import type { Campaign } from "../../../execution/coverage/campaign.js";
import { coverageOf } from "../../../languages/registry.js";
import { countBy, sum } from "../../../support/collections.js";
import { plural } from "../../../support/text.js";
import { agentsInputs } from "../../making/agents-inputs.js";
import { type Journal, KEPT, type NamedEntry } from "../../making/journal.js";
import type { ReachTask } from "../task.js";
import { type AgentCoverage, replayAgents } from "./agents.js";
import { isSampled, rankCandidates } from "./candidates.js";
import { easyLast } from "./easy.js";
import type { ReachOptions } from "./options.js";
import { type Prover, withProver } from "./proof.js";
import { Selection } from "./selection.js";
import { replay, type Timeline } from "./timeline.js";
import { proveInPlace } from "./unproven.js";

type Job = MakeJob<ReachTask>;

const inputCount = (campaigns: Campaign[]): number => sum(campaigns.map(({ inputs }) => inputs.length));

/** Replays the campaigns, and adds the best sound tasks until the suite has `options.count` for this target. */
export async function selectTasks(
  job: Job,
  campaigns: Campaign[],
  options: ReachOptions,
  journal: Journal<NamedEntry>,
): Promise<void> {
  const { context, target } = job;
  const map = await coverageOf(target).programMap(context);
  const byAgents = await agentsInputs(job);

  const { selection, proved } = await activity(context, `Mining ${target.name}`, (update) =>
    withProver(context, target, map, async (prover) => {
      const agents = await replayAgents(prover.pinned, byAgents);
      const provedInPlace = byAgents.length > 0 ? await proveInPlace(job, agents, prover) : 0;
      const selection = await Selection.open(job, map, prover, agents, options);
      const provedFromEarlier = await offerEarlierTasks(job, selection);

      const timelines = await replayCampaigns(campaigns, prover, agents, update);
      const ranked = rankCandidates(map, timelines, options);
      const queue = isSampled(options) ? ranked : easyLast(context, target, ranked);
      for await (const candidate of queue) {
        if (selection.isFull) break;
        const isAccepted = await selection.offer(candidate);
        if (isAccepted) update(plural(selection.made.length, "task"));
      }
      return { selection, proved: provedInPlace + provedFromEarlier };
    }),
  );
  await job.add(selection.made);
  await journal.record([
    ...selection.dropped.map(({ id, drop }) => ({ candidate: id, result: drop.reason })),
    ...selection.made.map(({ task }) => ({ candidate: task.id, result: KEPT })),
  ]);

  const made = plural(selection.made.length, "new task");
  const lines = [`${target.name}: ${made} from ${plural(inputCount(campaigns), "input")}`];
  if (proved > 0) lines.push(`The agents' inputs prove ${plural(proved, "task")} that had no reference.`);
  if (!selection.isFull) lines.push(...shortfallLines(selection, options, byAgents.length > 0));
  context.progress({ type: "note", text: lines.join("\n  ") });
}

/** Offers the unproven tasks that earlier runs were on. Returns how many of them the agents' inputs prove. */
async function offerEarlierTasks(job: Job, selection: Selection): Promise<number> {
  let proved = 0;
  for (const { task } of (await job.earlierTasks?.()) ?? []) {
    if (task.proven || selection.isFull) continue;
    const isAccepted = await selection.offerUnproven(task);
    if (isAccepted) proved++;
  }
  return proved;
}

async function replayCampaigns(
  campaigns: Campaign[],
  prover: Prover,
  agents: AgentCoverage,
  update: (status: string) => void,
): Promise<Timeline[]> {
  // The agents' inputs count as seeds: a campaign starts with all that they take, and no task asks for it.
  const given = prover.given.slice();
  for (const counter of agents.raised) given[counter] = 1;
  const total = inputCount(campaigns);
  let replayed = 0;
  const onInput = (): void => {
    replayed++;
    update(`replayed ${replayed} of ${total} inputs`);
  };
  const timelines: Timeline[] = [];
  for (const campaign of campaigns) timelines.push(await replay(prover.pinned, campaign, given, onInput));
  return timelines;
}

function shortfallLines(selection: Selection, { count }: ReachOptions, hasAgentsInputs: boolean): string[] {
  const remedy = "Longer campaigns, a dictionary or other seeds may give more.";
  const lines = [`That makes ${selection.size} of the ${count} asked for. ${remedy}`];
  if (hasAgentsInputs) lines.push("No direction that an earlier agent's input takes is asked for.");
  for (const [detail, times] of Object.entries(countBy(selection.dropped, ({ drop }) => drop.detail)))
    lines.push(`${plural(times, "direction")} dropped: ${detail}`);
  return lines;
}
