import { type Assignment, limitReached, type StopReason, type TranscriptEvent } from "../../core/agent.js";
import { type Tokens, tariffOf } from "../models/prices.js";
import type { Heard } from "../protocols/protocol.js";
import type { Route } from "./route.js";

/** For a call that the provider did not count. */
const CHARACTERS_A_TOKEN = 4;
const MOST_AT_ONCE = 16;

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
      tokens: 2 * (pricing.window ?? Number.POSITIVE_INFINITY),
      dollars: tariffOf(pricing, sampling.maxOutput)?.call ?? Number.POSITIVE_INFINITY,
    };
  }

  get limit(): StopReason | undefined {
    return this.turns >= this.assignment.budget.turns ? "turn-limit" : limitReached(this.assignment.allowance());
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
  usageOf({ tokens, text, reasoning, calls, ending }: Heard, requestLength: number, failed: boolean): TranscriptEvent {
    const written = [text, reasoning, ...[...calls.values()].map(({ input }) => input)].join("").length;
    const guess = (characters: number): number => Math.ceil(characters / CHARACTERS_A_TOKEN);
    const exact = ending && tokens?.inputTokens ? tokens : undefined;
    const counted: Tokens = exact ?? {
      cacheReadTokens: 0,
      cacheWriteTokens: 0,
      ...tokens,
      inputTokens: tokens?.inputTokens || guess(requestLength),
      outputTokens: Math.max(tokens?.outputTokens ?? 0, guess(written)),
    };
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
      size < MOST_AT_ONCE &&
      this.turns + size < this.assignment.budget.turns &&
      left.tokens >= size * this.largestCall.tokens &&
      left.dollars >= size * this.largestCall.dollars
    );
  }
}
