import { definitionOf, type ToolDefinition } from "../core/agent.js";
import type { Episode } from "../core/kind.js";

/** The form that OpenAI's chat API, chat templates and ATIF all take. */
export function asFunction({ name, description, inputSchema }: ToolDefinition) {
  return { type: "function", function: { name, description, parameters: inputSchema } };
}

export const toolsOf = ({ answer, tools }: Episode): ToolDefinition[] => (answer ? [] : tools.map(definitionOf));
