import type { Agent } from "../../core/agent.js";
import { sha256 } from "../../support/hash.js";
import { prompt } from "../../support/package-files.js";
import type { Endpoint } from "../models/endpoint.js";
import { converse } from "./loop.js";

export async function createBuiltin(endpoint: Endpoint): Promise<Agent> {
  const { SdkConversation } = await import("../models/sdk.js");
  const system = prompt("agent/system");
  return {
    name: "builtin",
    model: endpoint.model,
    settings: { systemPrompt: sha256(system).slice(0, 16), ...(endpoint.custom && { endpoint: endpoint.url }) },
    async run(assignment) {
      assignment.record({ type: "system", text: system });
      return converse(new SdkConversation(endpoint, system, assignment.answer ? [] : assignment.tools), assignment);
    },
  };
}
