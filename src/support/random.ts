import { sha256 } from "./hash.js";

/** Choices that depend on nothing but the seed and the order in which they are made. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: string | number) {}

  /** A whole number from 0 to `bound` - 1. */
  below(bound: number): number {
    const digest = sha256(`${this.seed}:${this.draws}`);
    this.draws++;
    const first48Bits = Number.parseInt(digest.slice(0, 12), 16);
    return first48Bits % bound;
  }

  pick<T>(items: readonly [T, ...T[]]): T;
  pick<T>(items: readonly T[]): T | undefined;
  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  shuffle<T>(items: readonly T[]): T[] {
    const left = [...items];
    const drawn: T[] = [];
    while (left.length > 0) drawn.push(...left.splice(this.below(left.length), 1));
    return drawn;
  }
}

/** A seeded shuffle in which the order of two items does not depend on which others are present. */
export function shuffled<T>(items: readonly T[], seed: number, key: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: sha256(`${seed}:${key(item)}`) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ item }) => item);
}
