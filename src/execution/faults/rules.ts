import { type FaultRules, ImportedRules, type Sanitizer } from "../../core/faults.js";
import type { InputLimits, Target } from "../../core/target.js";
import { GiB, MiB } from "../../support/units.js";

/** Sanitized code without an optimiser is about this much slower than the build that a target's own limit is for. */
const SLOWDOWN = 10;
/** libFuzzer's default. */
const MEMORY_BYTES = 2 * GiB;

/** A language's defaults for the `crash` settings that a target leaves out. */
export interface FaultDefaults {
  sanitizers: Sanitizer[];
  /** The target's limits for a build with no sanitizer, if it has any. */
  limits?: InputLimits;
}

export function faultRules({ crash }: Target, { sanitizers, limits }: FaultDefaults): FaultRules {
  return {
    sanitizers: crash?.sanitizers ?? sanitizers,
    disabledChecks: crash?.disabledChecks ?? [],
    leaks: crash?.leaks ?? false,
    timeouts: crash?.timeouts ?? false,
    cpuSeconds: crash?.cpuSeconds ?? SLOWDOWN * (limits?.cpuSeconds ?? 1),
    memoryBytes: crash?.memoryBytes ?? Math.max(MEMORY_BYTES, limits?.memoryBytes ?? 0),
    ...ImportedRules.parse(crash ?? {}),
  };
}

/** A JVM needs this much to start. */
const LEAST_MEMORY_BYTES = 16 * MiB;

export const withHalfLimits = (rules: FaultRules): FaultRules => ({
  ...rules,
  cpuSeconds: rules.cpuSeconds / 2,
  memoryBytes: Math.max(LEAST_MEMORY_BYTES, Math.floor(rules.memoryBytes / 2)),
});
