import { availableParallelism, constants } from "node:os";
import type { Context } from "../../core/context.js";
import type { InputLimits, NativeTarget } from "../../core/target.js";
import { buildTarget } from "../../languages/native/build/build.js";
import { COVERAGE } from "../../languages/native/build/variants.js";
import { ForkServer, ServerKilled } from "../../languages/native/fork-server.js";
import { COVERAGE_REPLIES, encodeRequest, type InputResult } from "../../languages/native/protocol.js";
import { throwIfCancelled } from "../../support/errors.js";
import { checkSize } from "../../support/files.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { Warm } from "../warm.js";

export interface ExecutorOptions {
  /** The target's own by default. */
  limits?: InputLimits;
  /** Fixes the address layout and the clock, so that a result repeats. On by default. */
  pinned?: boolean;
}

/** Enough inputs in flight that the server never waits for us. */
const WINDOW = 32;
const MOST_IDLE = 32 * availableParallelism();

/** Runs inputs in order through a target's coverage build. */
export class Executor {
  private readonly server: ForkServer<InputResult>;

  constructor(context: Context, target: NativeTarget, { limits = target.limits, pinned = true }: ExecutorOptions = {}) {
    this.server = new ForkServer(context, target, {
      out: async () => (await buildTarget(context, target, COVERAGE)).out,
      format: COVERAGE_REPLIES,
      limits,
      pinned,
      env: { LLVM_PROFILE_FILE: "/dev/null" },
    });
  }

  /** With `watched` counters, the run ends when one of them first goes up, and the result has the call stack. */
  async run(input: Uint8Array, watched: readonly number[] = []): Promise<InputResult> {
    checkSize("The input", input.length, MAX_INPUT_BYTES);
    return this.server.ask(encodeRequest([input.length, watched.length].concat(watched), input));
  }

  /** Like `run`, but an input that takes the server down has no result instead of an error. */
  tryRun(input: Uint8Array): Promise<InputResult | undefined> {
    return this.run(input).catch((error: unknown) => {
      if (error instanceof ServerKilled) return undefined;
      throw error;
    });
  }

  /** Yields what `tryRun` gives, in order, and reads only a few inputs ahead. */
  async *runAll<T>(items: Iterable<T>, read: (item: T) => Uint8Array): AsyncGenerator<[T, InputResult | undefined]> {
    const flying: [T, Promise<InputResult | undefined>][] = [];
    for (const item of items) {
      const result = this.tryRun(read(item));
      // The caller may stop early, and then nobody awaits this.
      result.catch(() => {});
      const oldest = flying.push([item, result]) > WINDOW ? flying.shift() : undefined;
      if (oldest) yield [oldest[0], await oldest[1]];
    }
    for (const [item, result] of flying) yield [item, await result];
  }

  close(): Promise<void> {
    return this.server.close();
  }
}

/** An input that takes the server down every time loses its counters with it. That is its own failure, and no error. */
const LOST: InputResult = {
  end: { outcome: "crash", signal: constants.signals.SIGKILL },
  indices: new Uint32Array(),
  counts: new Float64Array(),
  frames: new Float64Array(),
};

/** Runs one input in a warm executor that no other input is using, so that a hang holds up nothing else. */
export async function runAlone(
  context: Context,
  target: NativeTarget,
  input: Uint8Array,
  signal: AbortSignal,
): Promise<InputResult> {
  const warm = await context.shared("warm executors", async () => new Warm<Executor>(MOST_IDLE));
  throwIfCancelled(signal);
  const run = async (executor: Executor): Promise<InputResult> => {
    const end = (): void => void executor.close();
    signal.addEventListener("abort", end);
    const result = await executor.tryRun(input).finally(() => signal.removeEventListener("abort", end));
    // A closed executor must not be lent again.
    throwIfCancelled(signal);
    return result ?? LOST;
  };
  return warm.use(target.digest, () => new Executor(context, target), run);
}

/** A warm executor for work that can wait its turn. */
export function sharedExecutor(context: Context, target: NativeTarget): Promise<Executor> {
  return context.shared(`executor ${target.digest}`, async () => new Executor(context, target));
}

export async function withExecutor<T>(
  context: Context,
  target: NativeTarget,
  options: ExecutorOptions,
  work: (executor: Executor) => Promise<T>,
): Promise<T> {
  const executor = new Executor(context, target, options);
  return work(executor).finally(() => executor.close());
}
