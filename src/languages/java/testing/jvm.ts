import type { Context } from "../../../core/context.js";
import type { Ending, Limits, Mount, SandboxProcess } from "../../../core/sandbox.js";
import { type Answer, Conversation } from "../../../execution/conversation.js";
import { describeEnding, Output } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { byteView, lastLines } from "../../../support/text.js";
import { GiB, KiB, MiB } from "../../../support/units.js";
import type { Jdk } from "../build/layout.js";

export type Value = string | number | Uint8Array | undefined | readonly Value[] | { [name: string]: Value };
export type Request = Record<string, Value>;

export const JVM_LIMITS = { memoryBytes: 6 * GiB, processes: 1024, fileBytes: 256 * MiB };
/** Touching a new page of memory is slow, most of all on a virtual machine. */
export const LARGE_PAGES = "-XX:+UseTransparentHugePages";
/** A resident JVM has many short tasks, whose code would otherwise be interpreted for most of each. */
export const COMPILES_EARLY = "-XX:CompileThresholdScaling=0.2";
const START_SECONDS = 300;
const MAX_REPLY_BYTES = 480 * MiB;
const MAX_INT = 2 ** 31 - 1;

/** Runs a JDK in the `agent` root, which has no clean copy of any project. The host's `/usr` may have one. */
export function withJdk(jdk: Jdk, mounts: Mount[]): { root: "agent"; mounts: Mount[]; env: Record<string, string> } {
  return {
    root: "agent",
    mounts: [{ host: jdk.home, path: "/jdk" }, ...mounts],
    env: { LD_LIBRARY_PATH: "/jdk/native" },
  };
}

/** A value starts with a letter for its type, and four bytes for its size. For an integer they are its value. */
function header(type: string, size: number): Buffer {
  const bytes = Buffer.alloc(5, type);
  bytes.writeInt32BE(size, 1);
  return bytes;
}

/** Appends a value to `parts`, in the form that `Request.java` reads. */
function encodeInto(parts: Uint8Array[], value: Value): void {
  if (typeof value === "number") {
    parts.push(header("i", Math.min(Math.ceil(value), MAX_INT)));
  } else if (typeof value === "string") {
    const bytes = Buffer.from(value);
    parts.push(header("s", bytes.length), bytes);
  } else if (value instanceof Uint8Array) {
    parts.push(header("b", value.length), value);
  } else if (Array.isArray(value)) {
    parts.push(header("l", value.length));
    for (const item of value) encodeInto(parts, item);
  } else {
    const fields = Object.entries(value ?? {}).filter(([, field]) => field !== undefined);
    parts.push(header("m", fields.length));
    for (const [name, field] of fields) {
      encodeInto(parts, name);
      encodeInto(parts, field);
    }
  }
}

function encode(request: Request): Buffer {
  const parts: Uint8Array[] = [];
  encodeInto(parts, request);
  return Buffer.concat(parts);
}

export interface JvmCommand {
  jdk: Jdk;
  /** The command that takes the JVM's arguments, where it is not the JDK's `java`. */
  program?: string[];
  args: string[];
  mounts: Mount[];
  cwd?: string;
  env?: Record<string, string>;
  limits?: Limits;
  /** The first request, which configures the JVM. */
  hello: Request;
  /** Ends this process alone. It then counts as lost. */
  signal?: AbortSignal;
}

const nothingPrinted = (): Record<"stdout" | "stderr", Output> => ({
  stdout: new Output(16 * KiB),
  stderr: new Output(16 * KiB),
});

/** A JVM in a sandbox that answers one request at a time. */
export class Jvm {
  private readonly errors = new Output(8 * KiB);
  private readonly conversation: Conversation;
  private line: Buffer[] = [];
  private lineBytes = 0;
  requests = 0;
  /** What the process itself wrote since the last request began. It is all that a lost JVM leaves. */
  printed = nothingPrinted();

  private constructor(
    private readonly context: Context,
    private readonly child: SandboxProcess,
  ) {
    child.stderr.on("data", (chunk: Buffer) => {
      this.errors.add(chunk);
      this.printed.stderr.add(chunk);
    });
    child.stdout.on("data", (chunk: Buffer) => {
      this.printed.stdout.add(chunk);
      this.receive(chunk);
    });
    this.conversation = new Conversation(context, child);
  }

  /** A JVM that does not start is our failure, never a test's. */
  static async start(context: Context, command: JvmCommand): Promise<Jvm> {
    const { jdk, program = ["/jdk/bin/java"], args, mounts, cwd, env, limits = JVM_LIMITS, hello, signal } = command;
    // In short runs on few cores, the optimising compiler and a parallel collector cost more than they give.
    const collector = args.some((arg) => /^-XX:\+Use\w+GC$/.test(arg)) ? [] : ["-XX:+UseSerialGC"];
    const tuning = [...collector, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-XX:+DisplayVMOutputToStderr"];
    const place = withJdk(jdk, mounts);
    const child = await context.sandbox.spawn({
      ...place,
      env: { ...place.env, ...env },
      argv: [...program, ...tuning, ...args],
      cwd,
      limits,
      signal: context.signal,
    });
    const jvm = new Jvm(context, child);
    const answer = await jvm.ask(hello, START_SECONDS);
    if ("lost" in answer) throw jvm.failure("The JVM did not start: it", answer.lost);
    jvm.conversation.endWith(signal);
    return jvm;
  }

  ask<T>(request: Request, wallSeconds: number): Promise<Answer<T>> {
    this.requests++;
    this.printed = nothingPrinted();
    return this.conversation.ask((token) => encode({ ...request, token }), wallSeconds);
  }

  /** Waits for a JVM that has begun to exit, and kills it when the time is up. */
  async endsWithin(seconds: number): Promise<Ending> {
    const timer = setTimeout(this.child.kill, seconds * 1000);
    const ending = await this.child.ending.finally(() => clearTimeout(timer));
    throwIfCancelled(this.context.signal);
    return ending;
  }

  failure(subject: string, ending: Ending): BranchmarkError {
    return new BranchmarkError(`${subject} ${describeEnding(ending)}.\n${lastLines(this.errors.text, 15)}`.trim());
  }

  close(): Promise<void> {
    return this.conversation.close();
  }

  private receive(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      this.addToLine(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    this.addToLine(chunk.subarray(start));
  }

  /** A test can print without end, so only the start of a line is kept unless the line is a reply. */
  private addToLine(part: Buffer): void {
    const isWanted = this.lineBytes < KiB || this.isReply();
    this.lineBytes += part.length;
    if (isWanted && this.lineBytes <= MAX_REPLY_BYTES) this.line.push(part);
  }

  private endLine(): void {
    if (this.isReply()) this.conversation.receive(byteView(Buffer.concat(this.line)));
    this.line = [];
    this.lineBytes = 0;
  }

  /** Whether the current line starts with the token of the open request. */
  private isReply(): boolean {
    const { token } = this.conversation;
    if (token === undefined || this.lineBytes < token.length) return false;
    const start = Buffer.concat(this.line.slice(0, token.length + 1), token.length);
    return byteView(start) === token;
  }
}
