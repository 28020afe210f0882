import { compareText, countBy } from "../../support/collections.js";
import type { Fault, Frame } from "./contract.js";

export const TIMEOUT = "timeout";
export const OUT_OF_MEMORY = "out-of-memory";
export const LEAK = "memory-leak";
const STACK_OVERFLOWS = new Set(["stack-overflow", "java.lang.stackoverflowerror"]);

/** One request that is too large has any of these names, by how large it is. */
const REFUSED_REQUESTS = new Set(["allocation-size-too-big", "calloc-overflow", "reallocarray-overflow"]);

/** An allocator finds these. A harness that lends the target an allocator is on top of the stack, and did no wrong. */
const ALLOCATOR_FAULTS = new Set([LEAK, OUT_OF_MEMORY, "double-free", "bad-free"]);

/** A shallower stack ran out through one large frame, and not through recursion. */
const RECURSION_FRAMES = 100;
/** A sanitizer shows 255 frames, so whether a rarer function is among them is chance. */
const LEAST_SHARE = 1 / 32;

/**
 * The functions of the recursion, in name order, since the stack can run out at any of them. The innermost quarter is
 * left out: it holds whatever the cycle happened to be calling then, which may recurse a little too.
 */
function cycleOf(frames: Frame[]): Frame[] {
  if (frames.length < RECURSION_FRAMES) return [];
  const outer = frames.slice(Math.floor(frames.length / 4));
  const times = countBy(outer, (frame) => `${frame.owner} ${frame.function}`);
  const moreThan = (least: number): Frame[] =>
    outer.filter((frame) => frame.owner !== "other" && (times[`${frame.owner} ${frame.function}`] ?? 0) > least);
  const frequent = moreThan(LEAST_SHARE * outer.length);
  return (frequent.length > 0 ? frequent : moreThan(1)).sort((a, b) => compareText(a.function, b.function));
}

/** `class|f1|f2|f3`, or undefined where the fault is the harness's own. */
export function signatureOf(fault: Fault): string | undefined {
  const kind = REFUSED_REQUESTS.has(fault.class) ? OUT_OF_MEMORY : fault.class.toLowerCase();
  const cycle = STACK_OVERFLOWS.has(kind) ? cycleOf(fault.frames) : [];
  const frames = cycle.length > 0 ? cycle : fault.frames.filter(({ owner }) => owner !== "other");
  const names = [...new Set(frames.filter(({ owner }) => owner === "target").map((frame) => frame.function))];
  // A callback, such as one that reads input, does with the target's buffer what the target asks for.
  const anyFrameWillDo = cycle.length > 0 || ALLOCATOR_FAULTS.has(kind) || fault.inTargetsMemory;
  if (anyFrameWillDo ? frames.length > 0 && names.length === 0 : frames[0]?.owner === "harness") return undefined;
  return [kind, ...names.slice(0, 3)].join("|");
}
