// A target's bundle as a suite stores it. Git drops empty folders, can drop the executable bit, and obeys a source's own
// .gitignore and .gitattributes. So those files get other names, and a record says how to put everything back.
import { chmodSync, copyFileSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { Cache } from "../support/cache.js";
import { BranchmarkError } from "../support/errors.js";
import { makeDir } from "../support/files.js";
import { escapeForGit, unescapeForGit } from "../support/git-proof.js";
import { digestOf } from "../support/hash.js";
import { StoredFormat } from "../support/stored.js";
import { digestTree, listTree, type TreeEntry } from "../support/tree.js";
import { InnerPath } from "../support/validation.js";

const LAYOUT_FILE = "layout.json";

/** What git would lose of a bundle. The paths are the bundle's own, and not the stored ones. */
const Layout = z.object({
  renamed: z.array(InnerPath),
  emptyFolders: z.array(InnerPath),
  executables: z.array(InnerPath),
});
type Layout = z.infer<typeof Layout>;
const layoutFormat = new StoredFormat("target-layout", 1, Layout);

const listBundle = (dir: string): TreeEntry[] => listTree(dir, ({ path }) => path !== LAYOUT_FILE);

function layoutOf(entries: TreeEntry[]): Layout {
  const parents = new Set(entries.map(({ path }) => dirname(path)));
  const pathsOf = (keep: (entry: TreeEntry) => boolean): string[] => entries.filter(keep).map(({ path }) => path);
  return {
    renamed: pathsOf(({ path }) => escapeForGit(path) !== path),
    emptyFolders: pathsOf(({ path, type }) => type === "dir" && !parents.has(path)),
    executables: pathsOf(({ executable }) => executable),
  };
}

async function copyRenamed(
  from: string,
  to: string,
  entries: TreeEntry[],
  rename: (path: string) => string,
): Promise<void> {
  for (const { path, type, executable } of entries) {
    const source = join(from, path);
    const copy = join(to, rename(path));
    if (type === "dir") await makeDir(copy);
    if (type === "link") symlinkSync(readlinkSync(source), copy);
    if (type !== "file") continue;
    copyFileSync(source, copy);
    chmodSync(copy, executable ? 0o755 : 0o644);
  }
}

export async function storeBundle(bundle: string, to: string): Promise<void> {
  const entries = listBundle(bundle);
  await copyRenamed(bundle, to, entries, escapeForGit);
  const layout = layoutOf(entries);
  const isNeeded = Object.values(layout).some((paths) => paths.length > 0);
  if (isNeeded) await layoutFormat.write(join(to, LAYOUT_FILE), layout);
}

/** A suite may be someone else's. This finds a path at which restoring it could write through one of its links. */
function findMisplaced(entries: TreeEntry[], layout: Layout): string | undefined {
  // A name that `storeBundle` would not have written could collide with another when it is restored.
  const unescaped = entries.find(({ path }) => escapeForGit(unescapeForGit(path)) !== path);
  if (unescaped) return unescaped.path;
  const notFolders = new Set(entries.filter(({ type }) => type !== "dir").map(({ path }) => unescapeForGit(path)));
  const isBlocked = (path: string): boolean => path !== "." && (notFolders.has(path) || isBlocked(dirname(path)));
  const normalised = (path: string): string => join(path, ".").replace(/\/$/, "");
  return layout.emptyFolders.find((path) => isBlocked(normalised(path)));
}

/** The folder that has the bundle as it was made: `stored` itself, or a copy in the cache. */
export async function restoreBundle(cache: Cache, stored: string): Promise<string> {
  const layout = await layoutFormat.readIfPresent(join(stored, LAYOUT_FILE));
  if (!layout) return stored;
  const entries = listBundle(stored);
  if (layout.renamed.length === 0 && digestOf(layoutOf(entries)) === digestOf(layout)) return stored;

  const misplaced = findMisplaced(entries, layout);
  if (misplaced !== undefined)
    throw new BranchmarkError(`${stored} is damaged: ${misplaced} does not agree with its ${LAYOUT_FILE}.`);

  return cache.entry("stored-bundles", digestOf([digestTree(stored, entries), layout]), async (dir) => {
    const executables = new Set(layout.executables.map(escapeForGit));
    const withModes = entries.map((entry) => ({ ...entry, executable: executables.has(entry.path) }));
    await copyRenamed(stored, dir, withModes, unescapeForGit);
    for (const folder of layout.emptyFolders) await makeDir(join(dir, folder));
  });
}
