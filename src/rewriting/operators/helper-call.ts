import { cutsOf } from "../refactor/cuts.js";
import { extracting, worthNearAnchor } from "../refactor/extract.js";
import type { Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import type { Spot } from "../refactor/spots.js";
import type { Operator } from "./operator.js";

function options(spot: Spot): Option[] {
  return cutsOf(spot).map((cut) => ({
    score: worthNearAnchor(spot, cut),
    make: () => spot.draft.finish(extracting(spot, cut)),
  }));
}

/** Moves the code around the bug, or around a call that leads to it, into a function of its own. */
export const helperCall: Operator = {
  name: "helper-call",
  title: "Helper call insertion",
  candidates: (draft, job) => bestOverSpots(draft, job, options, "last-resort"),
};
