import type { LoadedTask, TaskKind } from "../core/kind.js";
import type { Files, Grade, Submission as SubmittedFiles } from "../core/task.js";
import { KINDS } from "../kinds/registry.js";
import { curveOf } from "../runs/history/curve.js";
import { type History, thinned } from "../runs/history/history.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../support/errors.js";
import { UnusableFile } from "../support/files.js";
import { inParallel } from "../support/parallel.js";
import type { Limits } from "./options.js";
import { JobQueue } from "./queue.js";
import { quoted, Refusal } from "./refusal.js";
import type { BatchResults, Problem, Spent, Submission, Submitted } from "./schemas.js";
import type { ServedTasks } from "./served-tasks.js";

/** Grades submissions. Each kind has its own queue, so grades of a millisecond never wait for those of seconds. */
export class Grading {
  readonly queues: Map<TaskKind, JobQueue>;

  constructor(
    private readonly served: ServedTasks,
    private readonly limits: Limits,
  ) {
    this.queues = new Map(KINDS.map((kind) => [kind, new JobQueue(`${kind.name} grades`, limits)]));
  }

  refuseIfFull(task: string): void {
    this.queueOf(task).refuseIfFull();
  }

  one(submission: Submission, signal: AbortSignal): Promise<Grade> {
    this.refuseIfFull(submission.task);
    return this.gradeSent(submission, signal);
  }

  /** A batch takes at most half of the jobs, so that it leaves room for other callers whatever it holds. */
  batch(
    submissions: Submission[],
    signal: AbortSignal,
    explain: (error: unknown) => Problem,
  ): Promise<BatchResults["results"]> {
    for (const { task } of submissions) {
      if (this.served.has(task)) this.refuseIfFull(task);
    }
    return inParallel(submissions, Math.ceil(this.limits.jobs / 2), async (submission) => {
      try {
        return { grade: await this.gradeSent(submission, signal) };
      } catch (error) {
        throwIfCancelled(signal);
        return { error: explain(error) };
      }
    });
  }

  /** With a history, this also grades the snapshots. A failure there leaves their scores unknown, and the grade stands. */
  gradeEpisode(
    task: string,
    signal: AbortSignal,
    submission: SubmittedFiles,
    history: History<Spent> | undefined,
  ): Promise<Pick<Submitted, "grade" | "curve">> {
    return this.inQueue(task, signal, async (kind, loaded) => {
      const grade = await gradeUnlessCancelled(kind, loaded, submission, signal);
      if (!history) return { grade: disclosed(kind, grade) };
      const onFailure = (error: unknown): void =>
        loaded.context.progress({ type: "note", text: `Grading a snapshot of ${task} failed: ${messageOf(error)}` });
      const job = { kind, loaded, signal: AbortSignal.any([signal, loaded.context.signal]), onFailure };
      const curve = await curveOf(job, thinned(history, kind), { files: submission.files, grade });
      return { grade: disclosed(kind, grade), curve };
    });
  }

  private gradeSent({ task, files }: Submission, signal: AbortSignal): Promise<Grade> {
    return this.inQueue(task, signal, async (kind, loaded) => {
      const submission = { files: unpack(kind, loaded, files) };
      const grade = await gradeUnlessCancelled(kind, loaded, submission, signal);
      return disclosed(kind, grade);
    });
  }

  private inQueue<T>(
    task: string,
    signal: AbortSignal,
    work: (kind: TaskKind, loaded: LoadedTask) => Promise<T>,
  ): Promise<T> {
    return this.queueOf(task).run(signal, async () => {
      const loaded = await this.served.load(task);
      return work(this.served.kindOf(task), loaded);
    });
  }

  private queueOf(task: string): JobQueue {
    return this.queues.get(this.served.kindOf(task)) as JobQueue;
  }
}

async function gradeUnlessCancelled(
  kind: TaskKind,
  loaded: LoadedTask,
  submission: SubmittedFiles,
  signal: AbortSignal,
): Promise<Grade> {
  const grade = await kind.grade(loaded, submission, signal);
  // A run that was ended from outside can look like the submission's own failure.
  throwIfCancelled(signal);
  throwIfCancelled(loaded.context.signal);
  return grade;
}

/** Leaves out of a grade all that the kind does not disclose. */
function disclosed({ remote }: TaskKind, grade: Grade): Grade {
  const { passed, reward, normalized, outcome } = grade;
  return { passed, reward, normalized, outcome, ...remote.disclose(grade) };
}

function unpack({ remote }: TaskKind, loaded: LoadedTask, sent: Submission["files"]): Files {
  const files = new Map<string, Uint8Array>();
  try {
    for (const [index, file] of sent.entries()) {
      const { text, base64 = "" } = file;
      const path = file.path ?? remote.pathFor(loaded.task, index);
      if (files.has(path)) throw new Refusal("invalid-submission", `Two of the files are ${quoted(path)}.`);
      files.set(path, text === undefined ? Buffer.from(base64, "base64") : Buffer.from(text));
    }
    remote.check(loaded, files);
  } catch (error) {
    if (!(error instanceof BranchmarkError)) throw error;
    throw new Refusal(error instanceof UnusableFile ? "too-large" : "invalid-submission", error.message);
  }
  return files;
}
