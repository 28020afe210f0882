import { createInterface } from "node:readline";
import type { Context } from "../../../core/context.js";
import type { Command, Ending, SandboxProcess } from "../../../core/sandbox.js";
import { type Answer, Conversation } from "../../../execution/conversation.js";
import { describeEnding, Output } from "../../../sandbox/exec.js";
import { BranchmarkError } from "../../../support/errors.js";
import { lastLines } from "../../../support/text.js";
import { GiB, KiB, MiB } from "../../../support/units.js";

export type Launch = Pick<Command, "argv" | "mounts" | "cwd" | "env">;

/** V8 and WebAssembly reserve far more memory than they use. */
const LIMITS = {
  memoryBytes: 4 * GiB,
  sparseMemory: true,
  sharedMemoryBytes: 256 * MiB,
  processes: 512,
  fileBytes: 256 * MiB,
};
const START_SECONDS = 300;
const MAX_REPLY_BYTES = 256 * MiB;
const KEPT_OUTPUT_BYTES = 16 * KiB;
/** Moves standard output to descriptor 3, for replies. Whatever the process prints goes to standard error. */
const WITH_CHANNEL = ["sh", "-c", 'exec "$@" 3>&1 >&2', "sh"];

/** A process in a sandbox that answers one request at a time, in the protocol of `runtime/python/supervisor.py`. */
export class Resident {
  private readonly conversation: Conversation;
  private received = 0;
  requests = 0;
  /** What the process itself wrote since the last request began. */
  printed = new Output(KEPT_OUTPUT_BYTES);

  private constructor(context: Context, child: SandboxProcess) {
    this.conversation = new Conversation(context, child);
    child.stderr.on("data", (chunk: Buffer) => this.printed.add(chunk));
    child.stdout.on("data", (chunk: Buffer) => {
      this.received += chunk.length;
      if (this.received > MAX_REPLY_BYTES) child.kill();
    });
    createInterface({ input: child.stdout }).on("line", (line) => this.conversation.receive(line));
  }

  /** A process that does not start is our failure, never a test's. `signal` ends it later, and it then counts as lost. */
  static async start(context: Context, name: string, launch: Launch, signal?: AbortSignal): Promise<Resident> {
    const argv = [...WITH_CHANNEL, ...launch.argv];
    const child = await context.sandbox.spawn({
      ...launch,
      argv,
      root: "agent",
      limits: LIMITS,
      signal: context.signal,
    });
    const resident = new Resident(context, child);
    const answer = await resident.ask({}, START_SECONDS);
    if ("lost" in answer) throw resident.failure(`${name} did not start: it`, answer.lost);
    resident.conversation.endWith(signal);
    return resident;
  }

  ask(request: object, wallSeconds: number): Promise<Answer<unknown>> {
    this.requests++;
    this.received = 0;
    this.printed = new Output(KEPT_OUTPUT_BYTES);
    return this.conversation.ask((token) => `${JSON.stringify({ ...request, token })}\n`, wallSeconds);
  }

  failure(subject: string, ending: Ending): BranchmarkError {
    return new BranchmarkError(`${subject} ${describeEnding(ending)}.\n${lastLines(this.printed.text, 15)}`.trim());
  }

  close(): Promise<void> {
    return this.conversation.close();
  }
}
