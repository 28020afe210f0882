import { z } from "zod";
import type { Assignment, Tool } from "../../core/agent.js";
import { causedBy } from "../../support/errors.js";
import type { ToolCall, ToolResult } from "../models/conversation.js";

/** Runs calls in order, until the time is up. */
export async function runToolCalls(calls: ToolCall[], assignment: Assignment): Promise<ToolResult[]> {
  const { signal } = assignment.clock;
  const results: ToolResult[] = [];
  for (const call of calls) {
    if (signal.aborted) break;
    assignment.record({ type: "tool-call", ...call });
    try {
      const result = await runToolCall(call, assignment.tools, signal);
      assignment.record({ type: "tool-result", id: call.id, tool: call.tool, output: result.output });
      results.push(result);
    } catch (error) {
      if (!causedBy(signal, error)) throw error;
    }
  }
  return results;
}

async function runToolCall(call: ToolCall, tools: Tool[], signal: AbortSignal): Promise<ToolResult> {
  const read = readToolCall(call, tools);
  if ("problem" in read) return { call, output: read.problem, failed: true };
  return { call, output: await read.tool.call(read.input, signal), failed: false };
}

/** Finds a call's tool and validates its arguments. A `problem` is worded for the model. */
export function readToolCall(
  call: Pick<ToolCall, "tool" | "input">,
  tools: Tool[],
): { tool: Tool; input: unknown } | { problem: string } {
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool) {
    const names = tools.map(({ name }) => name).join(", ") || "none";
    return { problem: `Error: there is no tool "${call.tool}". The tools are: ${names}.` };
  }
  const input = tool.input.safeParse(call.input);
  if (!input.success) return { problem: `Error: invalid arguments for ${tool.name}.\n${z.prettifyError(input.error)}` };
  return { tool, input: input.data };
}
