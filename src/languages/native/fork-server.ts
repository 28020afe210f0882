import type { Context } from "../../core/context.js";
import type { SandboxProcess } from "../../core/sandbox.js";
import type { InputLimits } from "../../core/target.js";
import { ServerKilled } from "../../execution/coverage/executor.js";
import type { InputOutcome } from "../../execution/coverage/results.js";
import { TRIES_WHILE_KILLED } from "../../execution/faults/killed.js";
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
/** The wait is longer by this many times an input's CPU limit. */
const SILENCE_PER_CPU_SECOND = 100;
/** The status with which the server says that a system call failed. */
const OWN_FAILURE = 70;
/** A request fails once this many servers have died while serving it. */
const MAX_DEATHS = 2;
const SHOWN_ERROR_LINES = 10;

/** Sends requests in order to a resident fork server in the sandbox, and starts a new server if that one dies. */
export class ForkServer<Result extends { end: InputOutcome }> {
  private readonly queue: Request<Result>[] = [];
  private server: SandboxProcess | undefined;
  private serving: Promise<void> | undefined;
  private silenceTimer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly context: Context,
    private readonly target: NativeTarget,
    private readonly setup: ServerSetup<Result>,
  ) {}

  /**
   * A run that was killed is tried again, because the machine kills processes when it is short of memory. An input
   * that kills its own process does so on every try.
   */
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
      this.queue.push({ bytes, deaths: 0, resolve, reject });
      if (this.queue.length === 1) this.silenceTimer?.refresh();
      this.server?.stdin.write(bytes);
      this.serving ??= this.serveQueue();
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    this.server?.kill();
    await this.serving;
  }

  private async serveQueue(): Promise<void> {
    try {
      while (this.queue.length > 0) await this.serveUntilDeath();
    } catch (error) {
      for (const request of this.queue.splice(0)) request.reject(error);
    }
    this.serving = undefined;
  }

  private async serveUntilDeath(): Promise<void> {
    const { name } = this.target;
    const { cpuSeconds } = this.setup.limits;
    const server = await this.spawn();
    let abandonedFor: string | undefined;
    const abandon = (reason: string): void => {
      abandonedFor ??= reason;
      server.kill();
    };
    const stderr = new Output(8 * KiB);
    const decoder = new ReplyDecoder(this.setup.format, (result) => {
      this.silenceTimer?.refresh();
      this.queue.shift()?.resolve(result);
    });
    server.stderr.on("data", (chunk: Buffer) => stderr.add(chunk));
    server.stdout.on("data", (chunk: Buffer) => {
      try {
        if (!abandonedFor) decoder.add(chunk);
      } catch (error) {
        abandon(messageOf(error));
      }
    });
    this.server = server;
    const silenceMs = (SILENCE_SECONDS + SILENCE_PER_CPU_SECOND * cpuSeconds) * 1000;
    this.silenceTimer = setTimeout(() => {
      if (this.queue.length > 0) abandon("it stopped answering");
    }, silenceMs);
    if (this.closed) server.kill();
    for (const { bytes } of this.queue) server.stdin.write(bytes);

    const ending = await server.ending.finally(() => {
      clearTimeout(this.silenceTimer);
      this.server = undefined;
      this.silenceTimer = undefined;
    });
    if (this.closed || this.context.signal.aborted) throw new Interrupted("Interrupted.");
    const cause = abandonedFor ?? `it ${describeEnding(ending)}`;
    const reason = `${cause}.\n${lastLines(stderr.text, SHOWN_ERROR_LINES)}`.trimEnd();
    if (!decoder.greeted) throw new BranchmarkError(`${name} does not start: ${reason}`);
    // The counters died with the server, so there is no verdict to give. The other inputs go on.
    const [current] = this.queue;
    if (!current) return;
    current.deaths++;
    if (current.deaths < MAX_DEATHS) return;
    // The second server had run no earlier input, so a failed system call is the machine's fault and not an input's.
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
