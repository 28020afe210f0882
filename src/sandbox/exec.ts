import { readFileSync } from "node:fs";
import { constants } from "node:os";
import type { Command, Ending, Limits, Sandbox } from "../core/sandbox.js";
import { packageFile } from "../support/package-files.js";
import { KiB } from "../support/units.js";
import { watchingDisk, writableFolders } from "./disk-watch.js";

const MAX_TAIL_BYTES = 64 * KiB;
const DEFAULT_OUTPUT_BYTES = 64 * KiB;

/** The start and the end of a stream, in bounded memory. */
export class Output {
  private readonly head: Buffer[] = [];
  private tail: Buffer = Buffer.alloc(0);
  private readonly tailBytes: number;
  /** How much was written, kept or not. */
  size = 0;

  constructor(private readonly maxBytes: number) {
    this.tailBytes = Math.min(Math.floor(maxBytes / 2), MAX_TAIL_BYTES);
  }

  add(chunk: Buffer): void {
    const room = Math.max(0, this.maxBytes - this.tailBytes - this.size);
    if (room > 0) this.head.push(chunk.subarray(0, room));
    if (room < chunk.length) {
      const joined = Buffer.concat([this.tail, chunk.subarray(room)]);
      this.tail = joined.subarray(Math.max(0, joined.length - this.tailBytes));
    }
    this.size += chunk.length;
  }

  get omitted(): number {
    return Math.max(0, this.size - this.maxBytes);
  }

  get bytes(): Buffer {
    return Buffer.concat([...this.head, this.tail]);
  }

  /** The output as text. It says where bytes were left out, and shows invalid UTF-8 as U+FFFD. */
  get text(): string {
    if (this.omitted === 0) return this.bytes.toString();
    return `${Buffer.concat(this.head)}\n[${this.omitted} bytes left out]\n${this.tail}`;
  }
}

export interface Execution extends Command {
  stdin?: Uint8Array | string;
  /** How much of each stream to keep. */
  outputBytes?: number;
}

export type CommandEnding = Ending | { ended: "out-of-space" };

export type Executed = CommandEnding & { stdout: Output; stderr: Output };

/** Runs a command to its end. */
export async function exec(
  sandbox: Sandbox,
  { stdin, outputBytes = DEFAULT_OUTPUT_BYTES, ...command }: Execution,
): Promise<Executed> {
  command.quota?.include(writableFolders(command));
  const child = await sandbox.spawn(command);
  const stdout = new Output(outputBytes);
  const stderr = new Output(outputBytes);
  child.stdout.on("data", (chunk: Buffer) => stdout.add(chunk));
  child.stderr.on("data", (chunk: Buffer) => stderr.add(chunk));
  child.stdin.end(stdin);
  const ending = await watchingDisk(child, command, () => child.ending);
  if (command.quota?.reached.aborted) return { ended: "out-of-space", stdout, stderr };
  return { ...ending, stdout, stderr };
}

/** A command line that runs `argv` with no input, and with all its output on `stdout` through a real pipe. */
export function piped(argv: string[]): string[] {
  return ["bash", "-c", readFileSync(packageFile("runtime/shell/piped.sh"), "utf8"), "bash", ...argv];
}

/** A shell reports a process that a signal ended with this code plus the signal's number. */
const SIGNAL_CODE_BASE = 128;

/** The exit code of a command that SIGKILL ended. */
export const KILLED = SIGNAL_CODE_BASE + constants.signals.SIGKILL;
const OUT_OF_CPU = SIGNAL_CODE_BASE + constants.signals.SIGXCPU;

/** Why a sandbox stops its command. */
export type StopReason = "timeout" | "out-of-memory" | "killed";

/** The ending of a command that the sandbox did not stop. The kernel enforces the CPU limit, with SIGXCPU. */
export function endingOf(code: number, { cpuSeconds }: Limits): Ending {
  if (cpuSeconds !== undefined && code === OUT_OF_CPU) return { ended: "timeout" };
  return { ended: "exited", code };
}

/** An operator, a supervisor or a kernel that is short of memory sends these. */
export const KILLING_SIGNALS = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const;

export const isKillingSignal = (signal: number): boolean =>
  KILLING_SIGNALS.some((name) => constants.signals[name] === signal);

/** Whether the command ended by a kill that was not ours: the machine's, as when memory is short, or the command's own. */
export const wasKilled = (ending: CommandEnding): boolean =>
  ending.ended === "exited" && isKillingSignal(ending.code - SIGNAL_CODE_BASE);

export function succeeded(ending: CommandEnding): boolean {
  return ending.ended === "exited" && ending.code === 0;
}

/** Completes the sentence "The command ...". */
export function describeEnding(ending: CommandEnding): string {
  if (ending.ended === "exited") return `exited with code ${ending.code}`;
  return {
    timeout: "ran out of time",
    "out-of-memory": "ran out of memory",
    "out-of-space": "wrote more than its folders may hold",
    killed: "was stopped",
  }[ending.ended];
}
