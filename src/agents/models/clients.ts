// The AI SDK's providers are slow to load, so each is imported only when a model needs it.
import type { LanguageModelV3 } from "@ai-sdk/provider";
import { carryReasoning, withChatQuirks } from "./chat-quirks.js";
import type { Endpoint } from "./endpoint.js";

/** Makes the client of one model, which sends its requests with `fetch`. */
export type Client = (fetch: typeof globalThis.fetch) => LanguageModelV3;

/** Without a key and a URL a provider would look for its own in `process.env`. The gateway replaces both. */
const PLACEHOLDERS = { baseURL: "http://gateway.invalid/v1", apiKey: "unused" };

/** Loads the maker's own provider, which knows what must be sent back to it, or else the general one. */
export async function loadClient({ provider, name }: Endpoint): Promise<Client> {
  switch (provider.name) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return (fetch) => createAnthropic({ ...PLACEHOLDERS, fetch })(name);
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return (fetch) => createOpenAI({ ...PLACEHOLDERS, fetch })(name);
    }
    case "google": {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return (fetch) => createGoogleGenerativeAI({ ...PLACEHOLDERS, fetch })(name);
    }
    case "openrouter": {
      const { createOpenRouter } = await import("@openrouter/ai-sdk-provider");
      return (fetch) => createOpenRouter({ ...PLACEHOLDERS, fetch }).chat(name);
    }
    case "deepseek": {
      const { createDeepSeek } = await import("@ai-sdk/deepseek");
      return (fetch) => createDeepSeek({ ...PLACEHOLDERS, fetch })(name);
    }
    case "openai-compatible":
    case "litellm": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      // This provider stores Gemini's signatures under its own name, and sends back only those under "google".
      const settings = {
        ...PLACEHOLDERS,
        name: "google",
        metadataExtractor: carryReasoning,
        transformRequestBody: withChatQuirks,
      };
      return (fetch) => createOpenAICompatible({ ...settings, fetch })(name);
    }
  }
}
