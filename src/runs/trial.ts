import { type Allowance, KILLED_AGENT, limitReached, type TranscriptEvent } from "../core/agent.js";
import type { LoadedTask } from "../core/kind.js";
import type { Grade, Submission } from "../core/task.js";
import type { Attempt, Trial } from "../core/trial.js";
import { tokensIn } from "../core/usage.js";
import { sum } from "../support/collections.js";
import { FatalError, messageOf, throwIfCancelled } from "../support/errors.js";
import { makeDir } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { checkpointOf, noteLostCurve, runAttempt } from "./attempt.js";
import { Checkpoint } from "./checkpoint.js";
import { settingsOf } from "./contestants.js";
import { explainFullDisk } from "./disk.js";
import { curveOfStoredHistory } from "./history/stored.js";
import type { TrialPlan } from "./plan.js";
import { trialDir, trialFile, trialFormat } from "./store.js";
import { readStoredSubmission, storeSubmission } from "./submissions.js";
import { startTranscript, type Transcript } from "./transcript.js";
import { forgetProgress, type Progress, resumeProgress, saveProgress, type Ungraded } from "./trial-progress.js";

/** How the caller stops and watches a trial. */
export interface TrialControl {
  /** Stops the agent. A trial whose agent has already stopped is still graded. */
  signal?: AbortSignal;
  onEvent?(event: TranscriptEvent): void;
}

type TrialOutcome = { status: "graded"; attempts: Attempt[]; grade: Grade } | { status: "error"; error: string };

interface EndedAttempt {
  ungraded: Ungraded;
  submission: Submission;
}

/** What the attempts of a trial need, beyond the task and the plan. */
interface TrialSetup extends TrialControl {
  dir: string;
  signal: AbortSignal;
  transcript: Transcript;
  /** A digest of the budget and the settings, which is saved with the progress. */
  terms: string;
  /** How far an earlier try got. */
  progress: Progress | undefined;
  doubtsKill: boolean;
}

/** Runs and stores one trial. A failure of ours is stored as an error; a cancelled trial is not stored at all. */
export async function runTrial(
  loaded: LoadedTask,
  plan: TrialPlan,
  run: string,
  { signal = loaded.context.signal, onEvent }: TrialControl = {},
): Promise<Trial> {
  const { id, contestant, sample } = plan;
  const dir = await makeDir(trialDir(run, id));
  const earlier = await trialFormat.readIfPresent(trialFile(run, id)).catch(() => undefined);
  // A first SIGKILL may have come from outside, and is an error. A second one counts as the agent's own failure.
  const wasKilledBefore = earlier?.status === "error" && earlier.error.endsWith(KILLED_AGENT);
  const terms = digestOf([plan.budget, settingsOf(plan.agent, plan.kind)]);
  const progress = await resumeProgress(dir, terms);
  const transcript = await startTranscript(dir, await transcriptBytesToKeep(dir, plan, progress));
  const store = async (outcome: TrialOutcome): Promise<Trial> => {
    const trial = {
      id,
      ...contestant,
      task: loaded.task.id,
      target: loaded.target.name,
      sample,
      ...outcome,
      ...transcript.spent(),
      finishedAt: new Date().toISOString(),
    };
    await trialFormat.write(trialFile(run, id), trial);
    return trial;
  };

  const setup = { dir, signal, onEvent, transcript, terms, progress, doubtsKill: !wasKilledBefore };
  let outcome: TrialOutcome;
  try {
    outcome = await new AttemptLoop(loaded, plan, setup).run();
  } catch (thrown) {
    throwIfCancelled(signal);
    const error = explainFullDisk(thrown);
    const trial = await store({ status: "error", error: messageOf(error) });
    if (error instanceof FatalError) throw error;
    return trial;
  }
  const trial = await store(outcome);
  await Promise.all([forgetProgress(dir), Checkpoint.removeAll(dir)]);
  return trial;
}

/** The transcript of an earlier try is kept as far as its work still counts. */
async function transcriptBytesToKeep(dir: string, plan: TrialPlan, progress: Progress | undefined): Promise<number> {
  if (progress) return progress.transcriptBytes;
  const checkpoint = await checkpointOf(dir, plan, 1);
  return checkpoint?.earlier ? Number.POSITIVE_INFINITY : 0;
}

/** Runs and grades a trial's attempts, until one passes or the budget allows no more. */
class AttemptLoop {
  private readonly attempts: Attempt[];
  private readonly maxAttempts: number;

  constructor(
    private readonly loaded: LoadedTask,
    private readonly plan: TrialPlan,
    private readonly setup: TrialSetup,
  ) {
    this.attempts = [...(setup.progress?.graded ?? [])];
    this.maxAttempts = plan.budget.attempts ?? plan.kind.attempts;
  }

  async run(): Promise<TrialOutcome> {
    for (;;) {
      const attempt = await this.gradedAttempt(this.attempts.length + 1);
      this.attempts.push(attempt);
      if (attempt.grade.passed || !this.allowsAnother())
        return { status: "graded", attempts: this.attempts, grade: attempt.grade };
    }
  }

  private allowsAnother(): boolean {
    return this.attempts.length < this.maxAttempts && this.secondsLeft() > 0 && !limitReached(this.allowance());
  }

  private secondsLeft(): number {
    const { budget, kind } = this.plan;
    const forTrial = budget.seconds * (kind.trialTime ?? this.maxAttempts);
    return forTrial - sum(this.attempts.map(({ seconds }) => seconds));
  }

  private allowance(): Allowance {
    const { budget, agent } = this.plan;
    const { tokens = Number.POSITIVE_INFINITY, dollars = Number.POSITIVE_INFINITY } = budget;
    const used = this.setup.transcript.charged();
    if (used.dollars === null && budget.dollars)
      throw new FatalError(`${agent.name} made a call whose price is unknown, so its limit in dollars cannot be kept.`);
    return { tokens: tokens - tokensIn(used), dollars: dollars - (used.dollars ?? 0) };
  }

  private async gradedAttempt(attempt: number): Promise<Attempt> {
    const { loaded, plan } = this;
    const { dir, progress } = this.setup;
    const isHandedIn = progress !== undefined && attempt === progress.graded.length + 1;
    const { ungraded, submission } = isHandedIn
      ? await this.readBack(attempt, progress.last)
      : await this.work(attempt);
    const grade = await plan.kind.grade(loaded, submission);
    const onFailure = (error: unknown): void => noteLostCurve(loaded, plan, error);
    const job = { kind: plan.kind, loaded, signal: loaded.context.signal, onFailure };
    const curve = await curveOfStoredHistory(job, dir, attempt, ungraded.history, { files: submission.files, grade });
    return { ...ungraded, grade, curve };
  }

  /** Reads the submission that an earlier try stored and did not finish with. */
  private async readBack(attempt: number, ungraded: Ungraded): Promise<EndedAttempt> {
    const files = await readStoredSubmission(this.setup.dir, attempt, ungraded.submission);
    return { ungraded, submission: { files, refused: ungraded.refused } };
  }

  /** Runs the agent, and saves its submission before anything is graded. */
  private async work(attempt: number): Promise<EndedAttempt> {
    const { loaded, plan } = this;
    const { dir, signal, onEvent, transcript, terms, doubtsKill } = this.setup;
    const budget = { ...plan.budget, seconds: Math.min(plan.budget.seconds, this.secondsLeft()) };
    // A first attempt that is resumed has its own earlier calls in the transcript.
    const tokensBefore = attempt === 1 ? 0 : tokensIn(transcript.charged());
    const { submission, ...ended } = await runAttempt(loaded, { ...plan, budget }, attempt, {
      dir,
      signal,
      doubtsKill,
      record(event) {
        onEvent?.(event);
        transcript.record(event);
      },
      allowance: () => this.allowance(),
      tokensCharged: () => tokensIn(transcript.charged()) - tokensBefore,
    });
    const stored = await storeSubmission(dir, attempt, submission.files);
    const ungraded = { ...ended, refused: submission.refused, submission: stored };
    await saveProgress(dir, { terms, graded: this.attempts, last: ungraded, transcriptBytes: transcript.bytes() });
    return { ungraded, submission };
  }
}
