// Names the recursion behind a stack overflow, so that one missing depth check is one crash whatever input drives it.
import { compareText, countBy } from "../../support/collections.js";
import type { Calls, Fault, Frame } from "./contract.js";
import { isStackOverflow } from "./signature.js";

/** A shallower stack ran out through one large frame, and not through recursion. */
const RECURSION_FRAMES = 16;
/** A function needs this share of the frames. A sanitizer shows 255, so a rarer one appears only by chance. */
const LEAST_SHARE = 1 / 32;

export interface Recursion {
  /** The target's functions that take part in it, in name order. */
  functions: string[];
  /** Two overflows that share one of these are the same recursion. */
  marks: string[];
}

/**
 * The frames whose function repeats. The innermost quarter of the stack is left out: it holds whatever the cycle
 * happened to be calling, which may recurse a little too.
 */
function repeatedIn(frames: Frame[]): Frame[] {
  if (frames.length < RECURSION_FRAMES) return [];
  const outer = frames.slice(Math.floor(frames.length / 4));
  const keyOf = (frame: Frame): string => `${frame.owner} ${frame.function}`;
  const times = countBy(outer, keyOf);
  const moreThan = (least: number): Frame[] =>
    outer.filter((frame) => frame.owner !== "other" && (times[keyOf(frame)] ?? 0) > least);
  const frequent = moreThan(Math.max(1, LEAST_SHARE * outer.length));
  return frequent.length > 0 ? frequent : moreThan(1);
}

/**
 * The target's functions that repeat on a stack that overflowed. There are none where the harness recursed alone, and
 * the result is undefined where nothing did.
 */
export function cycleOf({ class: faultClass, frames, outerFrames = [] }: Fault): string[] | undefined {
  if (!isStackOverflow(faultClass)) return undefined;
  const repeated = [outerFrames, frames].map(repeatedIn).find((found) => found.length > 0);
  const names = repeated?.filter(({ owner }) => owner === "target").map((frame) => frame.function);
  return names && [...new Set(names)].sort(compareText);
}

/** All that `start` leads to in one step or more. */
function reachedFrom(start: string, calls: Calls): Set<string> {
  const reached = new Set(calls.get(start));
  // A set's loop also visits what is added during it.
  for (const name of reached) for (const next of calls.get(name) ?? []) reached.add(next);
  return reached;
}

function callersOf(calls: Calls): Calls {
  const callers = new Map<string, Set<string>>();
  for (const [caller, called] of calls) {
    for (const name of called) {
      const known = callers.get(name) ?? new Set<string>();
      known.add(caller);
      callers.set(name, known);
    }
  }
  return callers;
}

/**
 * A stack shows only the functions that its input chose: arrays within arrays, or objects within objects. The whole
 * recursion is every function that both calls those and is called by them, directly or through others.
 */
export function recursionOf(cycle: string[], calls: Calls): Recursion {
  const callers = callersOf(calls);
  const mutuallyRecursive = new Set<string>();
  for (const name of cycle) {
    if (mutuallyRecursive.has(name)) continue;
    const transitiveCallers = reachedFrom(name, callers);
    for (const other of reachedFrom(name, calls)) if (transitiveCallers.has(other)) mutuallyRecursive.add(other);
  }
  const functions = [...new Set([...cycle, ...mutuallyRecursive])].sort(compareText);
  const indirect = cycle.filter((name) => !mutuallyRecursive.has(name));
  return { functions, marks: [...functions, ...indirect.map(markOfIndirectCall)] };
}

/**
 * The build does not say where a call through a pointer may lead. We assume that a method may be any method of the same
 * name, as a virtual one may, and that a plain function may be any other plain function.
 */
function markOfIndirectCall(name: string): string {
  const [, method = ""] = /(?:::|\.)(~|[^:.]+$)/.exec(name) ?? [];
  return `a call through a pointer to ${method}`;
}
