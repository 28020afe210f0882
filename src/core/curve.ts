// An attempt's score against what it had spent.
import { z } from "zod";
import { type Files, Grade } from "./task.js";

export const Score = z.object(Grade.pick({ passed: true, reward: true, normalized: true }).shape);
export type Score = z.infer<typeof Score>;

export const scoreOf = ({ passed, reward, normalized }: Grade): Score => ({ passed, reward, normalized });

/** What some model calls cost together. */
export const Spent = z.object({
  /** Input and output, cached ones included. */
  tokens: z.number().min(0),
  /** Null where a price is unknown. */
  dollars: z.number().min(0).nullable(),
  turns: z.int().min(0),
});
export type Spent = z.infer<typeof Spent>;

/**
 * The grade of what was in place once this much was spent, or null where that is not known. It holds until the next
 * step.
 */
export const Step = Spent.extend({ score: Score.nullable() });
export type Step = z.infer<typeof Step>;

/** What an attempt would have handed in at some earlier moments, oldest first. */
export interface Snapshots {
  count: number;
  /** The SHA-256 of each file of one snapshot, by its path. */
  hashesAt(index: number): ReadonlyMap<string, string>;
  read(sha256: string): Promise<Uint8Array>;
}

/** What an attempt handed in at its end. */
export interface HandedIn {
  files: Files;
  grade: Grade;
}

/** How a kind's snapshots are graded. */
export interface SnapshotGrading<Loaded> {
  /** The most snapshots of one attempt that are graded. The score is not known at the others. */
  most: number;
  /** A kind supplies this if it has a cheaper way than grading each. It must give the scores that `grade` would. */
  scoreAll?(loaded: Loaded, snapshots: Snapshots, last: HandedIn, signal: AbortSignal): Promise<Score[]>;
}
