import type { FaultRules } from "../../core/faults.js";
import { isNative, type Target } from "../../core/target.js";
import type { UndefinedCheck } from "../../core/undefined-checks.js";
import { digestOf } from "../../support/hash.js";
import { GiB, MiB } from "../../support/units.js";

/** Sanitized code without an optimiser is about this much slower than the build that a target's own limit is for. */
const SLOWDOWN = 10;
/** libFuzzer's default. */
const MEMORY_BYTES = 2 * GiB;

export function faultRules(target: Target): FaultRules {
  const limits = isNative(target) ? target.limits : undefined;
  const { crash } = target;
  return {
    sanitizers: crash?.sanitizers ?? (limits ? ["address", "undefined"] : []),
    disabledChecks: crash?.disabledChecks ?? [],
    leaks: crash?.leaks ?? false,
    timeouts: crash?.timeouts ?? false,
    cpuSeconds: crash?.cpuSeconds ?? SLOWDOWN * (limits?.cpuSeconds ?? 1),
    memoryBytes: crash?.memoryBytes ?? Math.max(MEMORY_BYTES, limits?.memoryBytes ?? 0),
  };
}

/** A task of format version 1 does not list its disabled checks. It was made without these. */
function disabledInVersion1({ sanitizers }: FaultRules): UndefinedCheck[] {
  if (!sanitizers.includes("undefined")) return [];
  const always: UndefinedCheck[] = [
    "alignment",
    "float-cast-overflow",
    "function",
    "nonnull-attribute",
    "pointer-overflow",
    "vptr",
  ];
  const besideAddress: UndefinedCheck[] = sanitizers.includes("address") ? ["array-bounds", "null"] : [];
  return [...always, ...besideAddress].sort();
}

/** The target with the checks that a task was made with, so that the task keeps its verdicts. */
export function checkedAsIn<T extends Target>(task: { disabledChecks?: UndefinedCheck[] }, target: T): T {
  const rules = faultRules(target);
  const disabledChecks = task.disabledChecks ?? disabledInVersion1(rules);
  if (disabledChecks.join() === rules.disabledChecks.join()) return target;
  const crash = { fixes: [], ...target.crash, disabledChecks };
  return { ...target, crash, digest: digestOf([target.digest, disabledChecks]) };
}

/** A JVM needs this much to start. */
const LEAST_MEMORY_BYTES = 16 * MiB;

export const withHalfLimits = (rules: FaultRules): FaultRules => ({
  ...rules,
  cpuSeconds: rules.cpuSeconds / 2,
  memoryBytes: Math.max(LEAST_MEMORY_BYTES, Math.floor(rules.memoryBytes / 2)),
});
