import { createHash } from "node:crypto";
import {
  chmodSync,
  closeSync,
  copyFileSync,
  fstatSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { openEntry, openPath, pathOf } from "./descriptors.js";
import { BranchmarkError } from "./errors.js";
import { makeDir } from "./files.js";
import { formatSize, GiB } from "./units.js";

export const TREE_LIMITS = { entries: 500_000, bytes: 8 * GiB, fileBytes: GiB, depth: 64 };

export interface TreeEntry {
  /** Relative to the tree's root. */
  path: string;
  type: "file" | "dir" | "link";
  size: number;
  executable: boolean;
}

const OWNER_MAY_RUN = 0o100;

function typeOf(stats: Stats): TreeEntry["type"] | undefined {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "dir";
  if (stats.isSymbolicLink()) return "link";
  return undefined;
}

/**
 * Lists a folder in a fixed order, without following links, even one that takes a folder's place meanwhile. Sockets,
 * pipes and devices are left out.
 */
export function listTree(root: string, keep: (entry: TreeEntry) => boolean = () => true): TreeEntry[] {
  const entries: TreeEntry[] = [];
  let bytes = 0;
  const refuse = (problem: string): never => {
    throw new BranchmarkError(`${root} is past a limit: it ${problem}.`);
  };
  const add = (entry: TreeEntry): void => {
    bytes += entry.size;
    entries.push(entry);
    if (entry.size > TREE_LIMITS.fileBytes)
      refuse(`holds ${entry.path}, of more than ${formatSize(TREE_LIMITS.fileBytes)}`);
    if (bytes > TREE_LIMITS.bytes) refuse(`holds more than ${formatSize(TREE_LIMITS.bytes)}`);
    if (entries.length > TREE_LIMITS.entries) refuse(`holds more than ${TREE_LIMITS.entries} files`);
  };
  // Lists a folder and closes its descriptor. An inner folder that is gone, or has become something else, is skipped.
  const enter = (folder: number | undefined, dir: string, depth: number): void => {
    if (folder === undefined) return;
    try {
      if (depth === 1 || fstatSync(folder).isDirectory()) visit(folder, dir, depth);
    } catch (error) {
      // A descriptor's number tells a user nothing.
      if (error instanceof Error) error.message = error.message.replace(/\/proc\/self\/fd\/\d+/, () => join(root, dir));
      throw error;
    } finally {
      closeSync(folder);
    }
  };
  const visit = (folder: number, dir: string, depth: number): void => {
    if (depth > TREE_LIMITS.depth) refuse(`nests folders more than ${TREE_LIMITS.depth} deep`);
    for (const name of readdirSync(pathOf(folder)).sort()) {
      const path = join(dir, name);
      const stats = lstatSync(`${pathOf(folder)}/${name}`, { throwIfNoEntry: false });
      // The file has just been removed, or its name is not UTF-8 and so cannot be spelt in a string.
      if (!stats) continue;
      const type = typeOf(stats);
      if (!type) continue;
      const executable = type === "file" && (stats.mode & OWNER_MAY_RUN) !== 0;
      const entry: TreeEntry = { path, type, size: stats.size, executable };
      if (!keep(entry)) continue;
      add(entry);
      if (type === "dir") enter(openEntry(folder, name), path, depth + 1);
    }
  };
  enter(openPath(root), "", 1);
  return entries;
}

/** Copies entries with plain permissions. Links stay links, so nothing outside `from` is ever read. */
export async function copyTree(
  from: string,
  to: string,
  entries: TreeEntry[] = listTree(from),
  /** Other contents for some of the files. Each is written in its turn, so its time does not mark it. */
  replaced?: ReadonlyMap<string, Uint8Array>,
): Promise<void> {
  const dirs = new Set(entries.map((entry) => (entry.type === "dir" ? entry.path : dirname(entry.path))));
  for (const dir of [".", ...dirs]) await makeDir(join(to, dir));
  for (const { path, type, executable } of entries) {
    if (type === "link") symlinkSync(readlinkSync(join(from, path)), join(to, path));
    if (type !== "file") continue;
    const bytes = replaced?.get(path);
    if (bytes) writeFileSync(join(to, path), bytes);
    else copyFileSync(join(from, path), join(to, path));
    chmodSync(join(to, path), executable ? 0o755 : 0o644);
  }
}

/** A fresh copy beside a folder, in which no time, link count or inode shows how each file came to be there. */
export async function evenCopy(dir: string): Promise<string> {
  const copy = `${dir}-copy`;
  await copyTree(dir, copy);
  return copy;
}

/** Mirrors a folder of the cache with hard links, so the files of `to` must never be written or change owner. */
export function linkTree(from: string, to: string, keep: (path: string) => boolean = () => true): void {
  const visit = (dir: string): void => {
    mkdirSync(join(to, dir), { recursive: true });
    chmodSync(join(to, dir), 0o755);
    for (const entry of readdirSync(join(from, dir), { withFileTypes: true })) {
      const path = dir === "" ? entry.name : `${dir}/${entry.name}`;
      if (!keep(path)) continue;
      if (entry.isDirectory()) visit(path);
      else linkSync(`${from}/${path}`, `${to}/${path}`);
    }
  };
  visit("");
}

/** A digest of names and contents alone, since git and zip do not keep empty folders, times or modes. */
export function digestTree(root: string, entries: TreeEntry[] = listTree(root)): string {
  const hash = createHash("sha256");
  for (const { path, type } of entries) {
    if (type === "dir") continue;
    const content = type === "link" ? readlinkSync(join(root, path), "buffer") : readFileSync(join(root, path));
    hash.update(`${type}\0${path}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex");
}
