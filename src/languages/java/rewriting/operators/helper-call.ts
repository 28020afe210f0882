import type { Operator } from "../../../../rewriting/contract.js";
import { cutsOf } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import { isWorthwhile, merit } from "../refactor/merit.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { reaches, type Spot } from "../refactor/spots.js";

function options(spot: Spot): Option[] {
  return cutsOf(spot, (span) => reaches(spot, span))
    .filter((cut) => isWorthwhile(spot, cut))
    .map((cut) => ({ score: merit(spot, cut), make: () => spot.draft.finish(extracting(spot, [cut])) }));
}

/** Moves the code around the bug, or around a call that leads to it, into a method of its own. */
export const helperCall: Operator = { name: "helper-call", candidates: (job) => bestOf(job, options) };
