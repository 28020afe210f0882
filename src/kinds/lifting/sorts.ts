import type { Piece } from "./pieces.js";
import { firstWord } from "./statements.js";

/** Tries the pieces of each group until they have failed `atFirst` times, and `forEachSuccess` times more after a success. */
class Patience {
  private readonly tallies = new Map<string, { asked: number; failuresLeft: number }>();

  constructor(
    private readonly atFirst: number,
    private readonly forEachSuccess: number,
  ) {}

  /** A group that has failed too often is still tried now and then, and ever more seldom. */
  allows(group: string): boolean {
    const tally = this.tallyOf(group);
    if (tally.failuresLeft > 0) return true;
    tally.asked++;
    return Number.isInteger(Math.sqrt(tally.asked / 4));
  }

  record(group: string, hasSucceeded: boolean): void {
    const tally = this.tallyOf(group);
    if (hasSucceeded) tally.failuresLeft += this.forEachSuccess;
    else tally.failuresLeft = Math.max(0, tally.failuresLeft - 1);
  }

  private tallyOf(group: string): { asked: number; failuresLeft: number } {
    const tally = this.tallies.get(group) ?? { asked: 0, failuresLeft: this.atFirst };
    this.tallies.set(group, tally);
    return tally;
  }
}

/** A shorter text may pass by chance, as a number does in most languages. */
const SHORTEST_TELLING = 16;

/** Learns which pieces are of use, by their sort and by their first word, so that few runs go to the others. */
export class Sorts {
  private readonly bySort = new Patience(40, 15);
  private readonly byWord = new Patience(2, 10);

  isWorthTrying(piece: Piece): boolean {
    return this.byWord.allows(wordGroupOf(piece)) && this.bySort.allows(piece.sort);
  }

  record(piece: Piece, hasSucceeded: boolean): void {
    this.byWord.record(wordGroupOf(piece), hasSucceeded);
    if (!hasSucceeded || piece.text.length >= SHORTEST_TELLING) this.bySort.record(piece.sort, hasSucceeded);
  }
}

const wordGroupOf = ({ sort, text }: Piece): string => `${sort} ${firstWord(text)}`;
