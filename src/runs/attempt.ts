import {
  type Agent,
  type Assignment,
  limitReached,
  type Memory,
  StopReason,
  type TranscriptEvent,
} from "../core/agent.js";
import type { Episode, LoadedTask } from "../core/kind.js";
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
import { storeHistory } from "./history/stored.js";
import type { TrialPlan } from "./plan.js";

/** What the attempts of a trial share. */
interface TrialState extends Pick<Assignment, "record" | "allowance" | "doubtsKill"> {
  dir: string;
  signal: AbortSignal;
  /** The tokens of this attempt that count against the budget, by the transcript. */
  tokensCharged(): number;
}

interface AttemptResult {
  stop: StopReason;
  seconds: number;
  submission: Submission;
  /** The digest of the history that was kept, if any. */
  history: string | undefined;
}

interface RunningAttempt {
  episode: Episode;
  clock: AttemptClock;
  calls: CallLog;
}

/** Opens an attempt's checkpoint. Only a kind whose attempts can be resumed has one. */
export async function checkpointOf(dir: string, plan: TrialPlan, attempt: number): Promise<Checkpoint | undefined> {
  return plan.kind.resumes ? Checkpoint.open(dir, [plan.budget, plan.agent.settings, attempt]) : undefined;
}

/** Lets the agent work from a clean start, or from its checkpoint, and collects what it leaves. */
export async function runAttempt(
  loaded: LoadedTask,
  plan: TrialPlan,
  attempt: number,
  trial: TrialState,
): Promise<AttemptResult> {
  const { dir, signal, record } = trial;
  const { kind, contestant, budget } = plan;
  const checkpoint = await checkpointOf(dir, plan, attempt);
  const earlier = checkpoint?.earlier;
  record(earlier ? { type: "resume", seconds: earlier.seconds } : { type: "attempt", attempt });

  const storeCalls = async (calls: CallLog, { files }: Submission): Promise<string | undefined> => {
    const history = calls.history();
    if (history.spent.tokens !== trial.tokensCharged())
      throw new BranchmarkError("The record of its model calls is not whole.");
    if (history.spent.turns === 0) return undefined;
    return storeHistory(dir, attempt, thinned(history, kind), files);
  };
  const stopReasonOf = async (running: RunningAttempt): Promise<StopReason | undefined> => {
    // An agent that had stopped before the run was interrupted does not work again.
    if (earlier?.stop) return earlier.stop;
    const work = (memory?: Memory): Promise<StopReason | undefined> => runAgent(plan, attempt, trial, running, memory);
    return checkpoint ? checkpoint.during(running.clock, work) : work();
  };
  const runIn = async (episodeDir: string): Promise<AttemptResult> => {
    const clock = new AttemptClock(budget.seconds, signal, earlier?.seconds);
    let episode: Episode | undefined;
    let calls: CallLog | undefined;
    try {
      const setup = { mode: contestant.mode, budget, dir: episodeDir, clock, record };
      const begun = await clock.paused(() => kind.begin(loaded, setup));
      episode = begun;
      calls = await clock.paused(() => CallLog.open(episodeDir, begun, clock, checkpoint !== undefined));
      const stop = await stopReasonOf({ episode, clock, calls });
      clock.stop();
      if (!stop) throw new Interrupted("Interrupted.");

      await closeTools(episode);
      await calls.settled();
      const submission = await episode.collect();
      const history = await storeCalls(calls, submission).catch((error: unknown) => {
        noteLostCurve(loaded, plan, error);
        return undefined;
      });
      return { stop, seconds: Number(clock.secondsUsed().toFixed(3)), submission, history };
    } finally {
      clock.stop();
      await calls?.settled();
      if (episode) await closeEpisode(episode);
    }
  };
  if (checkpoint) return runIn(await makeDir(checkpoint.episodeDir));
  return loaded.context.cache.withScratch(runIn);
}

/** The grade does not rest on the curve, so such a failure is no error of the trial. */
export function noteLostCurve({ context }: LoadedTask, { id }: TrialPlan, error: unknown): void {
  context.progress({ type: "note", text: `${id}: some scores before its end are unknown. ${messageOf(error)}` });
}

export async function closeTools({ tools }: Pick<Episode, "tools">): Promise<void> {
  await Promise.all(tools.map((tool) => tool.close?.()));
}

/** An agent may be a library user's own object, so what it returns is checked. */
export function parseStopReason({ name }: Agent, returned: unknown): StopReason {
  const fail = (problem: string): Error => new BranchmarkError(`The agent ${name} gave no stop reason: ${problem}`);
  return validate(StopReason, returned, fail);
}

export async function closeEpisode(episode: Episode): Promise<void> {
  await closeTools(episode);
  await episode.close?.();
}

/** Runs the agent within its limits. Resolves to undefined if the run was stopped. */
async function runAgent(
  { id, agent, budget }: TrialPlan,
  attempt: number,
  { signal, record, allowance, doubtsKill }: TrialState,
  { episode, clock, calls }: RunningAttempt,
  memory: Memory | undefined,
): Promise<StopReason | undefined> {
  const { brief, tools, workspace, answer, remind, placeReference, fuzz } = episode;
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
    return overspent ?? parseStopReason(agent, reason);
  } catch (error) {
    if (signal.aborted) return undefined;
    if (overspent && causedBy(clock.signal, error)) return overspent;
    throw error;
  } finally {
    clock.stop();
  }
}
