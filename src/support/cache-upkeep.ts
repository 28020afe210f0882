// What `branchmark cache` does. All of it is safe beside running commands.
import { existsSync, renameSync } from "node:fs";
import { utimes } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { lockOf, partialOf } from "./cache-entry.js";
import { entriesInUse, sweepScratch } from "./cache-scratch.js";
import { isIntact, listEntry, makeSeal, readSeal, sealOf } from "./cache-seal.js";
import { groupBy, sum } from "./collections.js";
import { choose, throwIfCancelled, UsageError } from "./errors.js";
import { listIfPresent, removeTree, statIfPresent, unlessMissing } from "./files.js";
import { tryLock } from "./lock.js";
import { BLOCK_BYTES } from "./units.js";
import { LongDuration, validate } from "./validation.js";

const LOGS = "logs";
const SCRATCH = "scratch";

const CacheRequest = z.strictObject({
  /** `verify` reads every file, and has the damaged entries made again at their next use. */
  action: z.enum(["show", "prune", "verify"]).default("show"),
  /** The areas to prune or verify. An empty list means all. */
  areas: z.array(z.string()).default([]),
  /** Leaves alone what was used within this time, such as `30d`. */
  unusedFor: LongDuration.optional(),
  dryRun: z.boolean().default(false),
});
export type CacheRequest = z.input<typeof CacheRequest>;

export interface CacheReport {
  dir: string;
  /** What the cache holds afterwards. */
  bytes: number;
  areas: { name: string; entries: number; inUse: number; bytes: number }[];
  /** With `dryRun`, the entries that would be pruned. */
  pruned: { entry: string; bytes: number }[];
  damaged: string[];
}

interface ListedEntry {
  area: string;
  /** The entry's path from the cache's root. */
  name: string;
  bytes: number;
  usedAt: number;
}

export async function maintainCache(dir: string, request: CacheRequest, signal: AbortSignal): Promise<CacheReport> {
  const { action, areas, unusedFor, dryRun } = validate(CacheRequest, request, (problem) => new UsageError(problem));
  if (existsSync(lockOf(dir, SCRATCH)) && !dryRun) await sweepScratch(dir, signal);
  const all = await findEntries(dir, signal);
  const areaNames = [...new Set(all.map(({ area }) => area))].map((name) => ({ name }));
  for (const name of areas) choose("area of the cache", name, areaNames);
  const isInChosenArea = ({ area }: ListedEntry): boolean =>
    area !== SCRATCH && (areas.length === 0 || areas.includes(area));
  const isOldEnough = ({ usedAt }: ListedEntry): boolean =>
    unusedFor === undefined || Date.now() - usedAt >= unusedFor * 1000;
  const chosen = all.filter(isInChosenArea).filter(isOldEnough);

  const pruned = new Set<ListedEntry>();
  const damaged: string[] = [];
  for (const entry of chosen) {
    throwIfCancelled(signal);
    if (action === "prune") {
      const wasPruned = await prune(dir, entry, dryRun);
      if (wasPruned) pruned.add(entry);
    } else if (action === "verify") {
      const isSound = await verify(dir, entry.name, dryRun);
      if (!isSound) damaged.push(entry.name);
    }
  }
  const left = all.filter((entry) => dryRun || !pruned.has(entry));
  const inUse = await entriesInUse(dir);
  return {
    dir,
    bytes: sum(left.map(({ bytes }) => bytes)),
    areas: [...groupBy(left, ({ area }) => area)].map(([name, entries]) => ({
      name,
      entries: entries.length,
      inUse: entries.filter((entry) => name === SCRATCH || inUse.has(entry.name)).length,
      bytes: sum(entries.map(({ bytes }) => bytes)),
    })),
    pruned: [...pruned].map(({ name, bytes }) => ({ entry: name, bytes })),
    damaged,
  };
}

/** The cache's folder may hold a user's own files. An entry is ours if it has its lock or its seal. */
function isOurs(dir: string, area: string, key: string): boolean {
  if (area === LOGS || area === SCRATCH) return existsSync(lockOf(dir, SCRATCH)) && OWN_NAME[area].test(key);
  const name = join(area, key);
  return existsSync(lockOf(dir, name)) || existsSync(join(dir, sealOf(name)));
}

/** Logs and scratch folders have no lock or seal of their own, so they are known by their names. */
const OWN_NAME = { [LOGS]: /-[0-9a-f]{16,24}\.log$/, [SCRATCH]: /^[0-9a-f-]{36}$/ };

async function findEntries(dir: string, signal: AbortSignal): Promise<ListedEntry[]> {
  const found: ListedEntry[] = [];
  const counted = new Set<number>();
  for (const area of await listIfPresent(dir)) {
    // A process that is killed while it fills an entry leaves a partial folder.
    const keys = (await listIfPresent(join(dir, area))).map((key) => key.replace(/^\.(.+)\.partial$/, "$1"));
    for (const key of new Set(keys.filter((key) => isOurs(dir, area, key)))) {
      throwIfCancelled(signal);
      const name = join(area, key);
      const path = join(dir, name);
      const usedAt = await lastUse(dir, name);
      const bytes = sizeOf(path, counted) + sizeOf(partialOf(path), counted);
      found.push({ area, name, usedAt, bytes });
    }
  }
  return found;
}

/** A use touches the entry's seal, or its lock if it has no seal. A log has only its own time. */
async function lastUse(dir: string, name: string): Promise<number> {
  for (const path of [join(dir, sealOf(name)), lockOf(dir, name), join(dir, name)]) {
    const stats = await statIfPresent(path);
    if (stats) return stats.mtimeMs;
  }
  return 0;
}

/** Entries share files through hard links. Each file counts for the first entry that has it. */
function sizeOf(path: string, counted: Set<number>): number {
  let bytes = 0;
  for (const { stats } of listEntry(path) ?? []) {
    if (counted.has(stats.ino)) continue;
    if (stats.isFile() && stats.nlink > 1) counted.add(stats.ino);
    bytes += stats.blocks * BLOCK_BYTES;
  }
  return bytes;
}

/** Returns `busy` without waiting if a process is making the entry. */
async function withEntry<T>(dir: string, name: string, busy: T, work: () => Promise<T>): Promise<T> {
  const release = await tryLock(lockOf(dir, name));
  return release ? work().finally(release) : busy;
}

/**
 * Removes an entry unless it is in use, and says whether it did. A process records its use of an entry and then reads
 * the seal. So once the seal has been moved away, any other process has either recorded its use already, or will wait
 * for the entry's lock and then make the entry again.
 */
async function prune(dir: string, { area, name }: ListedEntry, dryRun: boolean): Promise<boolean> {
  const isInUse = async (): Promise<boolean> => (await entriesInUse(dir)).has(name);
  const path = join(dir, name);
  if (await isInUse()) return false;
  if (dryRun) return true;
  if (area === LOGS) {
    await removeTree(path);
    return true;
  }
  return withEntry(dir, name, false, async () => {
    const seal = join(dir, sealOf(name));
    const hidden = partialOf(seal);
    const isSealed = existsSync(seal);
    if (isSealed) renameSync(seal, hidden);
    if (await isInUse()) {
      if (isSealed) renameSync(hidden, seal);
      return false;
    }
    for (const each of [hidden, path, partialOf(path)]) await removeTree(each);
    return true;
  });
}

/** Returns false for a damaged entry. It removes that entry's seal, so that the next use makes it again. */
function verify(dir: string, name: string, dryRun: boolean): Promise<boolean> {
  return withEntry(dir, name, true, async () => {
    const path = join(dir, name);
    const seal = join(dir, sealOf(name));
    const original = await readSeal(seal);
    if (!original) return true;
    const listing = listEntry(path);
    const current = listing && makeSeal(path, listing);
    if (current && isIntact(current, original)) return true;
    if (dryRun) return false;
    await removeTree(seal);
    // The processes that have it open notice the new time.
    await unlessMissing(utimes(path, new Date(), new Date()));
    return false;
  });
}
