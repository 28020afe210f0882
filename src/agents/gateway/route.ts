import { UsageError } from "../../support/errors.js";
import type { Endpoint } from "../models/endpoint.js";
import type { Pricing } from "../models/prices.js";
import type { ProtocolName } from "../models/providers.js";
import type { Sampling } from "../models/sampling.js";
import { PROTOCOLS } from "../protocols/registry.js";
import { forbidsThinking, thinkingBudget } from "../protocols/thinking.js";

/** How one agent calls one model. */
export interface Route {
  endpoint: Endpoint;
  /** Those that both the agent and the endpoint speak, the preferred one first. */
  protocols: [ProtocolName, ...ProtocolName[]];
  sampling: Sampling;
  pricing: Pricing;
}

const TITLES: Record<ProtocolName, string> = {
  messages: "Anthropic's Messages API",
  responses: "OpenAI's Responses API",
  chat: "Chat Completions",
  gemini: "the Gemini API",
};

/** Returns the protocols that an agent and an endpoint share. Throws if they cannot work with these settings. */
export function sharedProtocols(
  agent: string,
  spoken: readonly ProtocolName[],
  { model, name, provider, extraBody = {} }: Endpoint,
  { effort, temperature, maxOutput }: Sampling,
): Route["protocols"] {
  const [first, ...others] = provider.protocols.filter((protocol) => spoken.includes(protocol));
  if (!first) {
    const titles = spoken.map((protocol) => TITLES[protocol]).join(" or ");
    throw new UsageError(
      `${agent} speaks ${titles}, and ${model} does not. ` +
        "Put a LiteLLM proxy in between, and name the model litellm/NAME (docs/litellm.md).",
    );
  }
  const outsideAccess = PROTOCOLS[first].outsideAccess(extraBody);
  if (outsideAccess) throw new UsageError(`In --extra-body, ${outsideAccess} would reach outside the sandbox.`);
  if (Number(effort) && (first === "chat" || first === "responses"))
    throw new UsageError(
      `${agent} calls ${model} by ${TITLES[first]}, which takes no number as the effort. Use a word such as high.`,
    );
  const thinks = first === "messages" && effort !== undefined && effort !== "none";
  if (thinks && forbidsThinking(name, temperature))
    throw new UsageError(`${model} thinks only at temperature 1. Leave out the temperature, or make the effort none.`);
  const budget = thinks && thinkingBudget(effort, name);
  if (budget && maxOutput && budget >= maxOutput)
    throw new UsageError(
      `The effort ${effort} is ${budget} thinking tokens for ${model}, so --max-output must be more than that.`,
    );
  return [first, ...others];
}

/** What could change an agent's results, beyond the names of the model and the effort. */
export function routeSettings({ endpoint, sampling }: Route): Record<string, string> {
  const { custom, url, price, contextWindow, extraBody } = endpoint;
  const { temperature, maxOutput } = sampling;
  const given = { endpoint: custom ? url : undefined, temperature, maxOutput, contextWindow, price, extraBody };
  const settings: Record<string, string> = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    settings[name] = typeof value === "object" ? JSON.stringify(value) : String(value);
  }
  return settings;
}
