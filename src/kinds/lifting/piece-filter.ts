import type { Piece } from "./pieces.js";
import { firstWord } from "./statements.js";

/**
 * Tries the pieces of each group until they have failed `atFirst` times, and `forEachSuccess` times more after a
 * success.
 */
class FailureBudget {
  private readonly tallies = new Map<string, { asked: number; failuresLeft: number }>();

  constructor(private readonly failures: { atFirst: number; forEachSuccess: number }) {}

  /** A group that has failed too often is still tried when it is asked for the 4th, 16th, 36th time and so on. */
  allows(group: string): boolean {
    const tally = this.tallyOf(group);
    if (tally.failuresLeft > 0) return true;
    tally.asked++;
    return Number.isInteger(Math.sqrt(tally.asked / 4));
  }

  record(group: string, hasSucceeded: boolean): void {
    const tally = this.tallyOf(group);
    if (hasSucceeded) tally.failuresLeft += this.failures.forEachSuccess;
    else tally.failuresLeft = Math.max(0, tally.failuresLeft - 1);
  }

  private tallyOf(group: string): { asked: number; failuresLeft: number } {
    const tally = this.tallies.get(group) ?? { asked: 0, failuresLeft: this.failures.atFirst };
    this.tallies.set(group, tally);
    return tally;
  }
}

/** A shorter text may pass by chance, as a number does in most languages. */
const SHORTEST_TELLING = 16;

/** Learns which pieces are of use, by their category and by their first word, so that few runs go to the others. */
export class PieceFilter {
  private readonly byCategory = new FailureBudget({ atFirst: 40, forEachSuccess: 15 });
  private readonly byWord = new FailureBudget({ atFirst: 2, forEachSuccess: 10 });

  isWorthTrying(piece: Piece): boolean {
    return this.byWord.allows(wordGroupOf(piece)) && this.byCategory.allows(piece.category);
  }

  record(piece: Piece, hasSucceeded: boolean): void {
    this.byWord.record(wordGroupOf(piece), hasSucceeded);
    if (!hasSucceeded || piece.text.length >= SHORTEST_TELLING) this.byCategory.record(piece.category, hasSucceeded);
  }
}

const wordGroupOf = ({ category, text }: Piece): string => `${category} ${firstWord(text)}`;
