import { randomBytes } from "node:crypto";
import type { Context } from "../core/context.js";
import type { Ending, SandboxProcess } from "../core/sandbox.js";
import { throwIfCancelled } from "../support/errors.js";

export type Answer<T> = { reply: T } | { lost: Ending };

const TOKEN_BYTES = 12;

/**
 * Sends one request at a time to a resident process. A reply is a line of JSON after its request's own random token, so
 * that nothing else which the process prints is mistaken for a reply.
 */
export class Conversation {
  private waiting: { token: string; take(reply: unknown): void; lose(): void } | undefined;
  private hasEnded = false;

  constructor(
    private readonly context: Context,
    private readonly child: SandboxProcess,
  ) {
    // Racing each request against this promise would keep every reply for as long as the process lives.
    const ended = (): void => {
      this.hasEnded = true;
      this.waiting?.lose();
    };
    child.ending.then(ended, ended);
  }

  /** The token of the request that is under way. */
  get token(): string | undefined {
    return this.waiting?.token;
  }

  async ask<T>(encode: (token: string) => string | Uint8Array, wallSeconds: number): Promise<Answer<T>> {
    const token = randomBytes(TOKEN_BYTES).toString("hex");
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      this.child.kill();
    }, wallSeconds * 1000);
    try {
      const replied = await new Promise<{ reply: T } | undefined>((resolve) => {
        this.waiting = { token, take: (reply) => resolve({ reply: reply as T }), lose: () => resolve(undefined) };
        if (this.hasEnded) resolve(undefined);
        else this.child.stdin.write(encode(token));
      });
      const lost = (ending: Ending): Answer<T> => ({ lost: timedOut ? { ended: "timeout" } : ending });
      const answer = replied ?? lost(await this.child.ending);
      throwIfCancelled(this.context.signal);
      return answer;
    } finally {
      clearTimeout(timer);
      this.waiting = undefined;
    }
  }

  receive(line: string): void {
    if (!this.waiting || !line.startsWith(this.waiting.token)) return;
    try {
      this.waiting.take(JSON.parse(line.slice(this.waiting.token.length)));
    } catch {
      // Something else in the process wrote into the middle of the line.
      this.child.kill();
    }
  }

  /** Kills this process, and no other, when `signal` aborts. A request that is under way then counts as lost. */
  endWith(signal: AbortSignal | undefined): void {
    const { kill, ending } = this.child;
    signal?.addEventListener("abort", kill);
    const forget = (): void => signal?.removeEventListener("abort", kill);
    ending.then(forget, forget);
    if (signal?.aborted) kill();
  }

  async close(): Promise<void> {
    this.child.kill();
    await this.child.ending.catch(() => {});
  }
}
