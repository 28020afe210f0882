import { closeSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Context } from "../core/context.js";
import { openInside } from "../support/descriptors.js";
import { BranchmarkError, FatalError, throwIfCancelled, UsageError } from "../support/errors.js";
import { isInside, readInside, statIfPresent } from "../support/files.js";
import { listTree, type TreeEntry } from "../support/tree.js";
import { SharedFiles } from "../targets/shared-files.js";
import type { Skipped } from "./contract.js";

/** As deep as a published repository keeps its tasks, with a level to spare. */
const SEARCH_DEPTH = 4;

/** The folders that hold a file of this `name`: `path` itself, the one that it lies in, or those below it. */
export async function foldersWith(name: string, path: string): Promise<string[]> {
  const stats = await statIfPresent(path);
  if (!stats) throw new BranchmarkError(`${path} does not exist.`);
  if (!stats.isDirectory()) {
    if (basename(path) !== name) throw new BranchmarkError(`${path} is neither a folder nor a ${name}.`);
    return [dirname(path)];
  }
  const search = (dir: string, depth: number): string[] => {
    if (lstatSync(join(dir, name), { throwIfNoEntry: false })) return [dir];
    const below = depth === 0 ? [] : readdirSync(dir, { withFileTypes: true });
    const names = below.flatMap((entry) => (entry.isDirectory() && !entry.name.startsWith(".") ? [entry.name] : []));
    return names.sort().flatMap((inner) => search(join(dir, inner), depth - 1));
  };
  const found = search(path, SEARCH_DEPTH);
  if (found.length === 0) throw new BranchmarkError(`${path} holds no ${name} within ${SEARCH_DEPTH} levels.`);
  return found;
}

export async function readRequired(dir: string, name: string, maxBytes: number): Promise<Buffer> {
  const bytes = await readInside(dir, name, maxBytes);
  if (!bytes) throw new BranchmarkError(`${join(dir, name)} is missing.`);
  return bytes;
}

/** Whether the link at `path` leads out of `root`, by itself or through other links, or would once `root` has moved. */
export function leadsOut(root: string, path: string): boolean {
  const link = readlinkSync(join(root, path));
  if (isAbsolute(link) || !isInside("/root", join("/root", dirname(path), link))) return true;
  const opened = openInside(root, path);
  if (typeof opened === "number") closeSync(opened);
  return opened === "outside";
}

/** Lists a folder that somebody else made, at `name` in `dir`. Undefined if there is none. */
export function listForeign(dir: string, name: string, keep?: (entry: TreeEntry) => boolean): TreeEntry[] | undefined {
  const root = join(dir, name);
  const stats = lstatSync(root, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) throw new BranchmarkError(`${root} is a link, and must be a folder.`);
  if (!stats?.isDirectory()) return undefined;
  const entries = listTree(root, keep);
  const stray = entries.find(({ path, type }) => type === "link" && leadsOut(root, path));
  if (stray) throw new BranchmarkError(`${join(root, stray.path)} is a link that leads out of its folder.`);
  return entries;
}

/**
 * Like `listForeign`, but leaves out keys and whatever git ignores there. `tests` are the folders where a tracked key
 * stays.
 */
export async function listShared(
  context: Context,
  dir: string,
  name: string,
  { keep = () => true, tests }: { keep?: (entry: TreeEntry) => boolean; tests?: string[] } = {},
): Promise<TreeEntry[] | undefined> {
  if (!listForeign(dir, name, () => false)) return undefined;
  await context.requirePackages(["git"]);
  const shared = await SharedFiles.of(join(dir, name), { manifestDir: dir, tests });
  const entries = listForeign(dir, name, (entry) => keep(entry) && shared.keeps(entry));
  shared.report(context, join(dir, name), "To keep a file that the task needs, add it to git.");
  return entries;
}

/** One item's failure leaves only that item out, with its reason in `skipped`. */
export async function unlessRefused<T>(
  context: Context,
  skipped: Skipped[],
  what: string,
  work: () => Promise<T>,
): Promise<T | undefined> {
  throwIfCancelled(context.signal);
  try {
    return await work();
  } catch (error) {
    throwIfCancelled(context.signal);
    if (!(error instanceof BranchmarkError) || error instanceof FatalError || error instanceof UsageError) throw error;
    skipped.push({ what, reason: error.message });
    return undefined;
  }
}

/** This leaves room in a `Name` for a suffix. */
const LONGEST_NAME = 60;

/** Makes a valid `Name` of any text. */
export function toName(text: string): string {
  const name = text.replace(/[^\w.+-]+/g, "-").replace(/^[^A-Za-z0-9]+/, "");
  return name.slice(0, LONGEST_NAME) || "unnamed";
}
