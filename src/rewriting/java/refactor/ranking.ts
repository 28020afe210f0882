import type { Dual, OperatorJob } from "../../contract.js";
import { cutsOf } from "./cuts.js";
import { Draft } from "./draft.js";
import { extracting } from "./extract.js";
import { isWorthwhile, merit } from "./merit.js";
import { isScaffold } from "./scaffolding.js";
import { reaches, type Spot, spotsOf } from "./spots.js";
import { variablesOf } from "./variables.js";

/** One way to apply an operator. `make` may still find that it cannot be done. */
export interface Option {
  /** About 4 for what a maintainer would gladly do. Below 0, the rewrite is strained. */
  score: number;
  make(): Dual | undefined;
}

/** The score of an option that is never taken. */
export const HOPELESS = Number.NEGATIVE_INFINITY;

const MOST_CANDIDATES = 6;
const MOST_TRIES = 40;

/** Whether a good helper can still be cut out, so that a chain need not resort to strained rewrites to go on. */
function hasRoom(spot: Spot): boolean {
  return cutsOf(spot, (span) => reaches(spot, span)).some(
    (cut) => isWorthwhile(spot, cut) && merit(spot, cut) >= 1.2 && extracting(spot, [cut]),
  );
}

/** The first few different duals that can be made, the highest rank first. */
export function* inOrder(options: Option[]): Iterable<Dual> {
  const made = new Set<Dual>();
  const ranked = options.filter(({ score }) => score > HOPELESS).sort((a, b) => b.score - a.score);
  for (const { make } of ranked.slice(0, MOST_TRIES)) {
    const dual = make();
    if (dual === undefined || made.has(dual)) continue;
    yield dual;
    if (made.add(dual).size === MOST_CANDIDATES) return;
  }
}

/** The best options over all spots, with enough chance mixed in that one site can be rewritten in many ways. */
export function bestOf(job: OperatorJob, options: (spot: Spot) => Option[]): Iterable<Dual> {
  const spots = spotsOf(Draft.open(job));
  const all = spots.flatMap((spot) => {
    const handicap = spot.distance + variablesOf(spot.method).filter(isScaffold).length;
    return options(spot).map(({ score, make }) => ({
      make,
      isStrained: score < 0,
      score: score - handicap + job.random.below(150) / 100,
    }));
  });
  const sound = all.filter(({ isStrained }) => !isStrained);
  const isCramped = sound.length < all.length && !spots.some((spot) => spot.distance < 1 && hasRoom(spot));
  return inOrder(isCramped ? all : sound);
}
