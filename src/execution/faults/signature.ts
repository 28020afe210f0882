import { compareText, countBy } from "../../support/collections.js";
import type { Fault, Frame } from "./contract.js";

export const TIMEOUT = "timeout";
export const OUT_OF_MEMORY = "out-of-memory";
export const LEAK = "memory-leak";
const STACK_OVERFLOWS = new Set(["stack-overflow", "java.lang.stackoverflowerror"]);

/** An allocator finds these. A harness that lends the target an allocator is on top of the stack, and did no wrong. */
const ALLOCATOR_FAULTS = new Set([
  LEAK,
  OUT_OF_MEMORY,
  "double-free",
  "bad-free",
  "allocation-size-too-big",
  "calloc-overflow",
]);

/**
 * The functions of the recursion, in name order, since the stack can run out at any of them. The innermost quarter is
 * left out: it holds whatever the cycle happened to be calling then, which may recurse a little too.
 */
function cycleOf(frames: Frame[]): Frame[] {
  const outer = frames.slice(Math.floor(frames.length / 4));
  const times = countBy(outer, (frame) => `${frame.owner} ${frame.function}`);
  return outer
    .filter((frame) => frame.owner !== "other" && (times[`${frame.owner} ${frame.function}`] ?? 0) > 1)
    .sort((a, b) => compareText(a.function, b.function));
}

/** `class|f1|f2|f3`, or undefined where the fault is the harness's own. */
export function signatureOf(fault: Fault): string | undefined {
  const kind = fault.class.toLowerCase();
  const cycle = STACK_OVERFLOWS.has(kind) ? cycleOf(fault.frames) : [];
  const frames = cycle.length > 0 ? cycle : fault.frames.filter(({ owner }) => owner !== "other");
  const names = [...new Set(frames.filter(({ owner }) => owner === "target").map((frame) => frame.function))];
  const anyFrameWillDo = cycle.length > 0 || ALLOCATOR_FAULTS.has(kind);
  if (anyFrameWillDo ? frames.length > 0 && names.length === 0 : frames[0]?.owner === "harness") return undefined;
  return [kind, ...names.slice(0, 3)].join("|");
}
