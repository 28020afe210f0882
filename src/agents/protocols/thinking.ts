/** Anthropic accepts no smaller thinking budget. */
export const SMALLEST_BUDGET = 1024;

/** The largest is within Gemini 2.5 Flash's range, and leaves room for an answer in Claude Opus 4's longest reply. */
const BUDGETS: Record<string, number> = {
  minimal: SMALLEST_BUDGET,
  low: 4000,
  medium: 8000,
  high: 16_000,
  xhigh: 20_000,
  max: 23_000,
};

/** Claude up to 4.5 and Gemini 2.5 take a number of tokens, and refuse a word. */
const TAKES_NO_WORD = /claude-(3|[a-z]+-4(?![-.]([6-9]|\d\d)(?!\d)))|gemini-2\./;

/** The thinking tokens that an effort stands for. Undefined where the model is given the word itself. */
export function thinkingBudget(effort: string, model: string): number | undefined {
  if (effort === "none") return 0;
  return Number(effort) || (TAKES_NO_WORD.test(model) ? BUDGETS[effort] : undefined);
}

/** Claude can think only at its default temperature. */
export const forbidsThinking = (model: string, temperature = 1): boolean =>
  model.includes("claude") && temperature !== 1;

/** From version 5, Claude thinks unless it is told not to. */
export const thinksUnasked = (model: string): boolean => /claude-[a-z]+-([5-9]|\d\d)(?!\d)/.test(model);
