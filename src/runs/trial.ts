import { type Allowance, KILLED_AGENT, limitReached, type TranscriptEvent } from "../core/agent.js";
import type { TaskInHand } from "../core/kind.js";
import type { Submission } from "../core/task.js";
import type { Attempt, Trial } from "../core/trial.js";
import { tokensIn } from "../core/usage.js";
import { sum } from "../support/collections.js";
import { FatalError, messageOf, throwIfCancelled } from "../support/errors.js";
import { makeDir } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { checkpointOf, noteLostCurve, runAttempt } from "./attempt.js";
import { Checkpoint } from "./checkpoint.js";
import { explainFullDisk } from "./disk.js";
import { settingsOf } from "./entrants.js";
import { keptCurve } from "./history/stored.js";
import type { TrialPlan } from "./plan.js";
import { forgetProgress, resumeProgress, saveProgress, type Ungraded } from "./progress.js";
import { trialDir, trialFile, trialFormat } from "./store.js";
import { keepSubmission, keptSubmission } from "./submissions.js";
import { startTranscript } from "./transcript.js";

export interface Oversight {
  /** Stops the agent. A trial whose agent has already stopped is still graded. */
  signal?: AbortSignal;
  onEvent?(event: TranscriptEvent): void;
}

/** Runs and stores one trial. A failure of ours is stored as an error; a cancelled trial is not stored at all. */
export async function runTrial(
  held: TaskInHand,
  plan: TrialPlan,
  run: string,
  { signal = held.context.signal, onEvent }: Oversight = {},
): Promise<Trial> {
  const dir = await makeDir(trialDir(run, plan.id));
  // A kill that comes again is the agent's own.
  const earlier = await trialFormat.readIfPresent(trialFile(run, plan.id)).catch(() => undefined);
  const doubtsKill = !(earlier?.status === "error" && earlier.error.endsWith(KILLED_AGENT));
  const terms = digestOf([plan.budget, settingsOf(plan.agent, plan.kind)]);
  const progress = await resumeProgress(dir, terms);
  const transcript = await startTranscript(
    dir,
    progress?.transcriptBytes ?? ((await checkpointOf(dir, plan, 1))?.earlier ? Number.POSITIVE_INFINITY : 0),
  );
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
  const record = (event: TranscriptEvent): void => {
    onEvent?.(event);
    transcript.record(event);
  };
  const allowance = (): Allowance => {
    const { tokens = Number.POSITIVE_INFINITY, dollars = Number.POSITIVE_INFINITY } = plan.budget;
    const used = transcript.charged();
    if (used.dollars === null && plan.budget.dollars)
      throw new FatalError(
        `${plan.agent.name} made a call whose price is unknown, so its limit in dollars cannot be kept.`,
      );
    return { tokens: tokens - used.inputTokens - used.outputTokens, dollars: dollars - (used.dollars ?? 0) };
  };

  const attempts: Attempt[] = [...(progress?.graded ?? [])];
  const { seconds, attempts: most = plan.kind.attempts } = plan.budget;
  const secondsLeft = (): number => seconds * (plan.kind.trialTime ?? most) - sum(attempts.map((one) => one.seconds));
  const work = async (attempt: number): Promise<[Ungraded, Submission]> => {
    if (progress && attempt === progress.graded.length + 1) {
      const { last } = progress;
      return [last, { files: await keptSubmission(dir, attempt, last.submission), refused: last.refused }];
    }
    const budget = { ...plan.budget, seconds: Math.min(seconds, secondsLeft()) };
    // A first attempt that is resumed has its earlier calls in the transcript.
    const before = attempt === 1 ? 0 : tokensIn(transcript.charged());
    const tokensCharged = (): number => tokensIn(transcript.charged()) - before;
    const state = { dir, signal, record, allowance, doubtsKill, tokensCharged };
    const { submission, ...ended } = await runAttempt(held, { ...plan, budget }, attempt, state);
    const kept = await keepSubmission(dir, attempt, submission.files);
    const last = { ...ended, refused: submission.refused, submission: kept };
    await saveProgress(dir, { terms, graded: attempts, last, transcriptBytes: transcript.bytes() });
    return [last, submission];
  };
  const graded = async (attempt: number): Promise<Attempt> => {
    const [ungraded, submission] = await work(attempt);
    const grade = await plan.kind.grade(held, submission);
    const onFailure = (error: unknown): void => noteLostCurve(held, plan, error);
    const job = { kind: plan.kind, held, signal: held.context.signal, onFailure };
    const curve = await keptCurve(job, dir, attempt, ungraded.history, { files: submission.files, grade });
    return { ...ungraded, grade, curve };
  };
  let last: Attempt;
  try {
    do {
      last = await graded(attempts.length + 1);
    } while (attempts.push(last) < most && !last.grade.passed && secondsLeft() > 0 && !limitReached(allowance()));
  } catch (thrown) {
    throwIfCancelled(signal);
    const error = explainFullDisk(thrown);
    const trial = await store({ status: "error", error: messageOf(error) });
    if (error instanceof FatalError) throw error;
    return trial;
  }
  const trial = await store({ status: "graded", attempts, grade: last.grade });
  await Promise.all([forgetProgress(dir), Checkpoint.removeAll(dir)]);
  return trial;
}
