import { join } from "node:path";
import { z } from "zod";
import { Attempt } from "../core/trial.js";
import { BranchmarkError } from "../support/errors.js";
import { listIfPresent, removeTree } from "../support/files.js";
import { StoredFormat } from "../support/stored.js";
import { historyFolder, submissionFolder } from "./store.js";
import { readStoredSubmission } from "./submissions.js";

export const Ungraded = Attempt.omit({ grade: true, curve: true });
export type Ungraded = z.infer<typeof Ungraded>;

/**
 * How far an unfinished trial got. What an agent has handed in stands, whatever fails later. Otherwise only attempts that
 * had failed would be drawn again, and a failure of the grader would be paid for with a new run of the agent.
 */
const Progress = z.object({
  /** A digest of the budget and the settings. Work that was done with others must not count. */
  terms: z.string(),
  graded: z.array(Attempt),
  last: Ungraded,
  /** The transcript's length when the last attempt ended. */
  transcriptBytes: z.int(),
});
export type Progress = z.infer<typeof Progress>;

const FILE = "progress.json";
const format = new StoredFormat("trial-progress", 2, Progress, 1);

export const saveProgress = (dir: string, progress: Progress): Promise<void> => format.write(join(dir, FILE), progress);
export const forgetProgress = (dir: string): Promise<void> => removeTree(join(dir, FILE));

/** Returns the saved progress if it still counts, and removes whatever an earlier try left that does not. */
export async function resumeProgress(dir: string, terms: string): Promise<Progress | undefined> {
  const names = await listIfPresent(dir);
  const saved = names.includes(FILE) ? await format.read(join(dir, FILE)).catch(() => undefined) : undefined;
  const stillCounts = saved?.terms === terms && (await hasItsSubmissions(dir, names, saved));
  const progress = stillCounts ? saved : undefined;

  const wanted = progress ? namesUsedBy(progress) : [];
  const left = names.filter((name) => name === FILE || name.startsWith("submission"));
  for (const name of left) {
    if (!wanted.includes(name)) await removeTree(join(dir, name));
  }
  return progress;
}

function namesUsedBy({ graded }: Progress): string[] {
  const names = [FILE];
  for (let attempt = 1; attempt <= graded.length + 1; attempt++)
    names.push(submissionFolder(attempt), historyFolder(attempt));
  return names;
}

/** Progress of version 1 has no digests, so there it is enough that each submission's folder exists. */
async function hasItsSubmissions(dir: string, names: string[], { graded, last }: Progress): Promise<boolean> {
  try {
    for (const [index, { submission }] of [...graded, last].entries()) {
      if (submission) await readStoredSubmission(dir, index + 1, submission);
      else if (!names.includes(submissionFolder(index + 1))) return false;
    }
    return true;
  } catch (error) {
    if (error instanceof BranchmarkError) return false;
    throw error;
  }
}
