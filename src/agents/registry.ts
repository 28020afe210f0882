import type { Agent } from "../core/agent.js";
import { choose, UsageError } from "../support/errors.js";
import { fuzzer } from "./baselines/fuzzer.js";
import { nop } from "./baselines/nop.js";
import { oracle } from "./baselines/oracle.js";
import { createBuiltin } from "./builtin/agent.js";
import { type Endpoint, resolveEndpoint } from "./models/endpoint.js";

export type AgentEntry = { name: string; description: string } & (
  | { usesModel: false; create(): Agent | Promise<Agent> }
  | { usesModel: true; create(endpoint: Endpoint): Agent | Promise<Agent> }
);

export const AGENTS: readonly AgentEntry[] = [
  { name: "builtin", description: "A plain tool loop around a model", usesModel: true, create: createBuiltin },
  { name: "oracle", description: "Hands in the reference solution", usesModel: false, create: () => oracle },
  { name: "fuzzer", description: "Fuzzes for the length of the time budget", usesModel: false, create: () => fuzzer },
  { name: "nop", description: "Does nothing", usesModel: false, create: () => nop },
];

export interface AgentOptions {
  /** Names from `AGENTS`, or agents of your own. */
  agents: (string | Agent)[];
  /** Each as `provider/name`. */
  models?: string[];
  baseUrl?: string;
  /** Where keys and base URLs are read. `process.env` by default. */
  env?: NodeJS.ProcessEnv;
}

/** Makes each agent once, or once for each model if it uses one. It calls no model. */
export async function createAgents({ agents, models = [], baseUrl, env }: AgentOptions): Promise<Agent[]> {
  const entries = [...new Set(agents)].map((agent): AgentEntry => {
    if (typeof agent === "string") return choose("agent", agent, AGENTS);
    return { name: agent.name, description: "", usesModel: false, create: () => agent };
  });
  const modelUser = entries.find((entry) => entry.usesModel);
  if (modelUser && models.length === 0) {
    throw new UsageError(`The agent ${modelUser.name} needs a model. Name one with --model PROVIDER/NAME.`);
  }
  if (!modelUser && models.length > 0) {
    throw new UsageError("None of these agents uses a model. Add --agent builtin, or leave out --model.");
  }
  const endpoints = [...new Set(models)].map((model) => resolveEndpoint(model, env ?? process.env, baseUrl));
  return Promise.all(
    entries.flatMap((entry) =>
      entry.usesModel ? endpoints.map((endpoint) => entry.create(endpoint)) : [entry.create()],
    ),
  );
}
