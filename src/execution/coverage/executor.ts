import type { InputLimits } from "../../core/target.js";
import { BranchmarkError } from "../../support/errors.js";
import { checkSize } from "../../support/files.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import type { InputResult } from "./results.js";

export interface ExecutorOptions {
  /** The target's own by default. */
  limits?: InputLimits;
  /** Fixes the address layout and the clock, so that a result repeats. On by default. */
  pinned?: boolean;
}

/** An input took the server down, so it has no result. The server works again for the next input. */
export class ServerKilled extends BranchmarkError {}

/** A language's resident process that runs inputs, in the order of the calls. */
export interface InputServer {
  /** It may throw `ServerKilled`. */
  run(input: Uint8Array, watched: readonly number[]): Promise<InputResult>;
  close(): Promise<void>;
}

/** With this many inputs in flight, the server never waits for us. */
const READ_AHEAD = 32;

/** Runs inputs in order through a target's coverage build. */
export class Executor {
  constructor(private readonly server: InputServer) {}

  /** With `watched` counters, the run ends when one of them first goes up, and the result has the call stack. */
  async run(input: Uint8Array, watched: readonly number[] = []): Promise<InputResult> {
    checkSize("The input", input.length, MAX_INPUT_BYTES);
    return this.server.run(input, watched);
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
    const inFlight: { item: T; result: Promise<InputResult | undefined> }[] = [];
    for (const item of items) {
      const result = this.tryRun(read(item));
      // The caller may stop early, and then nobody awaits this.
      result.catch(() => {});
      inFlight.push({ item, result });
      if (inFlight.length <= READ_AHEAD) continue;
      const oldest = inFlight.shift();
      if (oldest) yield [oldest.item, await oldest.result];
    }
    for (const { item, result } of inFlight) yield [item, await result];
  }

  close(): Promise<void> {
    return this.server.close();
  }
}
