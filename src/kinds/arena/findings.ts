import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Finding } from "../../core/trial.js";
import type { Subject } from "../../execution/faults/contract.js";
import { type Triage, triage } from "../../execution/faults/triage.js";
import { faultsOf } from "../../languages/registry.js";
import { groupBy } from "../../support/collections.js";
import { BuildFailure } from "../../support/errors.js";
import { digestOf } from "../../support/hash.js";
import { subjectOf, withRunner } from "../subjects.js";
import type { Reported } from "./submission.js";

export type Check = { signature: string } | { problem: string };

/**
 * Builds the target so that every fault that its sanitizers can show counts. If that build fails there is no subject,
 * and findings stay unconfirmed.
 */
export function strictSubject(context: Context, target: Target): Promise<{ subject?: Subject }> {
  const leaks = faultsOf(target).rules.sanitizers.includes("address");
  const crash = { ...target.crash, fixes: [], leaks, timeouts: true };
  const strict = { ...target, crash, digest: digestOf([target.digest, crash]) };
  return context.shared(`strict subject ${target.digest}`, async () => {
    try {
      return { subject: await subjectOf(context, strict) };
    } catch (error) {
      if (!(error instanceof BuildFailure)) throw error;
      context.progress({ type: "note", text: `No finding in ${target.name} can be confirmed. ${error.message}` });
      return {};
    }
  });
}

function checkOf(result: Triage): Check {
  switch (result.verdict) {
    case "crash":
      return { signature: result.signature };
    case "clean":
      return { problem: "it runs without a fault" };
    case "flaky_rounds":
      return { problem: "it faults on some runs only" };
    case "flaky_location":
      return { problem: "it faults in different places" };
    case "invalid":
      return { problem: result.problem };
  }
}

/** Lends `work` a check, whose calls share one runner. */
export async function withCheck<T>(
  context: Context,
  target: Target,
  work: (check: (input: Uint8Array) => Promise<Check>) => Promise<T>,
): Promise<T> {
  const { subject } = await strictSubject(context, target);
  if (!subject) return work(async () => ({ problem: "the target does not build with sanitizers" }));
  return withRunner(subject, (runner) => work(async (input) => checkOf(await triage(runner, subject.rules, input))));
}

/** One finding for each signature, and one for each input that has none. */
export async function judgeFindings(context: Context, target: Target, reports: Reported[]): Promise<Finding[]> {
  // Most trials have none, and then need no sanitizer build.
  if (reports.length === 0) return [];
  const checked: (Reported & { check: Check })[] = [];
  await withCheck(context, target, async (check) => {
    for (const report of reports) checked.push({ ...report, check: await check(report.bytes) });
  });
  const groups = groupBy(checked, ({ check, sha256 }) => ("signature" in check ? check.signature : sha256));
  return [...groups.values()].map((group) => {
    const [{ check }] = group;
    const descriptions = new Set(group.flatMap(({ description }) => description ?? []));
    return {
      status: "signature" in check ? "confirmed" : "unconfirmed",
      ...check,
      description: [...descriptions].join("\n\n") || undefined,
      inputs: group.map(({ file, sha256 }) => ({ file, sha256 })),
    };
  });
}
