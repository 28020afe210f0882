import { type Adapter, CLIENT_TIMEOUT_MS, GATEWAY_URL, INSIDE, NO_KEY } from "../adapter.js";
import { CONDA, NODE } from "./shared.js";

const VERSION = "0.72.0";
const PACKAGE = "@google/gemini-cli";
const SUBAGENTS = ["codebase_investigator", "cli_help", "generalist"];

export const geminiCli: Adapter = {
  name: "gemini-cli",
  description: "Gemini CLI",
  version: VERSION,
  protocols: ["gemini"],
  recipe: { npm: [`${PACKAGE}@${VERSION}`], conda: [CONDA.node] },
  mcp: true,
  continues: true,
  launch({ model, hasTools, continuing }) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, plan: { modelRouting: false } },
      privacy: { usageStatisticsEnabled: false },
      advanced: { ignoreLocalEnv: true },
      model: { requestTimeoutMs: CLIENT_TIMEOUT_MS },
      tools: { exclude: ["google_web_search", "web_fetch"] },
      // Gemini CLI would replace the named model with a newer one, and give side tasks to other models.
      experimental: { dynamicModelConfiguration: true },
      modelConfigs: {
        modelIdResolutions: { [model]: { default: model, contexts: [] } },
        customOverrides: ["core", ...SUBAGENTS].map((overrideScope) => ({
          match: { overrideScope },
          modelConfig: { model },
        })),
      },
      ...(hasTools && { mcpServers: { branchmark: { command: INSIDE.mcp, timeout: CLIENT_TIMEOUT_MS } } }),
    };
    return {
      argv: [
        NODE,
        `${INSIDE.program}/node_modules/${PACKAGE}/bundle/gemini.js`,
        ...["--model", model, "--yolo", "--skip-trust"],
        ...(continuing ? ["--resume", "latest"] : []),
      ],
      env: { GOOGLE_GEMINI_BASE_URL: GATEWAY_URL, GEMINI_API_KEY: NO_KEY, GEMINI_CLI_NO_RELAUNCH: "1" },
      files: { ".gemini/settings.json": settings },
    };
  },
};
