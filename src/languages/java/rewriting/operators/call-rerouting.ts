import type { Operator } from "../../../../rewriting/contract.js";
import type { Code } from "../refactor/code.js";
import { type Cut, coreOf, expressionCut, statementCut } from "../refactor/cuts.js";
import { extracting } from "../refactor/extract.js";
import { asMarker } from "../refactor/marker.js";
import { isOwnCall, methodsOf } from "../refactor/members.js";
import { betrays, isWholeBody } from "../refactor/merit.js";
import { forwarderNames } from "../refactor/naming/methods.js";
import { bestOf, type Option } from "../refactor/ranking.js";
import { isPath, makesScaffold, work } from "../refactor/scaffolding.js";
import { remoteness, type Spot } from "../refactor/spots.js";
import { calleeOf, libraryCallType } from "../refactor/types.js";

function cutAround(spot: Spot, call: Code): Cut | undefined {
  return call.parent?.is("expression_statement") ? statementCut(spot, [call.parent]) : expressionCut(spot, call);
}

const passesOn = (call: Code): boolean => call.arguments.every((given) => isPath(given) || makesScaffold(given));

/** The call that is all a private method makes, if it only hands on what it has. */
function forwardedBy(method: Code | undefined): Code | undefined {
  const [statement, ...others] = method?.has("private") ? (method.field("body")?.parts ?? []) : [];
  const core = statement && others.length === 0 ? coreOf(statement) : undefined;
  return core?.is("method_invocation") && passesOn(core) ? core : undefined;
}

/** One forwarder from private method to private method is a refactoring. Several are not. */
function hasForwarder({ method }: Spot): boolean {
  return methodsOf(method.parent ?? method)
    .map(forwardedBy)
    .some((call) => call && calleeOf(call)?.has("private"));
}

function option(spot: Spot, call: Code): Option[] {
  const callee = calleeOf(call);
  if (asMarker(call) || isPath(call) || makesScaffold(call) || libraryCallType(call)) return [];
  const cut = cutAround(spot, call);
  if (!cut || betrays(spot, cut)) return [];
  if (forwardedBy(callee) || (spot.method.has("private") && isWholeBody(spot, cut))) return [];
  const leadsToBug = call === spot.anchor;
  const isPlain = cut.inputs.length >= call.arguments.length && passesOn(call);
  if (isPlain && callee?.has("private") && hasForwarder(spot)) return [];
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
