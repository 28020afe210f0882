import type { Operator } from "../../contract.js";
import type { Code } from "../refactor/code.js";
import { type Cut, expressionCut, statementCut } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import { asMarker } from "../refactor/marker.js";
import { isOwnCall } from "../refactor/members.js";
import { betrays, isWholeBody } from "../refactor/merit.js";
import { forwarderNames } from "../refactor/naming/methods.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { isIdle, isPath, makesScaffold, work } from "../refactor/scaffolding.js";
import { remoteness, type Spot } from "../refactor/spots.js";
import { calleeOf, libraryCallType } from "../refactor/types.js";

function cutAround(spot: Spot, call: Code): Cut | undefined {
  return call.parent?.is("expression_statement") ? statementCut(spot, [call.parent]) : expressionCut(spot, call);
}

function option(spot: Spot, call: Code): Option[] {
  const callee = calleeOf(call);
  if (asMarker(call) || isPath(call) || makesScaffold(call) || libraryCallType(call)) return [];
  const cut = cutAround(spot, call);
  if (!cut || betrays(spot, cut)) return [];
  // One forwarder is a refactoring. Two in a row are not.
  const calleeForwards = callee?.has("private") && isIdle(callee.field("body")?.parts ?? []);
  if (calleeForwards || (spot.method.has("private") && isWholeBody(spot, cut))) return [];
  const leadsToBug = call === spot.anchor;
  const isPlain =
    cut.inputs.length >= call.arguments.length &&
    call.arguments.every((given) => isPath(given) || makesScaffold(given));
  const isToTrifle = callee?.has("private") && work([callee]) < 3;
  const score =
    (leadsToBug ? 1.5 : -remoteness(spot, call) / 2) +
    (isOwnCall(call) || callee ? 3 : 1) -
    (isPlain ? 4 : 0) -
    (isToTrifle ? 2 : 0) -
    (isWholeBody(spot, cut) ? 2 : 0);
  return [{ score, make: () => spot.draft.finish(extracting(spot, [cut], [forwarderNames(spot, call, cut)])) }];
}

const options = (spot: Spot): Option[] => spot.method.all("method_invocation").flatMap((call) => option(spot, call));

/** Sends a call on the way to the bug, or near it, through a new method that forwards it. */
export const callRerouting: Operator = { name: "call-rerouting", candidates: (job) => bestOf(job, options) };
