// A signature names a crash, so that two inputs for the same crash count once.
import type { Fault } from "./contract.js";

export const TIMEOUT = "timeout";
export const OUT_OF_MEMORY = "out-of-memory";
export const LEAK = "memory-leak";
const STACK_OVERFLOWS = new Set(["stack-overflow", "java.lang.stackoverflowerror"]);
const OUT_OF_MEMORY_CLASSES = new Set([OUT_OF_MEMORY, "java.lang.outofmemoryerror"]);

export const isStackOverflow = (faultClass: string): boolean => STACK_OVERFLOWS.has(faultClass.toLowerCase());

/** Whether a run met a limit, so that a little more or less of it changes the verdict. */
export const isExhaustion = (faultClass: string): boolean =>
  faultClass === TIMEOUT || OUT_OF_MEMORY_CLASSES.has(faultClass) || isStackOverflow(faultClass);

export function partsOf(signature: string): { faultClass: string; functions: string } {
  const [faultClass = "", ...functions] = signature.split("|");
  return { faultClass, functions: functions.join("|") };
}

/** A sanitizer reports an allocation that is too large under one of these names, depending on its size. */
const REFUSED_REQUESTS = new Set(["allocation-size-too-big", "calloc-overflow", "reallocarray-overflow"]);

/**
 * An allocator detects these faults. If the harness supplies the target's allocator, it is on top of the stack
 * although the fault is the target's.
 */
const ALLOCATOR_FAULTS = new Set([LEAK, OUT_OF_MEMORY, "double-free", "bad-free"]);

/** Time or memory is the harness's own doing if the target used less than this share of it. */
const LEAST_TARGET_SHARE = 1 / 20;

const FUNCTIONS_IN_SIGNATURE = 3;

function isHarnessAlone({ usedBy }: Fault): boolean {
  return usedBy !== undefined && usedBy.target < LEAST_TARGET_SHARE * (usedBy.target + usedBy.harness);
}

/**
 * `class|f1|f2|f3`, or undefined where the fault is the harness's own. `recursion` has the target's functions in the
 * recursion that overflowed the stack, if one did.
 */
export function signatureOf(fault: Fault, recursion?: string[]): string | undefined {
  const kind = REFUSED_REQUESTS.has(fault.class) ? OUT_OF_MEMORY : fault.class.toLowerCase();
  const named = (functions: string[]): string => [kind, ...functions.slice(0, FUNCTIONS_IN_SIGNATURE)].join("|");
  if (recursion) return recursion.length > 0 ? named(recursion) : undefined;
  if (isHarnessAlone(fault)) return undefined;
  const frames = fault.frames.filter(({ owner }) => owner !== "other");
  const names = [...new Set(frames.filter(({ owner }) => owner === "target").map((frame) => frame.function))];
  // A harness's callback, such as one that reads input, only does to the target's buffer what the target asks for.
  const anyFrameWillDo = ALLOCATOR_FAULTS.has(kind) || fault.inTargetsMemory;
  const hasOnlyHarnessFrames = frames.length > 0 && names.length === 0;
  const isHarnessInnermost = frames[0]?.owner === "harness";
  const isHarnessFault = anyFrameWillDo ? hasOnlyHarnessFrames : isHarnessInnermost;
  if (isHarnessFault) return undefined;
  return named(names);
}
