import { type Assignment, limitReached, type Memory, StopReason, type TranscriptEvent } from "../core/agent.js";
import type { Episode, TaskInHand } from "../core/kind.js";
import type { Submission } from "../core/task.js";
import { BranchmarkError, causedBy, Interrupted, messageOf, throwIfCancelled } from "../support/errors.js";
import { makeDir } from "../support/files.js";
import { seedFrom } from "../support/hash.js";
import { validate } from "../support/validation.js";
import { Checkpoint } from "./checkpoint.js";
import { AttemptClock } from "./clock.js";
import { lackOfRoom } from "./disk.js";
import { CallLog } from "./history/call-log.js";
import { thinned } from "./history/history.js";
import { keepHistory } from "./history/stored.js";
import type { TrialPlan } from "./plan.js";

/** What the attempts of a trial share. */
interface TrialState extends Pick<Assignment, "record" | "allowance" | "doubtsKill"> {
  dir: string;
  signal: AbortSignal;
  /** The tokens of this attempt that count against the budget, by the transcript. */
  tokensCharged(): number;
}

interface Worked {
  stop: StopReason;
  seconds: number;
  submission: Submission;
  /** The digest of the history that was kept, if any. */
  history: string | undefined;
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

  const keepCalls = async (log: CallLog, { files }: Submission): Promise<string | undefined> => {
    const history = log.history();
    if (history.spent.tokens !== trial.tokensCharged())
      throw new BranchmarkError("The record of its model calls is not whole.");
    return history.spent.turns === 0 ? undefined : keepHistory(dir, attempt, thinned(history, kind), files);
  };
  const runIn = async (episodeDir: string): Promise<Worked> => {
    const clock = new AttemptClock(budget.seconds, signal, earlier?.seconds);
    let episode: Episode | undefined;
    let calls: CallLog | undefined;
    try {
      const setup = { mode: contestant.mode, budget, dir: episodeDir, clock, record };
      const begun = await clock.paused(() => kind.begin(held, setup));
      episode = begun;
      const log = await clock.paused(() => CallLog.open(episodeDir, begun, clock, checkpoint !== undefined));
      calls = log;
      const work = (memory?: Memory): Promise<StopReason | undefined> =>
        runAgent(plan, attempt, trial, begun, clock, log, memory);
      const stop = earlier?.stop ?? (await (checkpoint ? checkpoint.during(clock, work) : work()));
      clock.stop();
      if (!stop) throw new Interrupted("Interrupted.");

      await closeTools(episode);
      await log.settled();
      const submission = await episode.collect();
      const history = await keepCalls(log, submission).catch((error: unknown) => {
        noteLostCurve(held, plan, error);
        return undefined;
      });
      return { stop, seconds: Number(clock.secondsUsed().toFixed(3)), submission, history };
    } finally {
      clock.stop();
      await calls?.settled();
      if (episode) await closeEpisode(episode);
    }
  };
  return checkpoint ? runIn(await makeDir(checkpoint.episodeDir)) : held.context.cache.withScratch(runIn);
}

/** The grade does not rest on the curve, so such a failure is no error of the trial. */
export function noteLostCurve({ context }: TaskInHand, { id }: TrialPlan, error: unknown): void {
  context.progress({ type: "note", text: `${id}: some scores before its end are unknown. ${messageOf(error)}` });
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
  calls: CallLog,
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
  const given = { brief, tools, workspace, answer, remind, memory, budget, clock, allowance };
  try {
    const reason = await agent.run({
      ...given,
      record(event) {
        calls.charge(event);
        metered(event);
      },
      beginCall: () => calls.begin(metered),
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
