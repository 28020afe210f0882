import type { Tariff, Usage } from "../../core/agent.js";
import type { Endpoint, Price } from "./endpoint.js";

export interface Tokens extends Omit<Usage, "dollars"> {
  /** The part of the cache writes that is kept for an hour, which costs more. */
  hourWriteTokens?: number;
}

export interface Pricing {
  /** The context window in tokens, where it is known. */
  window: number | undefined;
  /** Returns the cost of one call, or null where the price is unknown. */
  dollars(tokens: Tokens): number | null;
}

/** The longest reply that a bound on cost allows for, unless the run sets the length. */
const LONGEST_REPLY = 128_000;
const MILLION = 1e6;

/**
 * Takes the user's figures, or else the bundled price list. The list is not used for a custom URL, since another
 * server may charge more for a model, or give it a smaller window.
 */
export async function pricingOf({ provider, name, custom, price, contextWindow }: Endpoint): Promise<Pricing> {
  const calcPrice = custom ? undefined : (await import("@pydantic/genai-prices")).calcPrice;
  const listed = (tokens: Tokens): number | null => {
    const usage = {
      input_tokens: tokens.inputTokens,
      cache_read_tokens: tokens.cacheReadTokens,
      cache_write_tokens: tokens.cacheWriteTokens,
      ...(tokens.hourWriteTokens && { cache_write_1h_tokens: tokens.hourWriteTokens }),
      output_tokens: tokens.outputTokens,
    };
    try {
      return calcPrice?.(usage, name, { providerId: provider.name })?.total_price ?? null;
    } catch {
      // The list refuses counts that do not add up, which is no reason to lose a trial.
      return null;
    }
  };
  return {
    window: contextWindow ?? calcPrice?.({}, name, { providerId: provider.name })?.model.context_window,
    dollars: price ? (tokens) => atRates(price, tokens) : listed,
  };
}

function atRates({ input, output, cacheRead = input, cacheWrite = input }: Price, tokens: Tokens): number {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = tokens;
  const uncached = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
  const inputCost = uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite;
  return (inputCost + outputTokens * output) / MILLION;
}

/**
 * Returns the most that a token and a call can cost, or undefined where the price is unknown. Rates rise with the
 * length of a prompt, so they are taken at the longest.
 */
export function tariffOf({ window, dollars }: Pricing, maxOutput?: number): Tariff | undefined {
  const inputTokens = window ?? MILLION;
  const outputTokens = maxOutput ?? Math.min(inputTokens, LONGEST_REPLY);
  const costOf = (cacheWriteTokens: number, output: number): number => {
    const cache = { cacheReadTokens: 0, cacheWriteTokens, hourWriteTokens: cacheWriteTokens };
    return dollars({ inputTokens, ...cache, outputTokens: output }) ?? Number.NEGATIVE_INFINITY;
  };
  // A prompt costs most either with none of it written to the cache, or with all of it.
  const highestCost = (output: number): number => Math.max(costOf(0, output), costOf(inputTokens, output));
  const prompt = highestCost(0);
  const whole = highestCost(outputTokens);
  if (whole < 0) return undefined;
  return {
    token: Math.max(prompt / inputTokens, (whole - prompt) / outputTokens),
    call: window === undefined ? undefined : whole,
  };
}
