// The submissions that a run keeps.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Files } from "../core/task.js";
import type { Attempt } from "../core/trial.js";
import { BranchmarkError } from "../support/errors.js";
import { makeDir, statIfPresent, writeAtomic } from "../support/files.js";
import { escapeForGit, unescapeForGit } from "../support/git-proof.js";
import { digestFiles } from "../support/hash.js";
import { plural } from "../support/text.js";
import { listTree } from "../support/tree.js";
import { submissionFolder } from "./store.js";

type Recorded = Attempt["submission"];

/** Returns what the attempt's record must hold. */
export async function keepSubmission(trialDir: string, attempt: number, files: Files): Promise<NonNullable<Recorded>> {
  const kept = await makeDir(join(trialDir, submissionFolder(attempt)));
  for (const [name, bytes] of files) await writeAtomic(join(kept, escapeForGit(name)), bytes);
  return { files: files.size, digest: digestFiles(files) };
}

/**
 * Refuses files that are not the `recorded` ones. A trial of version 1 recorded none, so its files are given as they are.
 * A missing folder holds no files, since git keeps no empty one.
 */
export async function keptSubmission(trialDir: string, attempt: number, recorded: Recorded): Promise<Files> {
  const kept = join(trialDir, submissionFolder(attempt));
  const entries = (await statIfPresent(kept)) ? listTree(kept) : undefined;
  const files = new Map<string, Uint8Array>();
  for (const { path, type } of entries ?? [])
    if (type === "file") files.set(recorded ? unescapeForGit(path) : path, await readFile(join(kept, path)));
  if (!recorded || recorded.digest === digestFiles(files)) return files;
  if (!entries) throw new BranchmarkError(`${kept} is missing.`);
  if (files.size === recorded.files) throw new BranchmarkError(`${kept} has changed since it was handed in.`);
  throw new BranchmarkError(
    `${kept} has ${plural(files.size, "file")}, and had ${recorded.files} when it was handed in.`,
  );
}
