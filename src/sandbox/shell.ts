import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Command, Ending, Sandbox, SandboxProcess } from "../core/sandbox.js";
import { packageFile } from "../support/package-files.js";
import { byteView } from "../support/text.js";
import { watchingDisk, writableFolders } from "./disk-watch.js";
import { type CommandEnding, Output } from "./exec.js";

/** After each command, the resident shell prints the marker that it was sent, and the exit code in so many digits. */
const STATUS_DIGITS = 3;
/** A sandbox that nobody uses is not worth its memory. */
const IDLE_MS = 10_000;

export interface ShellCall {
  /** A bash command line. It cannot contain a NUL. */
  command: string;
  wallSeconds: number;
  outputBytes: number;
  signal: AbortSignal;
}

export type ShellResult = CommandEnding & { output: Output };

/**
 * Runs bash commands that trust one another, such as one agent's, in a sandbox that stays up between them. Starting one
 * takes far longer than most commands do. No process of a command outlives it, and calls at the same time get a sandbox each.
 */
export class Shell {
  private readonly all = new Set<SandboxProcess>();
  private readonly idle = new Map<SandboxProcess, NodeJS.Timeout>();
  private warming: Promise<void> | undefined;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly baseCommand: Omit<Command, "argv">,
  ) {}

  async run(call: ShellCall): Promise<ShellResult> {
    await this.warming;
    const resident = this.takeIdle() ?? (await this.start());
    const { baseCommand } = this;
    baseCommand.quota?.include(writableFolders(baseCommand));
    const { result, reusable } = await watchingDisk(resident, baseCommand, () => runIn(resident, call));
    if (baseCommand.quota?.reached.aborted) return { ended: "out-of-space", output: result.output };
    if (reusable) this.markIdle(resident);
    return result;
  }

  /** Starts a sandbox ahead of the first command. If that fails, the command meets the failure again. */
  warm(): void {
    this.warming ??= this.start().then(
      (resident) => this.markIdle(resident),
      () => {},
    );
  }

  /** Ends its processes. A later command starts them again. */
  async close(): Promise<void> {
    await this.warming;
    for (const resident of this.all) this.stop(resident);
    await Promise.allSettled([...this.all].map(({ ending }) => ending));
  }

  private async start(): Promise<SandboxProcess> {
    const script = readFileSync(packageFile("runtime/shell/resident.sh"), "utf8");
    const resident = await this.sandbox.spawn({ ...this.baseCommand, argv: ["bash", "-c", script] });
    this.all.add(resident);
    resident.stderr.resume();
    const forget = (): void => {
      this.unmarkIdle(resident);
      this.all.delete(resident);
    };
    resident.ending.then(forget, forget);
    return resident;
  }

  private markIdle(resident: SandboxProcess): void {
    this.idle.set(resident, setTimeout(() => this.stop(resident), IDLE_MS).unref());
  }

  private takeIdle(): SandboxProcess | undefined {
    const [resident] = this.idle.keys();
    if (resident) this.unmarkIdle(resident);
    return resident;
  }

  private unmarkIdle(resident: SandboxProcess): void {
    clearTimeout(this.idle.get(resident));
    this.idle.delete(resident);
  }

  private stop(resident: SandboxProcess): void {
    this.unmarkIdle(resident);
    resident.kill();
  }
}

/**
 * Sends one command to a resident shell, and collects its output up to the marker. If the command ends or stalls that
 * shell, the result is the sandbox's ending or a timeout, and the shell cannot be used again.
 */
async function runIn(
  resident: SandboxProcess,
  { command, wallSeconds, outputBytes, signal }: ShellCall,
): Promise<{ result: ShellResult; reusable: boolean }> {
  const marker = randomUUID();
  const output = new Output(outputBytes);
  // The last bytes read, which are kept out of `output` since they may be the start of the marker.
  let pending: Buffer = Buffer.alloc(0);
  let stopped: Ending | undefined;
  const stop = (ended: "timeout" | "killed"): void => {
    stopped ??= { ended };
    resident.kill();
  };
  const abort = (): void => stop("killed");
  const deadline = setTimeout(stop, wallSeconds * 1000, "timeout");
  signal.addEventListener("abort", abort);
  const exitCode = new Promise<number>((resolve) => {
    resident.stdout.on("data", (chunk: Buffer) => {
      pending = Buffer.concat([pending, chunk]);
      const markerAt = pending.indexOf(marker);
      const outputEnd = markerAt >= 0 ? markerAt : Math.max(0, pending.length - marker.length);
      output.add(pending.subarray(0, outputEnd));
      pending = pending.subarray(outputEnd);
      const status = pending.subarray(marker.length, marker.length + STATUS_DIGITS);
      if (markerAt < 0 || status.length < STATUS_DIGITS) return;
      resolve(Number(byteView(status)));
      pending = Buffer.alloc(0);
    });
  });
  if (signal.aborted) abort();
  else resident.stdin.write(`${marker}\0${command}\0`);
  try {
    const code = await Promise.race([exitCode, resident.ending]);
    if (typeof code === "number" && !stopped) return { result: { ended: "exited", code, output }, reusable: true };
    const ending = await resident.ending;
    output.add(pending);
    // The sandbox knows only that it was killed, and `stopped` says why.
    const cause = ending.ended === "killed" && stopped ? stopped : ending;
    return { result: { ...cause, output }, reusable: false };
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener("abort", abort);
    resident.stdout.removeAllListeners("data");
  }
}
