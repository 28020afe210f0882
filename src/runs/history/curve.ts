// Grades a history's snapshots. It runs once the agent has stopped and its submission has its grade.
import { type HandedIn, type Score, type Snapshots, scoreOf } from "../../core/curve.js";
import type { LoadedTask, TaskKind } from "../../core/kind.js";
import { throwIfCancelled } from "../../support/errors.js";
import { digestFiles, digestOf } from "../../support/hash.js";
import { type History, isIn, snapshotsOf } from "./history.js";

/** The time for grading all snapshots of an attempt. There may be many, and each may hang until the grader's limit. */
const MAX_SECONDS = 15 * 60;

export type Curve<S> = (S & { score: Score | null })[];

export interface CurveJob {
  kind: TaskKind;
  loaded: LoadedTask;
  signal: AbortSignal;
  /** Gets a failure of the grader. Unless it throws, the scores that are missing are unknown. */
  onFailure(error: unknown): void;
}

/** Returns a step for each change of the score, and one for the end. */
export async function curveOf<S extends object>(job: CurveJob, history: History<S>, last: HandedIn): Promise<Curve<S>> {
  const snapshotNumbers = snapshotsOf(history);
  const snapshots: Snapshots = {
    count: snapshotNumbers.length,
    hashesAt(index) {
      const present = history.files.filter((file) => isIn(file, snapshotNumbers[index] as number));
      return new Map(present.map(({ path, sha256 }) => [path, sha256]));
    },
    read: history.read,
  };
  const scores = await scoresOf(job, snapshots, last);
  const bySnapshot = new Map<number | null, Score | undefined>(
    snapshotNumbers.map((snapshot, index) => [snapshot, scores[index]]),
  );

  const curve: Curve<S> = [];
  const end = digestOf(history.spent);
  for (const { spent, snapshot } of history.marks.filter((mark) => digestOf(mark.spent) !== end)) {
    const score = bySnapshot.get(snapshot) ?? null;
    const before = curve.at(-1);
    if (!before || digestOf(before.score) !== digestOf(score)) curve.push({ ...spent, score });
  }
  return [...curve, { ...history.spent, score: scoreOf(last.grade) }];
}

/** Returns the scores in the snapshots' order, with a gap for each that has no grade. */
async function scoresOf(job: CurveJob, snapshots: Snapshots, last: HandedIn): Promise<(Score | undefined)[]> {
  const { kind, loaded } = job;
  const deadline = AbortSignal.timeout(MAX_SECONDS * 1000);
  const signal = AbortSignal.any([job.signal, deadline]);
  const scores: (Score | undefined)[] = [];
  try {
    if (kind.snapshots?.scoreAll) {
      const all = await kind.snapshots.scoreAll(loaded, snapshots, last, signal);
      throwIfCancelled(signal);
      return all;
    }
    // The same files never get two grades, and those that were handed in have theirs already.
    const known = new Map([[digestFiles(last.files), scoreOf(last.grade)]]);
    for (let index = snapshots.count - 1; index >= 0; index--) {
      const files = new Map<string, Uint8Array>();
      for (const [path, hash] of snapshots.hashesAt(index)) files.set(path, await snapshots.read(hash));
      const digest = digestFiles(files);
      const score = known.get(digest) ?? scoreOf(await kind.grade(loaded, { files }, signal));
      // A run that was ended from outside can look like the submission's own failure.
      throwIfCancelled(signal);
      known.set(digest, score);
      scores[index] = score;
    }
  } catch (error) {
    throwIfCancelled(job.signal);
    if (!deadline.aborted) job.onFailure(error);
  }
  return scores;
}
