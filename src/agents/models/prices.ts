import { calcPrice } from "@pydantic/genai-prices";
import type { Usage } from "../../core/agent.js";
import type { Endpoint } from "./endpoint.js";

/** From the same table. Another server may give a model of the same name a smaller window. */
export function contextWindow({ provider, name, custom }: Endpoint): number | undefined {
  return custom ? undefined : calcPrice({}, name, { providerId: provider })?.model.context_window;
}

/** The list price of one call, from the bundled table. What another server charges is unknown, whatever the model. */
export function dollarsFor({ provider, name, custom }: Endpoint, tokens: Omit<Usage, "dollars">): number | null {
  if (custom) return null;
  const usage = {
    input_tokens: tokens.inputTokens,
    cache_read_tokens: tokens.cacheReadTokens,
    cache_write_tokens: tokens.cacheWriteTokens,
    output_tokens: tokens.outputTokens,
  };
  try {
    return calcPrice(usage, name, { providerId: provider })?.total_price ?? null;
  } catch {
    // The table refuses counts that do not add up, which is no reason to lose a trial.
    return null;
  }
}
