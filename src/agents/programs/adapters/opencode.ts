import { type Adapter, CLIENT_TIMEOUT_MS, GATEWAY_URL, INSIDE, NO_KEY, PATH_WITH_HELPERS } from "../adapter.js";
import { CONDA } from "./shared.js";

const VERSION = "1.19.5";
const PACKAGE = "opencode-linux-x64-baseline";
/** OpenCode caches prompts and looks models up by the provider's id, so the usual ids are kept. */
const CLIENTS = { messages: "anthropic", responses: "openai", chat: "openai-compatible", gemini: "google" };
const DISABLED = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "PROJECT_CONFIG"];

export const opencode: Adapter = {
  name: "opencode",
  description: "OpenCode",
  version: VERSION,
  protocols: ["messages", "responses", "chat", "gemini"],
  recipe: { npm: [`${PACKAGE}@${VERSION}`], conda: [CONDA.rg] },
  mcp: true,
  continues: true,
  launch({ model, protocol, window, hasTools, continuing }) {
    const client = CLIENTS[protocol];
    const options = {
      baseURL: `${GATEWAY_URL}/${protocol === "gemini" ? "v1beta" : "v1"}`,
      apiKey: NO_KEY,
      timeout: false,
      headerTimeout: CLIENT_TIMEOUT_MS,
      chunkTimeout: CLIENT_TIMEOUT_MS,
    };
    // An output limit must go with the window, and 0 stands for its default.
    const models = { [model]: window ? { limit: { context: window, output: 0 } } : {} };
    const config = {
      model: `${client}/${model}`,
      small_model: `${client}/${model}`,
      enabled_providers: [client],
      provider: { [client]: { npm: `@ai-sdk/${client}`, options, models } },
      permission: { webfetch: "deny", websearch: "deny" },
      share: "disabled",
      ...(hasTools && { mcp: { branchmark: { type: "local", command: [INSIDE.mcp], timeout: CLIENT_TIMEOUT_MS } } }),
    };
    return {
      argv: [
        `${INSIDE.program}/node_modules/${PACKAGE}/bin/opencode`,
        ...["run", "--auto", "--pure"],
        // Without a title, OpenCode would call the model to make one up.
        ...(continuing ? ["--continue"] : ["--title", "Task"]),
      ],
      env: {
        PATH: PATH_WITH_HELPERS,
        // OpenCode tries to fetch its plugin library at every start.
        npm_config_offline: "true",
        ...Object.fromEntries(DISABLED.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      },
      files: { ".config/opencode/opencode.json": config },
    };
  },
};
