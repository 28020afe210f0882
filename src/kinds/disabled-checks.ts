import type { FaultRules } from "../core/faults.js";
import type { Target } from "../core/target.js";
import type { UndefinedCheck } from "../core/undefined-checks.js";
import { faultsOf } from "../languages/registry.js";
import { digestOf } from "../support/hash.js";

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
export function checkedAsIn(task: { disabledChecks?: UndefinedCheck[] }, target: Target): Target {
  const { rules } = faultsOf(target);
  const disabledChecks = task.disabledChecks ?? disabledInVersion1(rules);
  if (disabledChecks.join() === rules.disabledChecks.join()) return target;
  const crash = { fixes: [], ...target.crash, disabledChecks };
  return { ...target, crash, digest: digestOf([target.digest, disabledChecks]) };
}
