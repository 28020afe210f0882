// The executors and the count table of a target, which the kinds that measure coverage share.
import { availableParallelism, constants } from "node:os";
import type { Context } from "../core/context.js";
import type { Target } from "../core/target.js";
import { CountTable } from "../execution/coverage/count-table.js";
import type { Executor, ExecutorOptions } from "../execution/coverage/executor.js";
import type { InputResult } from "../execution/coverage/results.js";
import { WarmPool } from "../execution/warm.js";
import { coverageOf } from "../languages/registry.js";
import { throwIfCancelled } from "../support/errors.js";

const MOST_IDLE = 32 * availableParallelism();

/** The result of an input that takes the fork server down every time. That is the input's own failure, and no error. */
const LOST: InputResult = {
  end: { outcome: "crash", signal: constants.signals.SIGKILL },
  indices: new Uint32Array(),
  counts: new Float64Array(),
  frames: new Float64Array(),
};

export function countTable(context: Context, target: Target): Promise<CountTable> {
  return context.shared(`counts ${target.buildDigest}`, async () => {
    return new CountTable(await coverageOf(target).programMap(context));
  });
}

/** Runs one input in a warm executor that no other input is using, so that a hang holds up nothing else. */
export async function runAlone(
  context: Context,
  target: Target,
  input: Uint8Array,
  signal: AbortSignal,
): Promise<InputResult> {
  const warm = await context.shared("warm executors", async () => new WarmPool<Executor>(MOST_IDLE));
  throwIfCancelled(signal);
  const run = async (executor: Executor): Promise<InputResult> => {
    const end = (): void => void executor.close();
    signal.addEventListener("abort", end);
    const result = await executor.tryRun(input).finally(() => signal.removeEventListener("abort", end));
    // A closed executor must not be lent again.
    throwIfCancelled(signal);
    return result ?? LOST;
  };
  return warm.use(target.digest, () => coverageOf(target).executor(context), run);
}

/** A warm executor for work that can wait its turn. */
export function sharedExecutor(context: Context, target: Target): Promise<Executor> {
  return context.shared(`executor ${target.digest}`, async () => coverageOf(target).executor(context));
}

export async function withExecutor<T>(
  context: Context,
  target: Target,
  options: ExecutorOptions,
  work: (executor: Executor) => Promise<T>,
): Promise<T> {
  const executor = coverageOf(target).executor(context, options);
  return work(executor).finally(() => executor.close());
}
