import type { Agent, Tool } from "../../core/agent.js";
import { sha256 } from "../../support/hash.js";
import { prompt } from "../../support/package-files.js";
import type { Endpoint } from "../models/endpoint.js";
import { converse } from "./loop.js";

export async function createBuiltin(endpoint: Endpoint): Promise<Agent> {
  const { SdkConversation } = await import("../models/sdk.js");
  const { contextWindow } = await import("../models/prices.js");
  const system = prompt("agent/system");
  return {
    name: "builtin",
    model: endpoint.model,
    settings: { systemPrompt: sha256(system).slice(0, 16), ...(endpoint.custom && { endpoint: endpoint.url }) },
    async run(assignment) {
      if (assignment.memory?.saved === undefined) assignment.record({ type: "system", text: system });
      const model = {
        open: (tools: Tool[]) => new SdkConversation(endpoint, system, tools),
        window: contextWindow(endpoint),
      };
      return converse(model, assignment);
    },
  };
}
