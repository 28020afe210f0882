import { availableParallelism } from "node:os";
import type { Context } from "../core/context.js";
import type { Target } from "../core/target.js";
import type { Edits, FaultRunner, RunnerOptions, Subject } from "../execution/faults/contract.js";
import { WarmPool } from "../execution/warm.js";
import { faultsOf } from "../languages/registry.js";
import { digestFiles } from "../support/hash.js";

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
  const warm = await context.shared("warm fault runners", async () => new WarmPool<FaultRunner>(MOST_IDLE));
  return warm.use(
    `${target.digest} ${digestFiles(edits)} ${JSON.stringify(options)}`,
    () => subject.runner(options),
    (runner) => work(runner, subject),
  );
}
