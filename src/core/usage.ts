// Sums of tokens and cost. They are apart from the schemas so that the viewer can import them without zod.
import { sum } from "../support/collections.js";
import type { Usage } from "./agent.js";
import type { Spent } from "./curve.js";

export function totalUsage(parts: Usage[]): Usage {
  const total = (field: keyof Usage): number => sum(parts.map((part) => part[field] ?? 0));
  return {
    inputTokens: total("inputTokens"),
    cacheReadTokens: total("cacheReadTokens"),
    cacheWriteTokens: total("cacheWriteTokens"),
    outputTokens: total("outputTokens"),
    dollars: parts.some((part) => part.dollars === null) ? null : total("dollars"),
  };
}

export const tokensIn = ({ inputTokens, outputTokens }: Usage): number => inputTokens + outputTokens;

export const NOTHING_SPENT: Spent = { tokens: 0, dollars: 0, turns: 0 };

/** Returns what one model call spent. */
export const spentOn = (usage: Usage): Spent => ({ tokens: tokensIn(usage), dollars: usage.dollars, turns: 1 });

/** Sums are rounded to this many decimals. Otherwise $0.10 and $0.20 would not fit into a budget of $0.30. */
const DOLLAR_DECIMALS = 12;

export function addSpent(first: Spent, second: Spent): Spent {
  const tokens = first.tokens + second.tokens;
  const turns = first.turns + second.turns;
  if (first.dollars === null || second.dollars === null) return { tokens, dollars: null, turns };
  const dollars = Number((first.dollars + second.dollars).toFixed(DOLLAR_DECIMALS));
  return { tokens, dollars, turns };
}
