import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  type Stats,
  unlinkSync,
} from "node:fs";
import type { Quota, SandboxProcess } from "../core/sandbox.js";
import { O_PATH, openPath, pathOf } from "../support/descriptors.js";
import { type Room, roomAt } from "../support/disk.js";
import { systemCode } from "../support/errors.js";
import { BLOCK_BYTES, MiB } from "../support/units.js";

/** Folders that nest deeper cannot be measured, and count as past the limit. */
const MAX_DEPTH = 256;
/** Others' deletions can hide growth from the disk's own figures, so the folders are measured this often in any case. */
const MEASURE_EVERY_MS = 2000;
/** Large folders are measured less often, so that it takes no more than this share of the time. */
const MOST_TIME_SHARE = 0.02;

/** Larger than any input or test that can be handed in. */
const LARGE_FILE_BYTES = 64 * MiB;

const nothing = (): Room => ({ bytes: 0, files: 0 });

/** A limit on what commands add to their writable folders, all together. It is measured, so it can be passed for a moment. */
export class DiskQuota implements Quota {
  private readonly controller = new AbortController();
  readonly reached: AbortSignal = this.controller.signal;
  private readonly folders = new Set<string>();
  /** What the folders held before a command could write in them. */
  private readonly initial = nothing();
  /** What commands had added at the last measurement. */
  used = nothing();
  /** How far the disk's free space has fallen since that measurement, through anybody's writes. */
  private taken = nothing();
  private lastRoom: Room | undefined;
  private dueAt = 0;

  constructor(readonly limit: Room) {}

  include(folders: string[]): void {
    for (const folder of folders.filter((one) => !this.folders.has(one))) {
      const { bytes, files } = measure([folder], [], Number.POSITIVE_INFINITY);
      this.initial.bytes += bytes;
      this.initial.files += files;
      this.folders.add(folder);
      this.lastRoom ??= roomAt(folder);
      this.dueAt = performance.now() + MEASURE_EVERY_MS;
    }
  }

  /** Measuring is slow, so it waits until it is due, or until the disk's own figures say that the limit may be passed. */
  check(child: SandboxProcess, measureNow: boolean): void {
    const [folder] = this.folders;
    if (folder === undefined || this.reached.aborted) return;
    const room = roomAt(folder);
    const before = this.lastRoom ?? room;
    this.lastRoom = room;
    this.taken.bytes += Math.max(0, before.bytes - room.bytes);
    this.taken.files += Math.max(0, before.files - room.files);
    const started = performance.now();
    const shouldMeasure = measureNow || started >= this.dueAt || this.wouldExceed(this.taken);
    if (!shouldMeasure) return;

    const all = measure([...this.folders], child.unlinkedFiles?.() ?? [], this.initial.files + this.limit.files);
    this.used = { bytes: all.bytes - this.initial.bytes, files: all.files - this.initial.files };
    this.taken = nothing();
    const elapsed = performance.now() - started;
    this.dueAt = started + Math.max(MEASURE_EVERY_MS, elapsed / MOST_TIME_SHARE);
    if (this.wouldExceed(nothing())) this.controller.abort();
  }

  /** Removes the files that are too large to be handed in. */
  makeRoom(): void {
    const removeIfLarge = (path: Buffer, stats: Stats): void => {
      if (stats.isFile() && stats.blocks * BLOCK_BYTES > LARGE_FILE_BYTES) unlessChanged(() => unlinkSync(path));
    };
    measure([...this.folders], [], this.initial.files + this.limit.files, removeIfLarge);
  }

  private wouldExceed(more: Room): boolean {
    return this.used.bytes + more.bytes > this.limit.bytes || this.used.files + more.files > this.limit.files;
  }
}

/** Counts the blocks in use, as `du` does. It follows no link, and stops early past `mostFiles`. */
function measure(
  folders: string[],
  unlinked: Stats[],
  mostFiles: number,
  onEntry?: (path: Buffer, stats: Stats) => void,
): Room {
  const total = nothing();
  const counted = new Set<number>();
  const devices = new Set<number>();
  const count = ({ ino, blocks }: Stats): void => {
    total.files++;
    if (!counted.has(ino)) total.bytes += blocks * BLOCK_BYTES;
    counted.add(ino);
  };
  const visit = (folder: number, depth: number): void => {
    try {
      const stats = fstatSync(folder);
      devices.add(stats.dev);
      if (depth > MAX_DEPTH) total.files = Number.POSITIVE_INFINITY;
      withAccess(folder, stats, () => {
        // Names are bytes, since one that is not UTF-8 takes room too.
        for (const name of readdirSync(pathOf(folder), "buffer")) {
          if (total.files > mostFiles) return;
          const path = Buffer.concat([Buffer.from(`${pathOf(folder)}/`), name]);
          const entry = unlessChanged(() => lstatSync(path));
          if (!entry) continue;
          count(entry);
          onEntry?.(path, entry);
          if (entry.isDirectory()) unlessChanged(() => visit(openSync(path, HOLD_FOLDER), depth + 1));
        }
      });
    } finally {
      closeSync(folder);
    }
  };
  for (const folder of folders) unlessChanged(() => visit(openPath(folder), 1));
  for (const stats of unlinked) if (devices.has(stats.dev)) count(stats);
  return total;
}

const HOLD_FOLDER = O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW;
const READ_AND_ENTER = 0o500;

/** A command can take away its owner's right to read a folder. The owner is this process's user, who can give it back. */
function withAccess(folder: number, { mode }: Stats, read: () => void): void {
  const isLocked = (mode & READ_AND_ENTER) !== READ_AND_ENTER;
  if (isLocked) chmodSync(pathOf(folder), mode | READ_AND_ENTER);
  try {
    read();
  } finally {
    if (isLocked) chmodSync(pathOf(folder), mode);
  }
}

/** The command keeps running while it is measured, so a file may be gone or replaced. The result is then undefined. */
function unlessChanged<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP", "EACCES"].includes(systemCode(error) ?? "")) return undefined;
    throw error;
  }
}
