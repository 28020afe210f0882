import { join } from "node:path";
import { type Agent, type Budget, type Memory, StopReason } from "../core/agent.js";
import type { Episode, TaskInHand, TaskKind } from "../core/kind.js";
import type { Attempt, Contestant, Trial } from "../core/trial.js";
import { BranchmarkError, FatalError, Interrupted, messageOf, throwIfCancelled } from "../support/errors.js";
import { listIfPresent, makeDir, removeTree, writeAtomic } from "../support/files.js";
import { seedFrom } from "../support/hash.js";
import { validate } from "../support/validation.js";
import { Checkpoint } from "./checkpoint.js";
import { AttemptClock } from "./clock.js";
import { trialDir, trialFile, trialFormat } from "./store.js";
import { startTranscript, type Transcript } from "./transcript.js";

export interface TrialPlan {
  id: string;
  kind: TaskKind;
  agent: Agent;
  contestant: Contestant;
  budget: Budget;
  sample: number;
}

export const submissionFolder = (attempt: number): string => (attempt === 1 ? "submission" : `submission-${attempt}`);

/** Runs and stores one trial. A failure of ours is stored as an error; a cancelled trial is not stored at all. */
export async function runTrial(held: TaskInHand, plan: TrialPlan, run: string): Promise<Trial> {
  const dir = await makeDir(trialDir(run, plan.id));
  for (const name of await listIfPresent(dir)) if (name.startsWith("submission")) await removeTree(join(dir, name));
  const transcript = await startTranscript(dir, (await checkpointOf(dir, plan, 1))?.earlier !== undefined);
  const store = async (
    result: Pick<Trial & { status: "graded" }, "status" | "attempts" | "grade"> | { status: "error"; error: string },
  ): Promise<Trial> => {
    const { id, contestant, sample } = plan;
    const trial = {
      id,
      ...contestant,
      task: held.task.id,
      target: held.target.name,
      sample,
      ...result,
      ...transcript.spent(),
      finishedAt: new Date().toISOString(),
    };
    await trialFormat.write(trialFile(run, id), trial);
    return trial;
  };

  const attempts: Attempt[] = [];
  const { seconds, attempts: most = plan.kind.attempts } = plan.budget;
  let secondsLeft = seconds * (plan.kind.trialTime ?? most);
  let last: Attempt;
  try {
    do {
      const budget = { ...plan.budget, seconds: Math.min(seconds, secondsLeft) };
      last = await runAttempt(held, { ...plan, budget }, attempts.length + 1, transcript, dir);
      secondsLeft -= last.seconds;
    } while (attempts.push(last) < most && !last.grade.passed && secondsLeft > 0);
  } catch (error) {
    throwIfCancelled(held.context.signal);
    const trial = await store({ status: "error", error: messageOf(error) });
    if (error instanceof FatalError) throw error;
    return trial;
  }
  const trial = await store({ status: "graded", attempts, grade: last.grade });
  await Checkpoint.removeAll(dir);
  return trial;
}

async function checkpointOf(dir: string, plan: TrialPlan, attempt: number): Promise<Checkpoint | undefined> {
  return plan.kind.resumes ? Checkpoint.open(dir, [plan.budget, plan.agent.settings, attempt]) : undefined;
}

async function runAttempt(
  held: TaskInHand,
  plan: TrialPlan,
  attempt: number,
  { record }: Transcript,
  dir: string,
): Promise<Attempt> {
  const { context } = held;
  const { id, kind, agent, contestant, budget } = plan;
  const checkpoint = await checkpointOf(dir, plan, attempt);
  const earlier = checkpoint?.earlier;
  record(earlier ? { type: "resume", seconds: earlier.seconds } : { type: "attempt", attempt });

  const work = async (episode: Episode, clock: AttemptClock, memory?: Memory): Promise<StopReason | undefined> => {
    const { brief, tools, workspace, answer, remind, placeReference, fuzz } = episode;
    const given = { brief, tools, workspace, answer, remind, memory, budget, clock, record };
    try {
      const reason = await agent.run({ ...given, seed: seedFrom(id, attempt), baselines: { placeReference, fuzz } });
      throwIfCancelled(context.signal);
      const fail = (problem: string): Error =>
        new BranchmarkError(`The agent ${agent.name} gave no stop reason: ${problem}`);
      return validate(StopReason, reason, fail);
    } catch (error) {
      if (context.signal.aborted) return undefined;
      throw error;
    } finally {
      clock.stop();
    }
  };

  const runIn = async (episodeDir: string): Promise<Attempt> => {
    const clock = new AttemptClock(budget.seconds, context.signal, earlier?.seconds);
    let episode: Episode | undefined;
    try {
      const setup = { mode: contestant.mode, budget, dir: episodeDir, clock, record };
      const begun = await clock.paused(() => kind.begin(held, setup));
      episode = begun;
      const stop =
        earlier?.stop ??
        (await (checkpoint?.during(clock, (memory) => work(begun, clock, memory)) ?? work(begun, clock)));
      clock.stop();
      if (!stop) throw new Interrupted("Interrupted.");

      const submission = await episode.collect();
      const kept = await makeDir(join(dir, submissionFolder(attempt)));
      for (const [name, bytes] of submission.files) await writeAtomic(join(kept, name), bytes);
      const seconds = Number(clock.secondsUsed().toFixed(3));
      return { stop, seconds, refused: submission.refused, grade: await kind.grade(held, submission) };
    } finally {
      clock.stop();
      await episode?.close?.();
    }
  };
  return checkpoint ? runIn(await makeDir(checkpoint.episodeDir)) : context.cache.withScratch(runIn);
}
