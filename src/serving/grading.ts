import type { TaskInHand, TaskKind } from "../core/kind.js";
import type { Files, Grade, Submission as Handed } from "../core/task.js";
import { KINDS } from "../kinds/registry.js";
import { curveOf } from "../runs/history/curve.js";
import { type History, thinned } from "../runs/history/history.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../support/errors.js";
import { UnusableFile } from "../support/files.js";
import { inParallel } from "../support/parallel.js";
import { Lane } from "./lane.js";
import type { Limits } from "./options.js";
import { quoted, Refusal } from "./refusal.js";
import type { BatchResults, Problem, Spent, Submission, Submitted } from "./schemas.js";
import type { Shelf } from "./shelf.js";

/** Each kind has a lane of its own, so grades that take a millisecond never wait for those that take seconds. */
export class Grading {
  readonly lanes: Map<TaskKind, Lane>;

  constructor(
    private readonly shelf: Shelf,
    private readonly limits: Limits,
  ) {
    this.lanes = new Map(KINDS.map((kind) => [kind, new Lane(`${kind.name} grades`, limits)]));
  }

  refuseIfFull(task: string): void {
    this.laneOf(task).refuseIfFull();
  }

  one(submission: Submission, signal: AbortSignal): Promise<Grade> {
    this.refuseIfFull(submission.task);
    return this.sent(submission, signal);
  }

  /** A batch takes at most half of the jobs, so that it leaves room for other callers whatever it holds. */
  batch(
    submissions: Submission[],
    signal: AbortSignal,
    explain: (error: unknown) => Problem,
  ): Promise<BatchResults["results"]> {
    for (const { task } of submissions) if (this.shelf.has(task)) this.refuseIfFull(task);
    return inParallel(submissions, Math.ceil(this.limits.jobs / 2), async (submission) => {
      try {
        return { grade: await this.sent(submission, signal) };
      } catch (error) {
        throwIfCancelled(signal);
        return { error: explain(error) };
      }
    });
  }

  /** With a history, it also grades the snapshots. A failure there leaves their scores unknown, and costs no grade. */
  gradeEpisode(
    task: string,
    signal: AbortSignal,
    submission: Handed,
    history: History<Spent> | undefined,
  ): Promise<Pick<Submitted, "grade" | "curve">> {
    return this.inLane(task, signal, async (kind, held) => {
      const grade = await gradeWhole(kind, held, submission, signal);
      if (!history) return { grade: disclosed(kind, grade) };
      const onFailure = (error: unknown): void =>
        held.context.progress({ type: "note", text: `Grading a snapshot of ${task} failed: ${messageOf(error)}` });
      const job = { kind, held, signal: AbortSignal.any([signal, held.context.signal]), onFailure };
      const curve = await curveOf(job, thinned(history, kind), { files: submission.files, grade });
      return { grade: disclosed(kind, grade), curve };
    });
  }

  private sent({ task, files }: Submission, signal: AbortSignal): Promise<Grade> {
    return this.inLane(task, signal, async (kind, held) =>
      disclosed(kind, await gradeWhole(kind, held, { files: unpack(kind, held, files) }, signal)),
    );
  }

  private inLane<T>(
    task: string,
    signal: AbortSignal,
    work: (kind: TaskKind, held: TaskInHand) => Promise<T>,
  ): Promise<T> {
    return this.laneOf(task).run(signal, async () => work(this.shelf.kindOf(task), await this.shelf.hold(task)));
  }

  private laneOf(task: string): Lane {
    return this.lanes.get(this.shelf.kindOf(task)) as Lane;
  }
}

async function gradeWhole(kind: TaskKind, held: TaskInHand, submission: Handed, signal: AbortSignal): Promise<Grade> {
  const grade = await kind.grade(held, submission, signal);
  // A run that was ended from outside can look like the submission's own failure.
  throwIfCancelled(signal);
  throwIfCancelled(held.context.signal);
  return grade;
}

/** Leaves out of a grade all that the kind does not disclose. */
function disclosed({ remote }: TaskKind, grade: Grade): Grade {
  const { passed, reward, normalized, outcome } = grade;
  return { passed, reward, normalized, outcome, ...remote.disclose(grade) };
}

function unpack({ remote }: TaskKind, held: TaskInHand, sent: Submission["files"]): Files {
  const files = new Map<string, Uint8Array>();
  for (const [index, { path = remote.pathFor(held.task, index), text, base64 = "" }] of sent.entries()) {
    if (files.has(path)) throw new Refusal("invalid-submission", `Two of the files are ${quoted(path)}.`);
    files.set(path, text === undefined ? Buffer.from(base64, "base64") : Buffer.from(text));
  }
  try {
    remote.check(held, files);
  } catch (error) {
    if (!(error instanceof BranchmarkError)) throw error;
    throw new Refusal(error instanceof UnusableFile ? "too-large" : "invalid-submission", error.message);
  }
  return files;
}
