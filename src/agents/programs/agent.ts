import type { Agent } from "../../core/agent.js";
import type { Context } from "../../core/context.js";
import { digestOf } from "../../support/hash.js";
import { promptDigest } from "../../support/package-files.js";
import type { Route } from "../gateway/route.js";
import type { Adapter } from "./adapter.js";
import { ProgramAttempt } from "./attempt.js";
import { install, recipeDigest } from "./install.js";

/** Makes an `Agent` of a third-party program, which is installed on first use. */
export function createProgramAgent(context: Context, adapter: Adapter, route: Route): Agent {
  const installed = (): Promise<string> => install(context, adapter.name, adapter.recipe);
  // The launch of a blank session is hashed, so that a change to the adapter shows in the agent's settings.
  const session = { model: "", protocol: route.protocols[0], window: undefined, prompt: "", hasTools: true };
  return {
    name: adapter.name,
    settings: {
      version: adapter.version,
      packages: recipeDigest(adapter.recipe),
      launch: digestOf(adapter.launch({ ...session, continuing: false })).slice(0, 16),
      agentPrompts: promptDigest("program/"),
    },
    needsTools: true,
    async prepare() {
      noteUnknownModel(context, adapter, route);
      await installed();
    },
    async run(assignment) {
      const dir = await assignment.clock.paused(installed);
      return new ProgramAttempt(context, { ...adapter, dir }, route, assignment).run();
    },
  };
}

function noteUnknownModel(context: Context, { name, knownModels }: Adapter, { endpoint }: Route): void {
  if (!knownModels || knownModels.some((known) => endpoint.name.startsWith(known))) return;
  const text =
    `${name} does not know ${endpoint.name}, and gives it a general prompt and tools. ` +
    `It knows ${knownModels.join(", ")}.`;
  context.progress({ type: "note", text });
}
