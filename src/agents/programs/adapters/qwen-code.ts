import { type Adapter, CLIENT_TIMEOUT_MS, INSIDE, NO_KEY, PATH_WITH_HELPERS } from "../adapter.js";
import { CONDA, NODE_WITHOUT_TIMEOUTS, sdkUrl } from "./shared.js";

const VERSION = "0.24.4";
const PACKAGE = "@qwen-code/qwen-code";
const CLIENTS = { messages: "anthropic", responses: "openai-responses", chat: "openai", gemini: "gemini" };
const LONGEST_MCP_SILENCE_MS = 3_600_000;

export const qwenCode: Adapter = {
  name: "qwen-code",
  description: "Qwen Code",
  version: VERSION,
  protocols: ["messages", "responses", "chat", "gemini"],
  recipe: { npm: [`${PACKAGE}@${VERSION}`], conda: [CONDA.node, CONDA.rg] },
  mcp: true,
  continues: true,
  launch({ model, protocol, window, hasTools, continuing }) {
    const generationConfig = {
      timeout: CLIENT_TIMEOUT_MS,
      streamIdleTimeoutMs: CLIENT_TIMEOUT_MS,
      contextWindowSize: window,
    };
    const settings = {
      modelProviders: {
        [CLIENTS[protocol]]: [{ id: model, envKey: "GATEWAY_KEY", baseUrl: sdkUrl(protocol), generationConfig }],
      },
      general: { enableAutoUpdate: false, preventSystemSleep: false },
      privacy: { usageStatisticsEnabled: false },
      model: { maxToolCallsPerTurn: 0 },
      // Its own copy of ripgrep is not executable until it changes the mode, which the read-only mount forbids.
      tools: { disabled: ["web_fetch", "web_search"], useBuiltinRipgrep: false },
      // These call the model to make notes for later sessions, and there are none.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      experimental: { emitToolUseSummaries: false },
      mcp: { toolIdleTimeoutMs: LONGEST_MCP_SILENCE_MS },
      ...(hasTools && { mcpServers: { branchmark: { command: INSIDE.mcp, timeout: CLIENT_TIMEOUT_MS } } }),
    };
    return {
      argv: [
        ...NODE_WITHOUT_TIMEOUTS,
        `${INSIDE.program}/node_modules/${PACKAGE}/cli.js`,
        ...["--auth-type", CLIENTS[protocol], "--model", model, "--yolo"],
        ...(continuing ? ["--continue"] : []),
      ],
      env: {
        PATH: PATH_WITH_HELPERS,
        GATEWAY_KEY: NO_KEY,
        QWEN_STREAM_MAX_LIFETIME_MS: "0",
        QWEN_DISABLE_AUTO_TITLE: "1",
        QWEN_CODE_NO_RELAUNCH: "1",
        QWEN_CODE_SUPPRESS_YOLO_WARNING: "1",
      },
      files: { ".qwen/settings.json": settings },
    };
  },
};
