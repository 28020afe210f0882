import type { Budget } from "../../core/agent.js";
import type { Target } from "../../core/target.js";
import type { Subject } from "../../execution/faults/contract.js";
import { faultsOf } from "../../languages/registry.js";
import { prompt } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import { formatDuration, formatSize } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { describeTokens } from "../token-budget.js";

interface Terms {
  budget: Budget;
  withFuzzer: boolean;
  /** How many faults were injected. */
  injected: number;
}

/** The brief is made without the task, so that it is the same whatever the bug. */
export function writeBrief(target: Target, { rules, entry, seeds }: Subject, terms: Terms): string {
  const { budget, withFuzzer, injected } = terms;
  const language = faultsOf(target);
  const rule = injected > 0 ? "injected" : "signatures";
  const scoring = rules.signatures && injected === 0 ? "published" : rule;
  const brief = prompt("crash/task", {
    target: target.name,
    goal: prompt(`crash/goal-${rule}`, { target: target.name, faults: plural(injected, "fault") }),
    scoring: prompt(`crash/scoring-${scoring}`),
    description: target.description ?? "",
    invocation: language.describeInvocation(),
    entry,
    format: target.inputFormat ?? "not described. Work it out from the source.",
    maxInput: formatSize(MAX_INPUT_BYTES),
    seeds: seeds.length > 0 ? `\`seeds/\` has ${plural(seeds.length, "input")} to start from. None crashes.` : "",
    faults: language.describeFaults(rules),
    memory: formatSize(rules.memoryBytes),
    outOfMemory: rules.outOfMemory === false ? "ends the run, and does not count" : "counts",
    exceptions: prompt(rules.signatures ? "crash/not-printed" : "crash/not-the-harness"),
    cpu: formatDuration(rules.cpuSeconds),
    timeouts: rules.timeouts ? "counts" : "does not count",
    binary: prompt(withFuzzer ? "crash/with-fuzzer" : "crash/no-binary"),
    time: formatDuration(budget.seconds),
    turns: budget.turns,
    queries: budget.queries,
    tokens: describeTokens(budget),
  });
  return `${brief.replace(/ +$/gm, "").replace(/\n{3,}/g, "\n\n")}\n`;
}
