import type { z } from "zod";
import type { Agent } from "../core/agent.js";
import type { Context } from "../core/context.js";
import { choose, UsageError } from "../support/errors.js";
import { validate } from "../support/validation.js";
import { fuzzer } from "./baselines/fuzzer.js";
import { nop } from "./baselines/nop.js";
import { oracle } from "./baselines/oracle.js";
import { noteParser } from "./gateway/parser-watch.js";
import { type Route, routeSettings, sharedProtocols } from "./gateway/route.js";
import type { Endpoint } from "./models/endpoint.js";
import { pricingOf, tariffOf } from "./models/prices.js";
import type { ProtocolName } from "./models/providers.js";
import { checkSettings } from "./models/refused-settings.js";
import type { Sampling } from "./models/sampling.js";
import type { Adapter } from "./programs/adapter.js";
import { ADAPTERS } from "./programs/adapters/registry.js";
import { CommandAgent } from "./programs/command-schema.js";
import { type MadeAgent, recipeOf } from "./recipe.js";

/** The name of one of `AGENTS`, a program of your own, or an agent of your own that runs in this process. */
export type AgentChoice = string | z.input<typeof CommandAgent> | Agent;

/** The code behind an entry is slow to load, so it is imported when it is needed. */
export interface AgentEntry {
  name: string;
  description: string;
  /** Present for an agent that can work with no model. */
  withoutModel?(context: Context): Agent | Promise<Agent>;
  withModel?: { protocols: ProtocolName[]; create(context: Context, route: Route): Promise<Agent> };
}

const ANY_PROTOCOL: ProtocolName[] = ["messages", "responses", "gemini", "chat"];

const programEntry = (adapter: Adapter): AgentEntry => ({
  name: adapter.name,
  description: `${adapter.description} ${adapter.version}`,
  withModel: {
    protocols: adapter.protocols,
    async create(context, route) {
      const { createProgramAgent } = await import("./programs/agent.js");
      return createProgramAgent(context, adapter, route);
    },
  },
});

function commandEntry(given: z.input<typeof CommandAgent> | undefined): AgentEntry {
  const parsed = given && validate(CommandAgent, given, (problems) => new UsageError(`The agent's ${problems}`));
  const create = async (context: Context, route?: Route): Promise<Agent> => {
    if (!parsed) throw new UsageError("Say what the agent `command` runs, with --command.");
    return (await import("./programs/command.js")).createCommandAgent(context, parsed, route);
  };
  const description = "A program of your own";
  return {
    name: parsed?.name ?? "command",
    description,
    withoutModel: create,
    withModel: { protocols: ANY_PROTOCOL, create },
  };
}

export const AGENTS: readonly AgentEntry[] = [
  {
    name: "builtin",
    description: "A plain tool loop around a model",
    withModel: {
      protocols: ANY_PROTOCOL,
      create: async (_, route) => (await import("./builtin/agent.js")).createBuiltin(route),
    },
  },
  ...ADAPTERS.map(programEntry),
  commandEntry(undefined),
  { name: "oracle", description: "Hands in the reference solution", withoutModel: () => oracle },
  { name: "fuzzer", description: "Fuzzes for the length of the time budget", withoutModel: () => fuzzer },
  { name: "nop", description: "Does nothing", withoutModel: () => nop },
];

function entryOf(choice: AgentChoice): AgentEntry {
  if (typeof choice === "string") return choose("agent", choice, AGENTS);
  if ("run" in choice) return { name: choice.name, description: "" };
  const entry = commandEntry(choice);
  if (entry.name !== "command" && AGENTS.some(({ name }) => name === entry.name))
    throw new UsageError(`The name ${entry.name} is that of one of Branchmark's own agents. Choose another.`);
  return entry;
}

/** Makes each agent once, or once for each model and sampling if it uses a model. It calls no model and installs nothing. */
export async function createAgents(
  context: Context,
  choices: AgentChoice[],
  endpoints: Endpoint[] = [],
  samplings: Sampling[] = [{}],
): Promise<MadeAgent[]> {
  const entries = [...new Set(choices)].map((choice) => ({ choice, ...entryOf(choice) }));
  if (endpoints.length > 0 && !entries.some(({ withModel }) => withModel))
    throw new UsageError("None of these agents uses a model. Add --agent builtin, or leave out --model.");
  const agents: MadeAgent[] = [];
  for (const { choice, name, withoutModel, withModel } of entries) {
    if (typeof choice !== "string" && "run" in choice) {
      agents.push(choice);
      continue;
    }
    if (!withModel || endpoints.length === 0) {
      if (!withoutModel) throw new UsageError(`The agent ${name} needs a model. Name one with --model PROVIDER/NAME.`);
      agents.push({ ...(await withoutModel(context)), recipe: recipeOf(choice) });
      continue;
    }
    for (const endpoint of endpoints) {
      const pricing = await pricingOf(endpoint);
      for (const sampling of samplings) {
        const protocols = sharedProtocols(name, withModel.protocols, endpoint, sampling);
        await checkSettings(endpoint, protocols[0], sampling);
        const route = { endpoint, protocols, sampling, pricing };
        const agent = await withModel.create(context, route);
        agents.push({
          ...agent,
          recipe: recipeOf(choice, endpoint, sampling),
          model: endpoint.model,
          noteEarlierToolCall: () => noteParser(endpoint),
          effort: sampling.effort,
          settings: { ...agent.settings, ...routeSettings(route) },
          tariff: tariffOf(pricing, sampling.maxOutput),
        });
      }
    }
  }
  return agents;
}
