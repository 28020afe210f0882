import { usesIn, variablesIn } from "../analysis/variables.js";
import { covers, type Span } from "../text/splices.js";
import { between, type Code, occurrencesOf } from "../tree/code.js";
import { isReadable } from "../tree/damage.js";
import { calledName, isCallee, isSelf, receiverOf } from "../tree/expressions.js";
import { bodyOf, CLOSURES, functionOf, isFunction, nameOf } from "../tree/functions.js";
import { isListed } from "../tree/statements.js";
import { shownNodes } from "../twins/markers.js";
import { focusOf } from "../twins/twins.js";
import type { Plan } from "../writer.js";
import type { Draft } from "./draft.js";

/** A function in which an operator may work: one that has the bug, leads to it, or was cut out of such a function. */
export interface Spot {
  draft: Draft;
  fn: Code;
  /** The marker, or the call or inner function that leads to it. It is the whole body where all of that is equally near. */
  anchor: Code;
  /** How much less a rewrite here is worth than one at the bug. */
  distance: number;
  /** The name of the nearest function that the clean file had. */
  origin: string;
}

type Step = Pick<Spot, "fn" | "anchor" | "distance">;

/** What each step away from the bug adds to the distance. */
const STEP = {
  /** Between a function and a helper that an operator cut out of it, if the bug is in both. */
  withinOrigin: 0.3,
  toCaller: 1.5,
  /** To a helper that an operator made and that does not have the bug. */
  toSideHelper: 3,
};
const FURTHEST = 3.7;
const MOST_SPOTS = 12;
const MOST_CALLERS = 2;

/** The occurrences of a function's name, other than in its own header. */
export function mentionsOf(fn: Code): Code[] {
  const name = nameOf(fn);
  if (!/^[#\w$]+$/.test(name)) return [];
  return occurrencesOf(fn.root, name).filter((code) => code !== fn.field("name"));
}

/** The call that a name is the callee of, if that call has no receiver but the object itself. */
export function callAt(name: Code): Code | undefined {
  const callee = name.parent?.is("Member") && name.fills("property") ? name.parent : name;
  const call = callee.parent;
  if (!call?.is("Call") || !isCallee(callee)) return undefined;
  const receiver = receiverOf(call);
  return !receiver || isSelf(receiver) ? call : undefined;
}

/** The calls that lead to a function. One that nothing calls is reached through the function that defines it. */
function waysTo(draft: Draft, fn: Code): Code[] {
  const isInSameClass = (call: Code): boolean => call.enclosing("Class") === fn.enclosing("Class");
  const calls = mentionsOf(fn)
    .flatMap((name) => callAt(name) ?? [])
    .filter((call) => !covers(fn, call) && !draft.isOneSided(call))
    .filter((call) => !receiverOf(call) || isInSameClass(call));
  return calls.length > 0 ? calls.slice(0, MOST_CALLERS) : [fn];
}

const isAllNear = ({ fn, anchor }: Step): boolean => anchor === fn.field("body");

function callersOf(draft: Draft, { fn, distance }: Step): Step[] {
  const step = draft.made.has(nameOf(fn)) ? STEP.withinOrigin : STEP.toCaller;
  return waysTo(draft, fn).flatMap((way) => {
    const caller = functionOf(way);
    return caller ? { fn: caller, anchor: way, distance: distance + step } : [];
  });
}

/** The helpers that operators have cut out of a function. */
function helpersOf(draft: Draft, from: Step): Step[] {
  const step = isAllNear(from) ? STEP.withinOrigin : STEP.toSideHelper;
  const calls = from.fn.all("Call").filter((call) => draft.made.has(calledName(call)) && !draft.isOneSided(call));
  return calls.flatMap((call) => {
    const definition = occurrencesOf(call.root, calledName(call)).find((name) => name.parent?.is("Function"));
    const fn = definition?.parent;
    const anchor = fn?.field("body");
    return fn && anchor ? { fn, anchor, distance: from.distance + step } : [];
  });
}

/** The functions near the bug, the nearest first. */
function stepsFrom(draft: Draft, first: Step): Step[] {
  const found: Step[] = [];
  const waiting = [first];
  while (found.length < MOST_SPOTS) {
    waiting.sort((a, b) => a.distance - b.distance);
    const next = waiting.shift();
    if (!next || next.distance > FURTHEST) break;
    if (found.some(({ fn }) => fn === next.fn)) continue;
    found.push(next);
    // A caller of a method whose header is wrong does not reach that method in the buggy twin.
    if (!isAllNear(next)) waiting.push(...callersOf(draft, next));
    waiting.push(...helpersOf(draft, next));
  }
  return found;
}

function findSpots(draft: Draft): Spot[] {
  const marker = draft.markers.findLast(({ code }) => !code.enclosing("Parameters"));
  const focus = marker && focusOf(draft.dialect, marker);
  if (!marker || !focus) return [];
  const anchor = marker.kind === "method" ? (focus.field("body") ?? focus) : marker.code;
  const steps = stepsFrom(draft, { fn: focus, anchor, distance: 0 });

  const originalName = ({ fn }: Step): string | undefined => {
    const names = [fn, ...fn.ancestors].filter(isFunction).map(nameOf);
    return names.find((name) => name !== "" && !draft.made.has(name));
  };
  const nearestOriginal = steps.map(originalName).find(Boolean) ?? "";
  return steps
    .filter(({ fn }) => isReadable(fn) && !draft.dialect.isOpaque(fn))
    .map((step) => ({ ...step, draft, origin: originalName(step) ?? nearestOriginal }));
}

const spotsByDraft = new WeakMap<Draft, Spot[]>();

/** The function with the bug comes first, unless operators must leave it alone. */
export function spotsOf(draft: Draft): Spot[] {
  const spots = spotsByDraft.get(draft) ?? findSpots(draft);
  spotsByDraft.set(draft, spots);
  return spots;
}

/** The spot of the function with this name after the first step of an operator. */
export function spotAfter(spot: Spot, plans: (Plan | undefined)[], name = nameOf(spot.fn)): Spot | undefined {
  const draft = spot.draft.after(...plans);
  return draft && spotsOf(draft).find(({ fn }) => nameOf(fn) === name);
}

/** The function's own statements that hold the anchor, innermost first. Where all is equally near, those of its body. */
export function statementsAround(spot: Spot): Code[] {
  const { fn, anchor } = spot;
  if (isAllNear(spot)) return bodyOf(fn).toReversed();
  const isOwn = (code: Code): boolean => covers(fn, code) && !between(code, fn).some((each) => each.is(...CLOSURES));
  return [anchor, ...anchor.ancestors].filter((code) => isListed(code) && code !== fn && isOwn(code));
}

const REMOTENESS = { sameStatement: 1, writesItsVariable: 1.5, readsItsVariable: 2.5 };

/** How far some code is from the anchor: 0 if it holds the anchor, and undefined if it has nothing to do with it. */
export function remoteness(spot: Spot, span: Span): number | undefined {
  if (covers(span, spot.anchor) || isAllNear(spot)) return 0;
  const [statement = spot.anchor] = statementsAround(spot);
  if (covers(statement, span)) return REMOTENESS.sameStatement;

  const names = shownNodes(statement).filter((code) => code.is("Name") && !isSelf(code));
  const sharedUses = variablesIn(spot.draft.dialect.scoping, names).flatMap((variable) => usesIn(variable, span));
  if (sharedUses.some(({ writes }) => writes)) return REMOTENESS.writesItsVariable;
  return sharedUses.length > 0 ? REMOTENESS.readsItsVariable : undefined;
}
