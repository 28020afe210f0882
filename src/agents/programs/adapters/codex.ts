import { type Adapter, CLIENT_TIMEOUT_MS, CLIENT_TIMEOUT_SECONDS, GATEWAY_URL, INSIDE } from "../adapter.js";

const VERSION = "0.177.3";
const PROGRAM = `${INSIDE.program}/node_modules/@openai/codex/vendor/x86_64-unknown-linux-musl/bin/codex`;

export const codex: Adapter = {
  name: "codex",
  description: "Codex",
  version: VERSION,
  protocols: ["responses"],
  recipe: { npm: [`@openai/codex@${VERSION}-linux-x64`] },
  mcp: true,
  continues: true,
  // OpenAI's models take more, but at a higher price for each token.
  ownWindow: 272_000,
  knownModels:
    `gpt-5.5 gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra gpt-6-luna gpt-6-sol gpt-6.1-sol gpt-6.1-terra
    gpt-6.2-astra gpt-6.2-sol gpt-6.3-astra gpt-daybreak-blue-latest gpt-daybreak-red-latest`.split(/\s+/),
  launch({ model, window, hasTools, continuing }) {
    const settings = {
      model,
      model_provider: "gateway",
      "model_providers.gateway.name": "gateway",
      "model_providers.gateway.base_url": `${GATEWAY_URL}/v1`,
      "model_providers.gateway.stream_idle_timeout_ms": CLIENT_TIMEOUT_MS,
      ...(window && { model_context_window: window }),
      web_search: "disabled",
      check_for_update_on_startup: false,
      "analytics.enabled": false,
      ...Object.fromEntries(["apps", "plugins", "image_generation"].map((feature) => [`features.${feature}`, false])),
      ...(hasTools && {
        "mcp_servers.branchmark.command": INSIDE.mcp,
        "mcp_servers.branchmark.required": true,
        "mcp_servers.branchmark.tool_timeout_sec": CLIENT_TIMEOUT_SECONDS,
      }),
    };
    // Codex's own sandbox would run inside ours, where it cannot start.
    const options = ["--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", "--json"];
    const toml = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
    return {
      argv: [PROGRAM, "exec", ...options, ...(continuing ? ["resume", "--last"] : []), "-"],
      files: { ".codex/config.toml": toml.join("") },
    };
  },
};
