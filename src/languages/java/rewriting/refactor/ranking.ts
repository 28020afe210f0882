import type { Dual, OperatorJob } from "../../../../rewriting/contract.js";
import { inOrder, type Option } from "../../../../rewriting/ranking.js";
import { sum } from "../../../../support/collections.js";
import { cutsOf } from "./cuts.js";
import { Draft } from "./draft.js";
import { extracting } from "./extract.js";
import { isWorthwhile, merit } from "./merit.js";
import { isScaffold } from "./scaffolding.js";
import { reaches, type Spot, spotsOf } from "./spots.js";
import { variablesOf } from "./variables.js";

export { HOPELESS, inOrder, type Option } from "../../../../rewriting/ranking.js";

/** Whether a good helper can still be cut out, so that a chain need not resort to strained rewrites to go on. */
function hasRoom(spot: Spot): boolean {
  return cutsOf(spot, (span) => reaches(spot, span)).some(
    (cut) => isWorthwhile(spot, cut) && merit(spot, cut) >= 1.2 && extracting(spot, [cut]),
  );
}

const scaffoldsIn = ({ method }: Spot): number => variablesOf(method).filter(isScaffold).length;

/** A small method runs out of good rewrites. The further it has been taken apart, the more strained the next may be. */
function leastScore(spots: Spot[]): number {
  const near = spots.filter(({ distance }) => distance < 1.6);
  return near.some(hasRoom) ? 0 : -0.5 - 2 * sum(near.map((spot) => 1 + scaffoldsIn(spot)));
}

/** The best options over all spots, with enough chance mixed in that one site can be rewritten in many ways. */
export function bestOf(job: OperatorJob, options: (spot: Spot) => Option[]): Iterable<Dual> {
  const spots = spotsOf(Draft.open(job));
  const all = spots.flatMap((spot) =>
    options(spot).map(({ score, make }) => ({
      make,
      own: score,
      score: score - spot.distance - scaffoldsIn(spot) + job.random.below(150) / 100,
    })),
  );
  const least = all.some(({ own }) => own < 0) ? leastScore(spots) : 0;
  return inOrder(all.filter(({ own }) => own >= least));
}
