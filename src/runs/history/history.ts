// What an attempt had in place as it went, before any of it is graded.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { TaskKind } from "../../core/kind.js";
import { spreadSample } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { unlessMissing } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { Sha256 } from "../../support/validation.js";

const MAX_SNAPSHOTS = 20;

/** One content of one file. It is in the snapshots from the number `from` up to, and not including, `until`. */
export const FileVersion = z.object({ path: z.string(), sha256: Sha256, from: z.int(), until: z.int().nullable() });
export type FileVersion = z.infer<typeof FileVersion>;

/** The snapshot of what was in place once this much was spent. It is null where there is none. */
export interface Mark<S> {
  spent: S;
  snapshot: number | null;
}

/** The snapshots of one attempt. `S` says what was spent, which a run and the service measure differently. */
export interface History<S> {
  /** The marks, oldest first. */
  marks: Mark<S>[];
  /** What the whole attempt spent. */
  spent: S;
  files: FileVersion[];
  read(sha256: string): Promise<Uint8Array>;
}

export const isIn = ({ from, until }: FileVersion, snapshot: number): boolean =>
  from <= snapshot && (until === null || snapshot < until);

/** Returns the numbers of the snapshots that have a mark, each once. */
export function snapshotsOf<S>({ marks }: History<S>): number[] {
  const numbers = marks.map(({ snapshot }) => snapshot).filter((snapshot) => snapshot !== null);
  return [...new Set(numbers)];
}

/**
 * Leaves as many snapshots as the kind grades. Half are the latest, since those tell when a task was solved, and the
 * others are spread evenly.
 */
export function thinned<S>(history: History<S>, kind: TaskKind): History<S> {
  const all = snapshotsOf(history);
  const most = kind.snapshots?.most ?? MAX_SNAPSHOTS;
  if (all.length <= most) return history;
  const latest = Math.floor(most / 2);
  const kept = [...spreadSample(all.slice(0, -latest), most - latest), ...all.slice(-latest)];
  const isKept = new Set<number | null>(kept);
  return {
    ...history,
    marks: history.marks.map((mark) => (isKept.has(mark.snapshot) ? mark : { ...mark, snapshot: null })),
    files: history.files.filter((file) => kept.some((snapshot) => isIn(file, snapshot))),
  };
}

/** Reads from a folder in which each file is named by its SHA-256. */
export async function readByHash(dir: string, hash: string): Promise<Uint8Array> {
  const path = join(dir, hash);
  const bytes = await unlessMissing(readFile(path));
  if (!bytes) throw new BranchmarkError(`${path} is missing.`);
  if (sha256(bytes) !== hash) throw new BranchmarkError(`${path} has changed since it was stored.`);
  return bytes;
}
