import type { Dual, OperatorJob } from "../contract.js";
import { cutsOf } from "./cuts.js";
import type { Draft } from "./draft.js";
import { worthNearAnchor } from "./extract.js";
import { chance, inOrder, type Option } from "./options.js";
import { type Spot, spotsOf } from "./spots.js";

const CHANCE = 1.5;

/** A spot has room if a helper this good can be cut out, this near to the bug. */
const ROOM = { leastWorth: 1.2, furthest: 1.5 };

/** The lowest score that an option may have. */
const LEAST_SCORE = {
  whileThereIsRoom: 0.3,
  withoutRoom: -0.3,
  /** It is added for each name that earlier operators made. */
  perMadeName: -0.45,
  /** For an operator that the seed chose, however far the function has been taken apart. */
  whenChosen: -2.5,
  /** For an operator that the user asked for, which no other can replace. */
  whenRequired: -4,
};

function hasRoom(spot: Spot): boolean {
  if (spot.distance >= ROOM.furthest) return false;
  return cutsOf(spot).some((cut) => worthNearAnchor(spot, cut) >= ROOM.leastWorth);
}

/** A chain of operators falls back on a `last-resort` one, so that takes a poor option sooner than the others do. */
type Standing = "usual" | "last-resort";

function leastScore(draft: Draft, { isRequired }: OperatorJob, standing: Standing): number {
  if (isRequired) return LEAST_SCORE.whenRequired;
  if (standing === "last-resort") return LEAST_SCORE.whenChosen;
  if (spotsOf(draft).some(hasRoom)) return LEAST_SCORE.whileThereIsRoom;
  // A small function runs out of good rewrites. The further it has been taken apart, the more strained the next may be.
  return Math.max(LEAST_SCORE.whenChosen, LEAST_SCORE.withoutRoom + LEAST_SCORE.perMadeName * draft.made.size);
}

/** The best of an operator's options over all spots. */
export function bestOverSpots(
  draft: Draft,
  job: OperatorJob,
  optionsAt: (spot: Spot) => Option[],
  standing: Standing = "usual",
): Iterable<Dual> {
  const threshold = leastScore(draft, job, standing);
  const options = spotsOf(draft).flatMap((spot) => {
    // Distance counts in full for the order, and half for whether an option is good enough at all.
    const goodEnough = optionsAt(spot).filter(({ score }) => score - spot.distance / 2 >= threshold);
    return goodEnough.map(({ score, make }) => ({ make, score: score - spot.distance + chance(job.random, CHANCE) }));
  });
  return inOrder(options);
}
