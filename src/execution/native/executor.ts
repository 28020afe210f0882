import type { Context } from "../../core/context.js";
import type { SandboxProcess } from "../../core/sandbox.js";
import type { InputLimits, NativeTarget } from "../../core/target.js";
import { describeEnding, Output } from "../../sandbox/exec.js";
import { BranchmarkError, Interrupted, messageOf, throwIfCancelled } from "../../support/errors.js";
import { checkSize } from "../../support/files.js";
import { lastLines } from "../../support/text.js";
import { GiB, KiB, MiB } from "../../support/units.js";
import { buildTarget } from "../../targets/build.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { COVERAGE } from "../../targets/variants.js";
import { invocation, readsStdin } from "./invocation.js";
import { encodeRequest, type InputResult, ReplyDecoder } from "./protocol.js";

export interface ExecutorOptions {
  /** The target's own by default. */
  limits?: InputLimits;
  /** Fixes the address layout and the clock, so that a result repeats. On by default. */
  pinned?: boolean;
}

interface Request {
  bytes: Buffer;
  /** How many servers ended while this request was the one being served. */
  deaths: number;
  resolve(result: InputResult): void;
  reject(error: unknown): void;
}

/** Enough inputs in flight that the server never waits for us. */
const WINDOW = 32;
/** The server enforces each input's limits. This only catches a server that has itself stopped answering. */
const SILENCE_SECONDS = 120;

/** Runs inputs in order through a resident fork server in the sandbox, and starts a new server if that one dies. */
export class Executor {
  private readonly queue: Request[] = [];
  private server: SandboxProcess | undefined;
  private life: Promise<void> | undefined;
  private silence: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly context: Context,
    private readonly target: NativeTarget,
    private readonly options: ExecutorOptions = {},
  ) {}

  /** With `watched` counters, the run ends when one of them first goes up, and the result has the call stack. */
  async run(input: Uint8Array, watched: readonly number[] = []): Promise<InputResult> {
    checkSize("The input", input.length, MAX_INPUT_BYTES);
    throwIfCancelled(this.context.signal);
    if (this.closed) throw new Error("The executor is closed");
    return new Promise((resolve, reject) => {
      const request = { bytes: encodeRequest(input, watched), deaths: 0, resolve, reject };
      if (this.queue.push(request) === 1) this.silence?.refresh();
      this.server?.stdin.write(request.bytes);
      this.life ??= this.live();
    });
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

  async close(): Promise<void> {
    this.closed = true;
    this.server?.kill();
    await this.life;
  }

  private async live(): Promise<void> {
    try {
      while (this.queue.length > 0) await this.serveUntilDeath();
    } catch (error) {
      for (const request of this.queue.splice(0)) request.reject(error);
    }
    this.life = undefined;
  }

  private async serveUntilDeath(): Promise<void> {
    const { name } = this.target;
    const { cpuSeconds } = this.options.limits ?? this.target.limits;
    const server = await this.spawn();
    let fault: string | undefined;
    const abandon = (reason: string): void => {
      fault ??= reason;
      server.kill();
    };
    const stderr = new Output(8 * KiB);
    const decoder = new ReplyDecoder((result) => {
      this.silence?.refresh();
      this.queue.shift()?.resolve(result);
    });
    server.stderr.on("data", (chunk: Buffer) => stderr.add(chunk));
    server.stdout.on("data", (chunk: Buffer) => {
      try {
        if (!fault) decoder.add(chunk);
      } catch (error) {
        abandon(messageOf(error));
      }
    });
    this.server = server;
    this.silence = setTimeout(
      () => this.queue.length > 0 && abandon("it stopped answering"),
      (SILENCE_SECONDS + 100 * cpuSeconds) * 1000,
    );
    if (this.closed) server.kill();
    for (const { bytes } of this.queue) server.stdin.write(bytes);

    const ending = await server.ending.finally(() => {
      clearTimeout(this.silence);
      this.server = this.silence = undefined;
    });
    if (this.closed || this.context.signal.aborted) throw new Interrupted("Interrupted.");
    const reason = `${fault ?? `it ${describeEnding(ending)}`}.\n${lastLines(stderr.text, 10)}`.trimEnd();
    if (!decoder.greeted) throw new BranchmarkError(`${name} does not start: ${reason}`);
    // The counters died with the server, so there is no verdict to give. The other inputs go on.
    const [current] = this.queue;
    if (current && ++current.deaths === 2)
      this.queue.shift()?.reject(new ServerKilled(`An input twice took down the fork server of ${name}: ${reason}`));
  }

  private async spawn(): Promise<SandboxProcess> {
    const { context, target } = this;
    const { out } = await buildTarget(context, target, COVERAGE);
    const { limits = target.limits, pinned = true } = this.options;
    const settings = [
      Math.round(limits.cpuSeconds * 1e6),
      limits.memoryBytes,
      MAX_INPUT_BYTES,
      Number(pinned),
      Number(readsStdin(target)),
    ];
    return context.sandbox.spawn({
      argv: invocation(target),
      root: "toolchain",
      mounts: [{ host: out, path: "/out" }],
      env: { BRANCHMARK_SERVE: settings.join(" "), LLVM_PROFILE_FILE: "/dev/null" },
      limits: { memoryBytes: 2 * limits.memoryBytes + 2 * GiB, processes: 128, fileBytes: 256 * MiB },
      signal: context.signal,
    });
  }
}

/** One input has no result. The executor still works. */
export class ServerKilled extends BranchmarkError {}

/** The warm executor that all grading of this target shares. */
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
