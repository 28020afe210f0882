import { type Assignment, limitReached, type StopReason, type TranscriptEvent } from "../../core/agent.js";
import { type Tokens, tariffOf } from "../models/prices.js";
import type { ParsedReply } from "../protocols/protocol.js";
import type { Route } from "./route.js";

/** This estimates the tokens of a call that the provider did not count. */
const CHARACTERS_PER_TOKEN = 4;
const MAX_CONCURRENT_CALLS = 16;
/** A call's input and its output can each fill the context window. */
const WINDOWS_PER_CALL = 2;

/** Counts an attempt's model calls, and lets one start only within the budget. */
export class Meter {
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly largestCall: { tokens: number; dollars: number };

  constructor(
    private readonly route: Route,
    private readonly assignment: Assignment,
    /** Calls that were answered. */
    public turns: number,
  ) {
    const { pricing, sampling } = route;
    this.largestCall = {
      tokens: WINDOWS_PER_CALL * (pricing.window ?? Number.POSITIVE_INFINITY),
      dollars: tariffOf(pricing, sampling.maxOutput)?.call ?? Number.POSITIVE_INFINITY,
    };
  }

  get limit(): StopReason | undefined {
    if (this.turns >= this.assignment.budget.turns) return "turn-limit";
    return limitReached(this.assignment.allowance());
  }

  /**
   * Runs `call`, or returns the limit that forbids it. A call waits for those under way if they could use up the budget,
   * so an agent passes a limit by one call at most, however many it makes at once.
   */
  async admit(call: () => Promise<void>): Promise<StopReason | undefined> {
    while (this.underWay.size > 0 && !this.hasRoom()) await Promise.race(this.underWay);
    const { limit } = this;
    if (limit) return limit;
    const running = call();
    const settled: Promise<unknown> = running.catch(() => {}).then(() => this.underWay.delete(settled));
    this.underWay.add(settled);
    await settled;
    await running;
    return undefined;
  }

  /** A provider charges for a reply that breaks off or that the agent leaves, but reports little or nothing of it. */
  usageOf(reply: ParsedReply, requestLength: number, failed: boolean): TranscriptEvent {
    const exact = reply.ending && reply.tokens?.inputTokens ? reply.tokens : undefined;
    const counted = exact ?? estimateTokens(reply, requestLength);
    const { hourWriteTokens: _, ...usage } = counted;
    return {
      type: "usage",
      usage: { ...usage, dollars: this.route.pricing.dollars(counted) },
      ...(!exact && { estimated: true }),
      ...(failed && { failed }),
    };
  }

  private hasRoom(): boolean {
    const { size } = this.underWay;
    const left = this.assignment.allowance();
    return (
      size < MAX_CONCURRENT_CALLS &&
      this.turns + size < this.assignment.budget.turns &&
      left.tokens >= size * this.largestCall.tokens &&
      left.dollars >= size * this.largestCall.dollars
    );
  }
}

/** Starts from what the provider did count, and estimates the rest from the lengths of the texts. */
function estimateTokens({ tokens, text, reasoning, calls }: ParsedReply, requestLength: number): Tokens {
  const toolInputs = [...calls.values()].map(({ input }) => input);
  const replyLength = [text, reasoning, ...toolInputs].join("").length;
  return {
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
    ...tokens,
    inputTokens: tokens?.inputTokens || Math.ceil(requestLength / CHARACTERS_PER_TOKEN),
    outputTokens: Math.max(tokens?.outputTokens ?? 0, Math.ceil(replyLength / CHARACTERS_PER_TOKEN)),
  };
}
