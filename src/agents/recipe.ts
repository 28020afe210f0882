import { resolve } from "node:path";
import { z } from "zod";
import type { Agent } from "../core/agent.js";
import { type Endpoint, ModelOptions } from "./models/endpoint.js";
import { Sampling } from "./models/sampling.js";
import { CommandAgent } from "./programs/command-schema.js";

/** How another machine makes the same agent. It holds no key. */
export const Recipe = z.object({
  choice: z.union([z.string(), CommandAgent]),
  model: ModelOptions.omit({ baseUrl: true }).extend({ name: z.string(), url: z.string() }).optional(),
  sampling: Sampling,
});
export type Recipe = z.input<typeof Recipe>;

/** An agent with its recipe. One that the library's caller passed in as an object has none. */
export type MadeAgent = Agent & {
  recipe?: Recipe;
  /** Says that a stored trial of this agent called a tool, which shows that its model's server can parse a call. */
  noteEarlierToolCall?(): void;
};

export function recipeOf(choice: Recipe["choice"], endpoint?: Endpoint, sampling: Sampling = {}): Recipe {
  const { model: name, url, keyVariable, price, contextWindow, extraBody } = endpoint ?? {};
  return {
    choice: typeof choice === "string" ? choice : { ...choice, dir: choice.dir && resolve(choice.dir) },
    model: name && url ? { name, url, keyVariable, price, contextWindow, extraBody } : undefined,
    sampling,
  };
}
