import type { Usage } from "../core/agent.js";
import { tokensIn } from "../core/usage.js";
import { plural } from "../support/text.js";
import { formatDollars } from "../support/units.js";

/** A running total of tokens, and of the dollars of those calls whose price is known. */
export class Spend {
  tokens = 0;
  dollars = 0;
  private hasUnpricedCall = false;

  add(usage: Usage): void {
    this.tokens += tokensIn(usage);
    if (usage.dollars === null) this.hasUnpricedCall = true;
    else this.dollars += usage.dollars;
  }

  /** Returns the tokens and the cost in words, or nothing if no token was spent. */
  describe(): string[] {
    if (this.tokens === 0) return [];
    return [plural(this.tokens, "token"), this.describeCost()];
  }

  private describeCost(): string {
    const known = formatDollars(this.dollars);
    if (!this.hasUnpricedCall) return known;
    return this.dollars > 0 ? `${known} or more` : "cost unknown";
  }
}
