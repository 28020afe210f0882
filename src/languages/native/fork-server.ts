import type { Context } from "../../core/context.js";
import type { SandboxProcess } from "../../core/sandbox.js";
import type { InputLimits } from "../../core/target.js";
import { ServerKilled } from "../../execution/coverage/executor.js";
import type { InputOutcome } from "../../execution/coverage/results.js";
import { describeEnding, isKillingSignal, Output } from "../../sandbox/exec.js";
import { BranchmarkError, Interrupted, messageOf, throwIfCancelled } from "../../support/errors.js";
import { lastLines } from "../../support/text.js";
import { GiB, KiB, MiB } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { toolchainOf } from "./build/tools.js";
import type { NativeTarget } from "./definition.js";
import { invocation, readsStdin } from "./invocation.js";
import { ReplyDecoder, type ReplyFormat } from "./protocol.js";

export interface ServerSetup<Result> {
  /** Gives the folder of the build that has the server in it. */
  out(): Promise<string>;
  format: ReplyFormat<Result>;
  limits: InputLimits;
  pinned: boolean;
  env: Record<string, string>;
  sparseMemory?: boolean;
}

interface Request<Result> {
  bytes: Buffer;
  /** How many servers ended while this request was the one being served. */
  deaths: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** The server enforces each input's limits. This only catches a server that has itself stopped answering. */
const SILENCE_SECONDS = 120;
/** The status with which the server says that a system call failed. */
const OWN_FAILURE = 70;
const TRIES_WHILE_KILLED = 3;

/** Sends requests in order to a resident fork server in the sandbox, and starts a new server if that one dies. */
export class ForkServer<Result extends { end: InputOutcome }> {
  private readonly queue: Request<Result>[] = [];
  private server: SandboxProcess | undefined;
  private life: Promise<void> | undefined;
  private silence: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly context: Context,
    private readonly target: NativeTarget,
    private readonly setup: ServerSetup<Result>,
  ) {}

  /** The machine kills a process when it is short of memory. An input that kills itself does so every time. */
  async ask(bytes: Buffer): Promise<Result> {
    for (let tries = 1; ; tries++) {
      const result = await this.askOnce(bytes);
      const wasKilled = result.end.outcome === "crash" && isKillingSignal(result.end.signal);
      if (!wasKilled || tries === TRIES_WHILE_KILLED) return result;
      if (this.closed) throw new Interrupted("Interrupted.");
    }
  }

  private askOnce(bytes: Buffer): Promise<Result> {
    throwIfCancelled(this.context.signal);
    if (this.closed) throw new Error("The executor is closed");
    return new Promise((resolve, reject) => {
      if (this.queue.push({ bytes, deaths: 0, resolve, reject }) === 1) this.silence?.refresh();
      this.server?.stdin.write(bytes);
      this.life ??= this.live();
    });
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
    const { cpuSeconds } = this.setup.limits;
    const server = await this.spawn();
    let fault: string | undefined;
    const abandon = (reason: string): void => {
      fault ??= reason;
      server.kill();
    };
    const stderr = new Output(8 * KiB);
    const decoder = new ReplyDecoder(this.setup.format, (result) => {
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
    if (!current || ++current.deaths < 2) return;
    // The second server had run nothing before, so a call of its own that failed is the machine's doing.
    if (ending.ended === "exited" && ending.code === OWN_FAILURE)
      throw new BranchmarkError(`The fork server of ${name} failed: ${reason}`);
    this.queue.shift()?.reject(new ServerKilled(`An input twice took down the fork server of ${name}: ${reason}`));
  }

  private async spawn(): Promise<SandboxProcess> {
    const { context, target } = this;
    const { out, limits, pinned, env, sparseMemory } = this.setup;
    const settings = [
      Math.round(limits.cpuSeconds * 1e6),
      limits.memoryBytes,
      MAX_INPUT_BYTES,
      Number(pinned),
      Number(readsStdin(target)),
    ];
    return context.sandbox.spawn({
      argv: invocation(target),
      root: toolchainOf(context, target),
      mounts: [{ host: await out(), path: "/out" }],
      env: { ...env, BRANCHMARK_SERVE: settings.join(" ") },
      limits: { memoryBytes: 2 * limits.memoryBytes + 2 * GiB, sparseMemory, processes: 128, fileBytes: 256 * MiB },
      signal: context.signal,
    });
  }
}
