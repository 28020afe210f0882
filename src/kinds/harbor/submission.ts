import { readFileSync, readlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import type { Files, Submission } from "../../core/task.js";
import { BranchmarkError, messageOf, systemCode } from "../../support/errors.js";
import {
  OWNERS_ERRORS,
  readInside,
  readLimited,
  statIfPresent,
  UnusableFile,
  writeReadable,
} from "../../support/files.js";
import { MAX_STORED_BYTES, StoredFormat } from "../../support/stored.js";
import { decodeText } from "../../support/text.js";
import { listTree, type TreeEntry } from "../../support/tree.js";
import { formatSize } from "../../support/units.js";
import { InnerPath, validate } from "../../support/validation.js";
import { MAX_BYTES_READ, refusalOf } from "../agent-files.js";
import { environmentOf } from "./environment.js";
import { type LoadedHarborTask, SEED_FILE } from "./task.js";

export const BRIEF_FILE = "TASK.md";
const MOST_FILES = 10_000;

/** A submission holds the new and changed files. This file adds what their contents cannot say: removals and modes. */
const CHANGES_FILE = ".branchmark-changes.json";
const Changes = z.object({ removed: z.array(InnerPath), executables: z.array(InnerPath) });
const changesFormat = new StoredFormat("harbor-changes", 1, Changes);

/** What differs between `dir` and `pristine`. Unless `dir` is `whole`, a file that it lacks was not removed. */
export async function collectChanges(pristine: string, dir: string, whole: boolean): Promise<Submission> {
  const given = new Map(listTree(pristine).map((entry) => [entry.path, entry]));
  const files = new Map<string, Uint8Array>();
  const executables: string[] = [];
  const problems: string[] = [];
  let bytesLeft = MAX_BYTES_READ;
  const take = async ({ path, type, size, executable }: TreeEntry): Promise<void> => {
    const before = given.get(path);
    const isLike = before?.type === type && before.size === size && before.executable === executable;
    if (isLike && type === "link" && readlinkSync(join(dir, path)) === readlinkSync(join(pristine, path))) return;
    const bytes = await readInside(dir, path, isLike ? Math.max(size, MAX_STORED_BYTES) : MAX_STORED_BYTES);
    if (!bytes) return;
    if (isLike && type === "file" && bytes.equals(readFileSync(join(pristine, path)))) return;
    if (files.size === MOST_FILES || bytes.length > bytesLeft)
      throw new UnusableFile(path, `is past the limit of ${MOST_FILES} files and ${formatSize(MAX_BYTES_READ)}`);
    bytesLeft -= bytes.length;
    files.set(path, bytes);
    if (executable) executables.push(path);
  };
  const isOurs = (path: string): boolean => path === CHANGES_FILE || (path === BRIEF_FILE && !given.has(path));
  let entries: TreeEntry[];
  try {
    entries = listTree(dir, ({ path }) => !isOurs(path));
  } catch (error) {
    if (!(error instanceof BranchmarkError) && !OWNERS_ERRORS.has(systemCode(error))) throw error;
    return { files, refused: messageOf(error).replaceAll(dir, "The workspace") };
  }
  // The nearest to the top come first, so that no heap of scratch files crowds out the answer.
  const depth = ({ path }: TreeEntry): number => path.split("/").length;
  const nonFolders = entries.filter(({ type }) => type !== "dir");
  for (const entry of nonFolders.sort((a, b) => depth(a) - depth(b))) {
    await take(entry).catch((error: unknown) => {
      if (!(error instanceof UnusableFile)) throw error;
      problems.push(`${entry.path} ${error.problem}`);
    });
  }
  const types = new Map(entries.map(({ path, type }) => [path, type]));
  // A file that has become a folder, or a folder that has become a file, must be removed first.
  const isGone = ({ path, type }: TreeEntry): boolean => {
    if (!types.has(path)) return whole;
    return (types.get(path) === "dir") !== (type === "dir");
  };
  const removed = [...given.values()].filter(isGone).map(({ path }) => path);
  if (removed.length + executables.length > 0)
    files.set(CHANGES_FILE, Buffer.from(changesFormat.stringify({ removed, executables })));
  return { files, refused: refusalOf(problems) };
}

/** Returns what a submission removes and makes executable. Throws for paths that no folder could hold. */
export function readChanges(files: Files): z.infer<typeof Changes> {
  for (const path of files.keys()) {
    validate(InnerPath, path, (problem) => new BranchmarkError(`${path}: ${problem}`));
    for (let above = dirname(path); above !== "."; above = dirname(above))
      if (files.has(above)) throw new BranchmarkError(`${above} is both a file and a folder.`);
  }
  const changes = files.get(CHANGES_FILE);
  return changes ? changesFormat.parse(decodeText(changes), CHANGES_FILE) : { removed: [], executables: [] };
}

/** Writes a submission's files into the new folder `dir`, and returns the paths that it removes. */
export async function unpackChanges(files: Files, dir: string): Promise<string[]> {
  const { removed, executables } = readChanges(files);
  const isExecutable = new Set(executables);
  for (const [path, bytes] of files)
    if (path !== CHANGES_FILE) await writeReadable(join(dir, path), bytes, isExecutable.has(path) ? 0o755 : 0o644);
  return removed;
}

/** A whole workspace, a folder with only the changed files, or one file. */
export async function readSubmission(path: string, loaded: LoadedHarborTask): Promise<Submission> {
  const stats = await statIfPresent(path);
  if (!stats) throw new BranchmarkError(`${path} does not exist.`);
  if (!stats.isDirectory()) {
    const name = loaded.task.instruction.includes(SEED_FILE) ? SEED_FILE : basename(path);
    return { files: new Map([[name, await readLimited(path, MAX_STORED_BYTES)]]) };
  }
  const whole = Boolean(await statIfPresent(join(path, BRIEF_FILE)));
  const { files, refused } = await collectChanges((await environmentOf(loaded)).pristine, path, whole);
  const stored = whole ? undefined : await readInside(path, CHANGES_FILE, MAX_STORED_BYTES);
  return { files: stored ? new Map([...files, [CHANGES_FILE, stored]]) : files, refused };
}
