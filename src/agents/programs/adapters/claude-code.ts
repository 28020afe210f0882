import { type Adapter, CLIENT_TIMEOUT_MS, GATEWAY_URL, INSIDE, NO_KEY } from "../adapter.js";

const VERSION = "2.1.358";
const PACKAGE = "@anthropic-ai/claude-code-linux-x64";
/** Without these, Claude Code would call smaller models for subagents and side tasks. */
const MODEL_VARIABLES = [
  "ANTHROPIC_DEFAULT_HAIKU_MODEL",
  "ANTHROPIC_DEFAULT_SONNET_MODEL",
  "ANTHROPIC_DEFAULT_OPUS_MODEL",
  "ANTHROPIC_DEFAULT_FABLE_MODEL",
  "CLAUDE_CODE_SUBAGENT_MODEL",
];

const TIMEOUT_VARIABLES = [
  "API_TIMEOUT_MS",
  "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS",
  "CLAUDE_STREAM_IDLE_TIMEOUT_MS",
  "MCP_TOOL_TIMEOUT",
  "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT",
];

export const claudeCode: Adapter = {
  name: "claude-code",
  description: "Claude Code",
  version: VERSION,
  protocols: ["messages"],
  recipe: { npm: [`${PACKAGE}@${VERSION}`] },
  mcp: true,
  continues: true,
  launch: ({ model, window, hasTools, continuing }) => ({
    argv: [
      `${INSIDE.program}/node_modules/${PACKAGE}/claude`,
      ...["--print", "--model", model, "--dangerously-skip-permissions", "--setting-sources", "user"],
      ...["--disallowedTools", "WebSearch,WebFetch", "--strict-mcp-config"],
      ...(hasTools ? ["--mcp-config", JSON.stringify({ mcpServers: { branchmark: { command: INSIDE.mcp } } })] : []),
      ...(continuing ? ["--continue"] : []),
    ],
    env: {
      ANTHROPIC_BASE_URL: GATEWAY_URL,
      ANTHROPIC_API_KEY: NO_KEY,
      ...Object.fromEntries(MODEL_VARIABLES.map((variable) => [variable, model])),
      ...(window && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(window) }),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ...Object.fromEntries(TIMEOUT_VARIABLES.map((variable) => [variable, String(CLIENT_TIMEOUT_MS)])),
      API_FORCE_IDLE_TIMEOUT: "0",
      // Claude Code holds back the task's tools until they are searched for, in a way that only Anthropic's API completes.
      ...(!model.includes("claude") && { ENABLE_TOOL_SEARCH: "false" }),
    },
  }),
};
