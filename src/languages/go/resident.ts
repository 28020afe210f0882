import { createInterface } from "node:readline";
import type { Context } from "../../core/context.js";
import type { Command, Ending, SandboxProcess } from "../../core/sandbox.js";
import { type Answer, Conversation } from "../../execution/conversation.js";
import { describeEnding, Output } from "../../sandbox/exec.js";
import { BranchmarkError } from "../../support/errors.js";
import { lastLines } from "../../support/text.js";
import { KiB } from "../../support/units.js";

const START_SECONDS = 300;
const KEPT_OUTPUT_BYTES = 16 * KiB;

/** One of the programs of `runtime/go`, in a sandbox. It answers one request at a time. */
export class Resident {
  readonly conversation: Conversation;
  private readonly printed = new Output(KEPT_OUTPUT_BYTES);

  private constructor(context: Context, child: SandboxProcess) {
    this.conversation = new Conversation(context, child);
    child.stderr.on("data", (chunk: Buffer) => this.printed.add(chunk));
    createInterface({ input: child.stdout }).on("line", (line) => this.conversation.receive(line));
  }

  /** A process that does not start is our failure, never a test's. */
  static async start(context: Context, name: string, command: Command): Promise<Resident> {
    const resident = new Resident(context, await context.sandbox.spawn({ ...command, signal: context.signal }));
    const answer = await resident.ask({}, START_SECONDS);
    if ("lost" in answer) throw resident.failure(`${name} did not start: it`, answer.lost);
    return resident;
  }

  ask<T>(request: object, wallSeconds: number): Promise<Answer<T>> {
    return this.conversation.ask((token) => `${JSON.stringify({ ...request, token })}\n`, wallSeconds);
  }

  failure(subject: string, ending: Ending): BranchmarkError {
    return new BranchmarkError(`${subject} ${describeEnding(ending)}.\n${lastLines(this.printed.text, 15)}`.trim());
  }
}
