import { type Agent, type Clock, definitionOf, type Tool } from "../../core/agent.js";
import { prompt, promptDigest } from "../../support/package-files.js";
import { Gateway } from "../gateway/gateway.js";
import type { Route } from "../gateway/route.js";
import { loadClient } from "../models/clients.js";
import { SdkConversation } from "../models/sdk.js";
import { runToolLoop } from "./loop.js";
import { turnsIn } from "./state.js";

/** Makes the built-in agent, a plain tool loop that runs in this process. */
export async function createBuiltin(route: Route): Promise<Agent> {
  const client = await loadClient(route.endpoint);
  const system = prompt("agent/system");
  return {
    name: "builtin",
    settings: { agentPrompts: promptDigest("agent/") },
    run(assignment) {
      const { memory, clock, seed } = assignment;
      if (memory?.saved === undefined) {
        assignment.record({ type: "system", text: system });
        assignment.record({ type: "tools", tools: assignment.answer ? [] : assignment.tools.map(definitionOf) });
      }
      const gateway = new Gateway(route, assignment, { turns: turnsIn(memory?.saved) });
      const setup = { endpoint: route.endpoint, client, gateway, system, cacheKey: `branchmark-${seed}` };
      const model = { open: (tools: Tool[]) => new SdkConversation(setup, tools), window: route.pricing.window };
      // To the loop, a stop by the gateway is as if the time were up.
      const haltable: Clock = {
        signal: gateway.signal,
        secondsLeft: () => clock.secondsLeft(),
        paused: (work) => clock.paused(work),
        refund: (seconds) => clock.refund(seconds),
      };
      return gateway.supervise(() => runToolLoop(model, { ...assignment, clock: haltable }));
    },
  };
}
