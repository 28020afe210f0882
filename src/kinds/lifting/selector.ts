import type { CountTable } from "../../execution/coverage/count-table.js";
import { KiB } from "../../support/units.js";
import type { Piece } from "./pieces.js";
import type { Counts } from "./probe-runner.js";

export type Lifted = Pick<Piece, "file" | "text">;

/** Inputs that take one branch differ in their values and in what they did before, so several are kept. */
const INPUTS_FOR_A_COUNT = 6;
/** A larger input is slow to run and hard to mutate, so it is kept only for what no other covers. */
const LARGE_BYTES = 8 * KiB;

/** Keeps an input if it covers something that few of those before it do. */
export class InputSelector {
  /**
   * The kept inputs, by their text. `rank` is 0 for an input that was the first to cover something, 1 for the second,
   * and so on.
   */
  private readonly kept = new Map<string, Lifted & { rank: number }>();
  /** For each count of the program, how many of the kept inputs cover it, up to `INPUTS_FOR_A_COUNT`. */
  private readonly holders: Uint8Array;

  constructor(private readonly table: CountTable) {
    this.holders = new Uint8Array(table.size);
  }

  /** Keeps the input if it is worth keeping, and returns whether it covers anything new. */
  offer({ file, text }: Lifted, counts: Counts): boolean {
    if (this.kept.has(text)) return false;
    const { slots } = this.table.profile(counts);
    let rank = INPUTS_FOR_A_COUNT;
    for (const slot of slots) rank = Math.min(rank, this.holders[slot] ?? 0);
    const wanted = text.length > LARGE_BYTES ? 1 : INPUTS_FOR_A_COUNT;
    if (rank >= wanted) return false;
    for (const slot of slots) this.holders[slot] = Math.min(INPUTS_FOR_A_COUNT, (this.holders[slot] ?? 0) + 1);
    this.kept.set(text, { file, text, rank });
    return rank === 0;
  }

  /** All that were first to cover something, and the best of the others up to `count` in all. */
  best(count: number): Lifted[] {
    const ranked = [...this.kept.values()].sort((a, b) => a.rank - b.rank);
    return ranked.filter(({ rank }, index) => rank === 0 || index < count);
  }
}
