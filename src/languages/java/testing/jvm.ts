import type { Context } from "../../../core/context.js";
import type { Ending, Limits, Mount, SandboxProcess } from "../../../core/sandbox.js";
import { type Answer, Conversation } from "../../../execution/conversation.js";
import { describeEnding, Output } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { lastLines } from "../../../support/text.js";
import { GiB, KiB, MiB } from "../../../support/units.js";
import type { Jdk } from "../build/layout.js";

export type Value = string | number | Uint8Array | undefined | readonly Value[] | { [name: string]: Value };
export type Request = Record<string, Value>;

export const JVM_LIMITS = { memoryBytes: 6 * GiB, processes: 1024, fileBytes: 256 * MiB };
const START_SECONDS = 300;
const MAX_REPLY_BYTES = 480 * MiB;

/** The agent's root has no clean copy of any project, which the host's `/usr` may have. */
export function withJdk(jdk: Jdk, mounts: Mount[]): { root: "agent"; mounts: Mount[]; env: Record<string, string> } {
  return {
    root: "agent",
    mounts: [{ host: jdk.home, path: "/jdk" }, ...mounts],
    env: { LD_LIBRARY_PATH: "/jdk/native" },
  };
}

/** The form that `Request.java` reads. */
function encode(value: Value, parts: Uint8Array[] = []): Uint8Array[] {
  const head = (tag: string, size: number): void => {
    const bytes = Buffer.alloc(5, tag);
    bytes.writeInt32BE(size, 1);
    parts.push(bytes);
  };
  if (typeof value === "number") head("i", Math.min(Math.ceil(value), 2 ** 31 - 1));
  else if (typeof value === "string" || value instanceof Uint8Array) {
    const bytes = typeof value === "string" ? Buffer.from(value) : value;
    head(typeof value === "string" ? "s" : "b", bytes.length);
    parts.push(bytes);
  } else if (Array.isArray(value)) {
    head("l", value.length);
    for (const item of value) encode(item, parts);
  } else {
    const fields = Object.entries(value ?? {}).filter(([, field]) => field !== undefined);
    head("m", fields.length);
    for (const [name, field] of fields) encode(field, encode(name, parts));
  }
  return parts;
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
    // Short runs on few cores: the optimising compiler and a parallel collector cost more than they give.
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
    return this.conversation.ask((token) => Buffer.concat(encode({ ...request, token })), wallSeconds);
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
    for (let rest = chunk; ; ) {
      const end = rest.indexOf("\n");
      const part = end < 0 ? rest : rest.subarray(0, end);
      const wanted = this.lineBytes < KiB || this.isReply();
      this.lineBytes += part.length;
      if (wanted && this.lineBytes <= MAX_REPLY_BYTES) this.line.push(part);
      if (end < 0) return;
      if (this.isReply()) this.conversation.receive(Buffer.concat(this.line).toString("latin1"));
      [this.line, this.lineBytes, rest] = [[], 0, rest.subarray(end + 1)];
    }
  }

  private isReply(): boolean {
    const { token } = this.conversation;
    if (token === undefined || this.lineBytes < token.length) return false;
    return Buffer.concat(this.line.slice(0, token.length + 1), token.length).toString("latin1") === token;
  }
}
