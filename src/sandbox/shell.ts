import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Command, Ending, Sandbox, SandboxProcess } from "../core/sandbox.js";
import { packageFile } from "../support/package-files.js";
import { watchingDisk, writableFolders } from "./disk-watch.js";
import { type CommandEnding, Output } from "./exec.js";

const STATUS_DIGITS = 3;
/** A sandbox that nobody uses is not worth its memory. */
const IDLE_MS = 10_000;

export interface ShellCall {
  /** For bash. It cannot hold a NUL. */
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
    private readonly setting: Omit<Command, "argv">,
  ) {}

  async run(call: ShellCall): Promise<ShellResult> {
    await this.warming;
    const resident = this.takeIdle() ?? (await this.start());
    const { setting } = this;
    setting.quota?.include(writableFolders(setting));
    const { result, reusable } = await watchingDisk(resident, setting, () => runIn(resident, call));
    if (setting.quota?.reached.aborted) return { ended: "out-of-space", output: result.output };
    if (reusable) this.park(resident);
    return result;
  }

  /** Starts a sandbox ahead of the first command. If that fails, the command meets the failure again. */
  warm(): void {
    this.warming ??= this.start().then(
      (resident) => this.park(resident),
      () => {},
    );
  }

  /** Ends its processes. A later command starts them again. */
  async close(): Promise<void> {
    await this.warming;
    for (const resident of this.all) this.retire(resident);
    await Promise.allSettled([...this.all].map(({ ending }) => ending));
  }

  private async start(): Promise<SandboxProcess> {
    const script = readFileSync(packageFile("runtime/shell/resident.sh"), "utf8");
    const resident = await this.sandbox.spawn({ ...this.setting, argv: ["bash", "-c", script] });
    this.all.add(resident);
    resident.stderr.resume();
    const forget = (): void => {
      this.wake(resident);
      this.all.delete(resident);
    };
    resident.ending.then(forget, forget);
    return resident;
  }

  private park(resident: SandboxProcess): void {
    this.idle.set(resident, setTimeout(() => this.retire(resident), IDLE_MS).unref());
  }

  private takeIdle(): SandboxProcess | undefined {
    const [resident] = this.idle.keys();
    if (resident) this.wake(resident);
    return resident;
  }

  private wake(resident: SandboxProcess): void {
    clearTimeout(this.idle.get(resident));
    this.idle.delete(resident);
  }

  private retire(resident: SandboxProcess): void {
    this.wake(resident);
    resident.kill();
  }
}

/** A command can end or stall the shell that runs it. It then meets the sandbox's ending or its own time limit. */
async function runIn(
  resident: SandboxProcess,
  { command, wallSeconds, outputBytes, signal }: ShellCall,
): Promise<{ result: ShellResult; reusable: boolean }> {
  const mark = randomUUID();
  const output = new Output(outputBytes);
  let held: Buffer = Buffer.alloc(0);
  let stopped: Ending | undefined;
  const stop = (ended: "timeout" | "killed"): void => {
    stopped ??= { ended };
    resident.kill();
  };
  const abort = (): void => stop("killed");
  const deadline = setTimeout(stop, wallSeconds * 1000, "timeout");
  signal.addEventListener("abort", abort);
  const marked = new Promise<number>((resolve) => {
    resident.stdout.on("data", (chunk: Buffer) => {
      held = Buffer.concat([held, chunk]);
      const at = held.indexOf(mark);
      const upTo = at >= 0 ? at : Math.max(0, held.length - mark.length);
      output.add(held.subarray(0, upTo));
      held = held.subarray(upTo);
      if (at < 0 || held.length < mark.length + STATUS_DIGITS) return;
      resolve(Number(held.toString("latin1", mark.length, mark.length + STATUS_DIGITS)));
      held = Buffer.alloc(0);
    });
  });
  if (signal.aborted) abort();
  else resident.stdin.write(`${mark}\0${command}\0`);
  try {
    const code = await Promise.race([marked, resident.ending]);
    if (typeof code === "number" && !stopped) return { result: { ended: "exited", code, output }, reusable: true };
    const ending = await resident.ending;
    output.add(held);
    return { result: { ...(ending.ended === "killed" && stopped ? stopped : ending), output }, reusable: false };
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener("abort", abort);
    resident.stdout.removeAllListeners("data");
  }
}
