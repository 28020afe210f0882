// Stores what agents hand in, in the folders of their trials, and reads it back.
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

/** Stores an attempt's files, and returns the count and the digest that its record must hold. */
export async function storeSubmission(trialDir: string, attempt: number, files: Files): Promise<NonNullable<Recorded>> {
  const folder = await makeDir(join(trialDir, submissionFolder(attempt)));
  for (const [name, bytes] of files) await writeAtomic(join(folder, escapeForGit(name)), bytes);
  return { files: files.size, digest: digestFiles(files) };
}

/**
 * Reads an attempt's files, and refuses them if they are not the `recorded` ones. A trial of version 1 recorded none, so
 * its files are given as they are. A missing folder holds no files, since git keeps no empty one.
 */
export async function readStoredSubmission(trialDir: string, attempt: number, recorded: Recorded): Promise<Files> {
  const folder = join(trialDir, submissionFolder(attempt));
  const entries = (await statIfPresent(folder)) ? listTree(folder) : undefined;
  const files = new Map<string, Uint8Array>();
  for (const { path, type } of entries ?? []) {
    if (type !== "file") continue;
    // Version 1 stored each name as it was.
    const name = recorded ? unescapeForGit(path) : path;
    files.set(name, await readFile(join(folder, path)));
  }
  if (!recorded || recorded.digest === digestFiles(files)) return files;
  if (!entries) throw new BranchmarkError(`${folder} is missing.`);
  if (files.size === recorded.files) throw new BranchmarkError(`${folder} has changed since it was handed in.`);
  throw new BranchmarkError(
    `${folder} has ${plural(files.size, "file")}, and had ${recorded.files} when it was handed in.`,
  );
}
