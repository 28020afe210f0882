export type ProtocolName = "messages" | "responses" | "chat" | "gemini";

export interface Provider {
  name: "anthropic" | "openai" | "google" | "openrouter" | "deepseek" | "openai-compatible" | "litellm";
  /** An agent uses the first of these that it speaks. */
  protocols: [ProtocolName, ...ProtocolName[]];
  /** The key is read from the first of these variables that is set. */
  keyVariables: string[];
  urlVariable: string;
  /** A provider that stands for any server of a protocol has no origin, and may be called without a key. */
  origin?: string;
  versionPath: string;
}

export const PROVIDERS: readonly Provider[] = [
  {
    name: "anthropic",
    protocols: ["messages"],
    keyVariables: ["ANTHROPIC_API_KEY"],
    urlVariable: "ANTHROPIC_BASE_URL",
    origin: "https://api.anthropic.com",
    versionPath: "/v1",
  },
  {
    name: "openai",
    protocols: ["responses", "chat"],
    keyVariables: ["OPENAI_API_KEY"],
    urlVariable: "OPENAI_BASE_URL",
    origin: "https://api.openai.com",
    versionPath: "/v1",
  },
  {
    name: "google",
    protocols: ["gemini"],
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    origin: "https://generativelanguage.googleapis.com",
    versionPath: "/v1beta",
  },
  {
    name: "openrouter",
    protocols: ["chat"],
    keyVariables: ["OPENROUTER_API_KEY"],
    urlVariable: "OPENROUTER_BASE_URL",
    origin: "https://openrouter.ai",
    versionPath: "/api/v1",
  },
  {
    name: "deepseek",
    protocols: ["chat"],
    keyVariables: ["DEEPSEEK_API_KEY"],
    urlVariable: "DEEPSEEK_BASE_URL",
    origin: "https://api.deepseek.com",
    versionPath: "/v1",
  },
  {
    name: "openai-compatible",
    protocols: ["chat"],
    keyVariables: ["OPENAI_COMPATIBLE_API_KEY"],
    urlVariable: "OPENAI_COMPATIBLE_BASE_URL",
    versionPath: "/v1",
  },
  {
    name: "litellm",
    protocols: ["chat", "messages", "responses", "gemini"],
    keyVariables: ["LITELLM_API_KEY"],
    urlVariable: "LITELLM_BASE_URL",
    versionPath: "/v1",
  },
];
