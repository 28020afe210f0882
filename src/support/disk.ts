import { randomUUID } from "node:crypto";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isLackOfRoom } from "./errors.js";
import { formatSize, KiB, MiB } from "./units.js";

/** With less than this, a program's own writes may be failing. */
const LEAST_FREE_BYTES = 16 * MiB;
export const FREE_SOME_SPACE = "Free some space, and run the same command again.";

/** An amount of disk space. */
export interface Room {
  bytes: number;
  files: number;
}

/** The free space on the disk that holds `dir`. */
export function roomAt(dir: string): Room {
  const { bavail, bsize, blocks, files, ffree } = statfsSync(dir);
  // Some network file systems report no size, and others no count of files.
  return {
    bytes: blocks > 0 ? bavail * bsize : Number.MAX_SAFE_INTEGER,
    files: files > 0 ? ffree : Number.MAX_SAFE_INTEGER,
  };
}

export const isFull = ({ bytes, files }: Room): boolean => bytes < LEAST_FREE_BYTES || files === 0;

export const describeFull = (dir: string): string =>
  `The disk that holds ${dir} is full: Branchmark needs ${formatSize(LEAST_FREE_BYTES)} free, and room for its files. ${FREE_SOME_SPACE}`;

/** A user's quota can run out on a disk that has room, and only a write shows that. It is tried beside `dir`. */
export function refusesWrites(dir: string): boolean {
  const probe = join(dirname(dir), `.${randomUUID()}.tmp`);
  try {
    writeFileSync(probe, Buffer.alloc(4 * KiB), { flag: "wx" });
    return false;
  } catch (error) {
    return isLackOfRoom(error);
  } finally {
    rmSync(probe, { force: true });
  }
}
