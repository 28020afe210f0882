import { type Assignment, limitReached, type Memory, StopReason, type TranscriptEvent } from "../core/agent.js";
import type { Episode, TaskInHand } from "../core/kind.js";
import type { Submission } from "../core/task.js";
import { BranchmarkError, causedBy, Interrupted, throwIfCancelled } from "../support/errors.js";
import { makeDir } from "../support/files.js";
import { seedFrom } from "../support/hash.js";
import { validate } from "../support/validation.js";
import { Checkpoint } from "./checkpoint.js";
import { AttemptClock } from "./clock.js";
import { lackOfRoom } from "./disk.js";
import type { TrialPlan } from "./plan.js";

/** What the attempts of a trial share. */
interface TrialState extends Pick<Assignment, "record" | "allowance" | "doubtsKill"> {
  dir: string;
  signal: AbortSignal;
}

interface Worked {
  stop: StopReason;
  seconds: number;
  submission: Submission;
}

export async function checkpointOf(dir: string, plan: TrialPlan, attempt: number): Promise<Checkpoint | undefined> {
  return plan.kind.resumes ? Checkpoint.open(dir, [plan.budget, plan.agent.settings, attempt]) : undefined;
}

/** Lets the agent work from a clean start, or from its checkpoint, and collects what it leaves. */
export async function runAttempt(
  held: TaskInHand,
  plan: TrialPlan,
  attempt: number,
  trial: TrialState,
): Promise<Worked> {
  const { dir, signal, record } = trial;
  const { kind, contestant, budget } = plan;
  const checkpoint = await checkpointOf(dir, plan, attempt);
  const earlier = checkpoint?.earlier;
  record(earlier ? { type: "resume", seconds: earlier.seconds } : { type: "attempt", attempt });

  const runIn = async (episodeDir: string): Promise<Worked> => {
    const clock = new AttemptClock(budget.seconds, signal, earlier?.seconds);
    let episode: Episode | undefined;
    try {
      const setup = { mode: contestant.mode, budget, dir: episodeDir, clock, record };
      const begun = await clock.paused(() => kind.begin(held, setup));
      episode = begun;
      const work = (memory?: Memory): Promise<StopReason | undefined> =>
        runAgent(plan, attempt, trial, begun, clock, memory);
      const stop = earlier?.stop ?? (await (checkpoint ? checkpoint.during(clock, work) : work()));
      clock.stop();
      if (!stop) throw new Interrupted("Interrupted.");

      await closeTools(episode);
      return { stop, seconds: Number(clock.secondsUsed().toFixed(3)), submission: await episode.collect() };
    } finally {
      clock.stop();
      if (episode) await closeEpisode(episode);
    }
  };
  return checkpoint ? runIn(await makeDir(checkpoint.episodeDir)) : held.context.cache.withScratch(runIn);
}

export const closeTools = ({ tools }: Episode): Promise<unknown> => Promise.all(tools.map((tool) => tool.close?.()));

export async function closeEpisode(episode: Episode): Promise<void> {
  await closeTools(episode);
  await episode.close?.();
}

/** Undefined if the run was stopped. */
async function runAgent(
  { id, agent, budget }: TrialPlan,
  attempt: number,
  { signal, record, allowance, doubtsKill }: TrialState,
  { brief, tools, workspace, answer, remind, placeReference, fuzz }: Episode,
  clock: AttemptClock,
  memory: Memory | undefined,
): Promise<StopReason | undefined> {
  let overspent: StopReason | undefined;
  const metered = (event: TranscriptEvent): void => {
    if (event.type === "usage" && !event.failed) overspent ??= limitReached(allowance());
    record(event);
    if (overspent) clock.stop();
  };
  workspace.quota.reached.addEventListener("abort", () => {
    overspent ??= "disk-limit";
    clock.stop();
  });
  const given = { brief, tools, workspace, answer, remind, memory, budget, clock, allowance, record: metered };
  try {
    const reason = await agent.run({
      ...given,
      doubtsKill,
      seed: seedFrom(id, attempt),
      baselines: { placeReference, fuzz },
    });
    throwIfCancelled(signal);
    // An agent whose files could not be written has not had a fair attempt.
    const full = lackOfRoom(workspace.dir);
    if (full && !workspace.quota.reached.aborted) throw new BranchmarkError(full);
    const fail = (problem: string): Error =>
      new BranchmarkError(`The agent ${agent.name} gave no stop reason: ${problem}`);
    return overspent ?? validate(StopReason, reason, fail);
  } catch (error) {
    if (signal.aborted) return undefined;
    if (overspent && causedBy(clock.signal, error)) return overspent;
    throw error;
  } finally {
    clock.stop();
  }
}
