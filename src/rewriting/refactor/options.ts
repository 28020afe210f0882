import type { Random } from "../../support/random.js";
import type { Dual } from "../contract.js";

/** One way to apply an operator. */
export interface Option {
  /** It is about 4 for what a maintainer would gladly do. Below 0, the rewrite is strained. */
  score: number;
  /** It is costly, and may still find that the rewrite cannot be done. */
  make(): Dual | undefined;
}

/** The score of an option that is never taken. */
export const HOPELESS = Number.NEGATIVE_INFINITY;

const MOST_CANDIDATES = 6;
const MOST_TRIES = 40;

/** The first few different duals that can be made, the highest score first. */
export function* inOrder(options: Option[]): Iterable<Dual> {
  const made = new Set<Dual>();
  const ranked = options.filter(({ score }) => score > HOPELESS).sort((a, b) => b.score - a.score);
  for (const { make } of ranked.slice(0, MOST_TRIES)) {
    const dual = make();
    if (dual === undefined || made.has(dual)) continue;
    made.add(dual);
    yield dual;
    if (made.size === MOST_CANDIDATES) return;
  }
}

/** The dual of the best option that can be made. */
export function best(options: Option[]): Dual | undefined {
  const [first] = inOrder(options);
  return first;
}

/** A seeded amount from 0 up to `most`. Added to a score, it lets one site be rewritten in many ways. */
export const chance = (random: Random, most: number): number => random.below(most * 100) / 100;
