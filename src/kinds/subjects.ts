import { availableParallelism } from "node:os";
import type { Context } from "../core/context.js";
import type { FaultRules } from "../core/faults.js";
import type { Target } from "../core/target.js";
import type { UndefinedCheck } from "../core/undefined-checks.js";
import type { Edits, FaultRunner, RunnerOptions, Subject } from "../execution/faults/contract.js";
import { Warm } from "../execution/warm.js";
import { faultsOf } from "../languages/registry.js";
import { digestFiles, digestOf } from "../support/hash.js";

/** Builds the target with `edits`, or finds that build in the cache. Edits that do not compile throw `BuildFailure`. */
export function subjectOf(context: Context, target: Target, edits: Edits = new Map()): Promise<Subject> {
  const faults = faultsOf(target);
  return context.shared(`subject ${target.digest} ${digestFiles(edits)}`, () => faults.subject(context, edits));
}

export async function withRunner<T>(subject: Subject, work: (runner: FaultRunner) => Promise<T>): Promise<T> {
  const runner = subject.runner();
  return work(runner).finally(() => runner.close());
}

const MOST_IDLE = 4 * availableParallelism();

/** Like `withRunner`, and keeps the runner for the next caller. */
export async function withWarmRunner<T>(
  context: Context,
  target: Target,
  edits: Edits,
  work: (runner: FaultRunner, subject: Subject) => Promise<T>,
  options: RunnerOptions = {},
): Promise<T> {
  const subject = await subjectOf(context, target, edits);
  const warm = await context.shared("warm fault runners", async () => new Warm<FaultRunner>(MOST_IDLE));
  return warm.use(
    `${target.digest} ${digestFiles(edits)} ${JSON.stringify(options)}`,
    () => subject.runner(options),
    (runner) => work(runner, subject),
  );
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
export function checkedAsIn(task: { disabledChecks?: UndefinedCheck[] }, target: Target): Target {
  const rules = faultsOf(target).rules;
  const disabledChecks = task.disabledChecks ?? disabledInVersion1(rules);
  if (disabledChecks.join() === rules.disabledChecks.join()) return target;
  const crash = { fixes: [], ...target.crash, disabledChecks };
  return { ...target, crash, digest: digestOf([target.digest, disabledChecks]) };
}
