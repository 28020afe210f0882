import type { FaultRules, Sanitizer } from "../../../core/faults.js";
import { faultRules } from "../../../execution/faults/rules.js";
import { prompt } from "../../../support/package-files.js";
import type { FaultSupport } from "../../parts.js";
import type { NativeTarget } from "../definition.js";
import { describeInvocation } from "../invocation.js";
import { nativeSubject } from "./subject.js";

const SANITIZER_TITLES: Record<Sanitizer, string> = {
  address: "AddressSanitizer",
  undefined: "UndefinedBehaviorSanitizer",
  memory: "MemorySanitizer",
};

export function faultSupport(target: NativeTarget): FaultSupport {
  const rules = faultRules(target, { sanitizers: ["address", "undefined"], limits: target.limits });
  return {
    rules,
    subject: (context, edits) => nativeSubject(context, target, rules, edits),
    describeInvocation: () => describeInvocation(target, rules.repeats),
    describeFaults: (rules) => describeFaults(target, rules),
  };
}

function describeFaults(target: NativeTarget, rules: FaultRules): string {
  const counts = (isCrash: boolean): string => (isCrash ? "counts" : "does not count");
  const disabled = rules.disabledChecks.map((check) => `\`${check}\``).join(", ");
  const sanitizers = rules.sanitizers.map((name) => SANITIZER_TITLES[name]).join(" or ");
  return prompt("crash/native-faults", {
    reports: sanitizers ? `or a report from ${sanitizers} counts` : "counts. The build has no sanitizer",
    exit: counts(target.entry.type === "harness"),
    leaks: counts(rules.leaks),
    disabled: disabled && prompt("crash/disabled-checks", { checks: disabled }),
  });
}
