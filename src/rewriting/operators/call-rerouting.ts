import { variableAt } from "../analysis/variables.js";
import type { Cut } from "../cut.js";
import { forwarderNames } from "../naming/helpers.js";
import { cutsOf } from "../refactor/cuts.js";
import type { Draft } from "../refactor/draft.js";
import { extracting, helperPlaceOf } from "../refactor/extract.js";
import { isWholeBody, revealsBug } from "../refactor/merit.js";
import type { Option } from "../refactor/options.js";
import { bestOverSpots } from "../refactor/ranking.js";
import { remoteness, type Spot, spotsOf } from "../refactor/spots.js";
import type { Code } from "../tree/code.js";
import { argumentsOf, calledName, calleeOf, isLiteral, isPath, receiverOf } from "../tree/expressions.js";
import { bodyOf } from "../tree/functions.js";
import { coreOf, effectOf } from "../tree/statements.js";
import { asMarker } from "../twins/markers.js";
import type { Operator } from "./operator.js";

const SCORE = {
  base: 3,
  /** A forwarder that also computes its arguments does more than forward. */
  perComputedArgument: -1.5,
  /** Forwarders between new helpers soon make a ladder that nobody would write. */
  toMadeFunction: -2,
  perEarlierForwarder: -1.5,
  emptiesFunction: -2,
};

/** Whether an argument only names a value. */
function isSimple(code: Code): boolean {
  if (code.is("KeywordArgument", "Spread", "Subscript")) return code.parts.every(isSimple);
  return isPath(code) || isLiteral(code) || asMarker(code) !== undefined;
}

/** The call that is all there is to a cut. */
function onlyCall({ form, nodes }: Cut): Code | undefined {
  const [first, ...others] = nodes;
  if (others.length > 0 || (form !== "value" && form !== "call")) return undefined;
  const code = form === "value" ? first : effectOf(first);
  return code?.is("Call") && !asMarker(code) ? code : undefined;
}

function isWorthForwarding({ draft }: Spot, call: Code): boolean {
  const { library, scoping } = draft.dialect;
  const receiver = receiverOf(call);
  if (!isPath(calleeOf(call)) || (receiver && !isPath(receiver)) || library.isBasic(call)) return false;
  // A function that was passed in has no name to borrow from.
  return !variableAt(scoping, calleeOf(call)) || draft.made.has(calledName(call));
}

/** How many of the spots are functions that only call a new function. */
function forwardersIn(draft: Draft): number {
  const onlyForwards = ({ fn }: Spot): boolean => {
    const [only, ...others] = bodyOf(fn);
    return only !== undefined && others.length === 0 && draft.made.has(calledName(coreOf(only)));
  };
  return spotsOf(draft).filter(onlyForwards).length;
}

function options(spot: Spot): Option[] {
  const { draft } = spot;
  return cutsOf(spot).flatMap((cut) => {
    const call = onlyCall(cut);
    if (!call || !isWorthForwarding(spot, call) || revealsBug(spot, cut)) return [];
    const away = remoteness(spot, cut);
    const place = helperPlaceOf(spot, cut);
    if (away === undefined || !place) return [];

    const computed = argumentsOf(call).filter((value) => !isSimple(value));
    let score = SCORE.base - away - place.cost + SCORE.perComputedArgument * computed.length;
    if (draft.made.has(calledName(call)))
      score += SCORE.toMadeFunction + SCORE.perEarlierForwarder * forwardersIn(draft);
    if (isWholeBody(spot, cut)) score += SCORE.emptiesFunction;
    return { score, make: () => draft.finish(extracting(spot, cut, { names: forwarderNames(spot, call) })) };
  });
}

/** Sends a call through a function that forwards it. */
export const callRerouting: Operator = {
  name: "call-rerouting",
  title: "Call-site rerouting",
  candidates: (draft, job) => bestOverSpots(draft, job, options),
};
