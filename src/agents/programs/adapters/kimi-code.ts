import { type Adapter, CLIENT_TIMEOUT_MS, INSIDE, NO_KEY, PATH_WITH_HELPERS } from "../adapter.js";
import { CONDA, NODE_WITHOUT_TIMEOUTS, sdkUrl } from "./shared.js";

const VERSION = "2.1.0";
const PACKAGE = "@moonshot-ai/kimi-code";
const CLIENTS = { messages: "anthropic", responses: "openai_responses", chat: "openai", gemini: "google-genai" };

const isKimi = (model: string): boolean => model.startsWith("kimi-");

export const kimiCode: Adapter = {
  name: "kimi-code",
  description: "Kimi Code",
  version: VERSION,
  protocols: ["messages", "responses", "chat", "gemini"],
  recipe: { npm: [`${PACKAGE}@${VERSION}`], conda: [CONDA.node, CONDA.rg] },
  mcp: true,
  continues: true,
  launch: ({ model, protocol, window, prompt, hasTools, continuing }) => ({
    argv: [
      ...NODE_WITHOUT_TIMEOUTS,
      `${INSIDE.program}/node_modules/${PACKAGE}/dist/main.mjs`,
      `--prompt=${prompt}`,
      ...(continuing ? ["--continue"] : []),
    ],
    env: {
      PATH: PATH_WITH_HELPERS,
      KIMI_MODEL_NAME: model,
      // Kimi Code's client for Moonshot's models sends fields that other servers refuse.
      KIMI_MODEL_PROVIDER_TYPE: protocol === "chat" && isKimi(model) ? "kimi" : CLIENTS[protocol],
      KIMI_MODEL_BASE_URL: sdkUrl(protocol),
      KIMI_MODEL_API_KEY: NO_KEY,
      ...(window && { KIMI_MODEL_MAX_CONTEXT_SIZE: String(window) }),
      // Except through its Anthropic client, it asks for a reply as long as the window, which only Moonshot allows.
      ...(protocol !== "messages" && !isKimi(model) && { KIMI_MODEL_MAX_COMPLETION_TOKENS: "0" }),
      KIMI_MCP_TOOL_TIMEOUT_MS: String(CLIENT_TIMEOUT_MS),
      KIMI_DISABLE_TELEMETRY: "1",
      KIMI_CODE_NO_AUTO_UPDATE: "1",
    },
    files: {
      ".kimi-code/config.toml": '[tools]\ndisabled = ["WebSearch", "FetchURL"]\n',
      ...(hasTools && { ".kimi-code/mcp.json": { mcpServers: { branchmark: { command: INSIDE.mcp } } } }),
    },
  }),
};
