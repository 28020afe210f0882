import type { Allowance, Budget } from "../core/agent.js";
import type { Spent } from "../core/curve.js";
import { addSpent, NOTHING_SPENT } from "../core/usage.js";
import type * as api from "./schemas.js";

/** A point in an episode. It holds no cost, since the caller may report what its turn cost only later. */
export interface Position {
  turns: number;
  toolCalls: number;
}

/** What a caller has spent in one episode, as it reports it. A turn is one model call and then its tool calls. */
export class Account {
  turnsEnded = 0;
  /** The total after each turn that has begun. */
  private readonly totals: Spent[] = [];
  private toolCalls = 0;
  private turnHasUsage = false;
  private hasUsage = false;
  /** How many of the first turns each had a `usage`. */
  private turnsReported = 0;

  get position(): Position {
    return { turns: this.totals.length, toolCalls: this.toolCalls };
  }

  /** Each model call has one `usage`, so a second `usage` belongs to the next call. */
  beginsNextTurn(usage: api.Usage | undefined): boolean {
    return usage !== undefined && this.turnHasUsage;
  }

  addUsage({ tokens, dollars }: api.Usage): void {
    this.beginTurn();
    const before = this.totals.pop() ?? NOTHING_SPENT;
    this.totals.push(addSpent(before, { tokens, dollars: dollars ?? null, turns: 0 }));
    this.turnHasUsage = true;
    this.hasUsage = true;
    if (this.turnsReported === this.totals.length - 1) this.turnsReported++;
  }

  addToolCall(): void {
    this.beginTurn();
    this.toolCalls++;
  }

  endTurn(): void {
    this.beginTurn();
    this.turnsEnded++;
    this.turnHasUsage = false;
  }

  /** All that was reported. What the caller never reports is unknown, and not 0. */
  get spent(): api.Spent {
    return this.upTo(this.position, this.hasUsage);
  }

  /**
   * What was spent up to `position`, with the whole cost of its turn.
   * From a turn without `usage` on, the cost is unknown. Otherwise that turn's work would seem free.
   */
  spentAt(position: Position): api.Spent {
    return this.upTo(position, this.hasUsage && position.turns <= this.turnsReported);
  }

  allowance({ tokens = Number.POSITIVE_INFINITY, dollars = Number.POSITIVE_INFINITY }: Budget): Allowance {
    const used = this.totals.at(-1) ?? NOTHING_SPENT;
    return { tokens: tokens - used.tokens, dollars: dollars - (used.dollars ?? 0) };
  }

  private upTo({ turns, toolCalls }: Position, isKnown: boolean): api.Spent {
    const total = this.totals[turns - 1] ?? NOTHING_SPENT;
    const { tokens, dollars } = isKnown ? total : { tokens: null, dollars: null };
    const countsTurns = this.hasUsage || this.turnsEnded > 0;
    return { tokens, dollars, turns: countsTurns ? turns : null, toolCalls };
  }

  private beginTurn(): void {
    if (this.totals.length === this.turnsEnded) this.totals.push(this.totals.at(-1) ?? NOTHING_SPENT);
  }
}
