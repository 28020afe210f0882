import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Exhibit } from "../../core/evidence.js";
import type { Trial } from "../../core/trial.js";
import { kindNamed } from "../../kinds/registry.js";
import { submissionFolder, trialDir, trialFormat } from "../../runs/store.js";
import { messageOf, throwIfCancelled } from "../../support/errors.js";
import { isInside, readInside, statIfPresent, unlessMissing } from "../../support/files.js";
import { MAX_STORED_BYTES } from "../../support/stored.js";
import { decodeText, plural } from "../../support/text.js";
import { listTree } from "../../support/tree.js";
import { KiB } from "../../support/units.js";
import type { RunReader } from "../reading/run.js";
import type { Replay, ShownAttempt, ShownFile, TrialDetail } from "./page-data.js";
import { readStart, readTranscripts } from "./transcripts.js";

export const SHOWN = { files: 200, fileBytes: 64 * KiB };

const PATH_SEGMENT = /^[^./\0][^/\0]{0,254}$/;

/** The real path of a trial's folder, if the run has it. */
export async function findTrial(run: RunReader, id: string): Promise<string | undefined> {
  const segments = id.split("/");
  if (segments.length !== 2 || !segments.every((segment) => PATH_SEGMENT.test(segment))) return undefined;
  const dir = await unlessMissing(realpath(trialDir(run.dir, id)));
  return dir && isInside(await realpath(run.dir), dir) ? dir : undefined;
}

async function readTrial(dir: string): Promise<Trial | undefined> {
  const bytes = await readInside(dir, "trial.json", MAX_STORED_BYTES);
  return bytes && trialFormat.parse(decodeText(bytes), "trial.json");
}

/** The paths of an attempt's files, inside its submission. */
async function submittedPaths(dir: string, attempt: number): Promise<string[]> {
  const name = submissionFolder(attempt);
  if ((await unlessMissing(realpath(join(dir, name)))) !== join(dir, name)) throw new Error(`${name}/ is missing.`);
  return listTree(join(dir, name)).flatMap(({ path, type }) => (type === "file" ? [path] : []));
}

async function shownFiles(dir: string, attempt: number, problems: string[]): Promise<ShownFile[]> {
  const paths = await submittedPaths(dir, attempt);
  if (paths.length > SHOWN.files)
    problems.push(
      `Attempt ${attempt} handed in ${plural(paths.length, "file")}, and the first ${SHOWN.files} are shown.`,
    );
  const files: ShownFile[] = [];
  for (const path of paths.slice(0, SHOWN.files)) {
    const { bytes, size } = await readStart(dir, join(submissionFolder(attempt), path), SHOWN.fileBytes);
    files.push({ path, size, start: bytes.toString("base64") });
  }
  return files;
}

/** What the trial's own folder holds. A part that cannot be read does not hide the others. */
export async function readDetail(dir: string): Promise<TrialDetail> {
  const problems: string[] = [];
  const orNoteProblem = async <T>(read: () => Promise<T>): Promise<T | undefined> =>
    read().catch((error: unknown) => void problems.push(messageOf(error)));
  const trial = await orNoteProblem(() => readTrial(dir));
  const graded = trial?.status === "graded" ? trial.attempts : [];
  const attempts: ShownAttempt[] = [];
  const hasAttempt = async (number: number): Promise<boolean> =>
    number <= graded.length || (await statIfPresent(join(dir, submissionFolder(number)))) !== undefined;
  for (let number = 1; await hasAttempt(number); number++) {
    const attempt = graded[number - 1];
    // Git keeps no empty folder.
    const isEmpty = attempt?.submission?.files === 0;
    const files = isEmpty ? [] : ((await orNoteProblem(() => shownFiles(dir, number, problems))) ?? []);
    if (!trial || !attempt) {
      attempts.push({ number, files, exhibits: [] });
      continue;
    }
    const { grade, ...rest } = attempt;
    const exhibits = (await orNoteProblem(async () => kindNamed(trial.kind).evidence.stored(grade))) ?? [];
    const verdict = { outcome: grade.outcome, passed: grade.passed, reward: grade.reward, ...rest };
    attempts.push({ number, verdict, files, exhibits });
  }
  const error = trial?.status === "error" ? trial.error : undefined;
  return { error, transcripts: await readTranscripts(dir, problems), attempts, problems };
}

/** Gathers the evidence that needs the suite. A submission is run again in the sandbox, as for a grade. */
export async function replay(context: Context, { suite }: RunReader, dir: string): Promise<Replay> {
  const exhibits: Exhibit[][] = [];
  try {
    const trial = await readTrial(dir);
    const replayed = trial && kindNamed(trial.kind).evidence.replayed;
    if (trial?.status !== "graded" || !replayed) return { exhibits };
    if (!suite) return { exhibits, problem: "The run's suite was not found, and the rest of the evidence needs it." };
    const loaded = await suite.load(context, trial.task);
    for (const [index, { grade, submission }] of trial.attempts.entries()) {
      const files = new Map<string, Uint8Array>();
      const paths = submission?.files === 0 ? [] : await submittedPaths(dir, index + 1);
      for (const path of paths) {
        const bytes = await readInside(dir, join(submissionFolder(index + 1), path), MAX_STORED_BYTES);
        if (bytes) files.set(path, bytes);
      }
      exhibits.push(await replayed(loaded, grade, files));
    }
    return { exhibits };
  } catch (error) {
    throwIfCancelled(context.signal);
    return { exhibits, problem: `The rest of the evidence cannot be shown. ${messageOf(error)}` };
  }
}
