import type {
  LanguageModelV3FinishReason,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import { isRecord } from "../../support/collections.js";
import { parseJson } from "../protocols/json.js";
import type { ToolCall } from "./conversation.js";

type Prose = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;

/** One whole reply of a model. */
export interface Step {
  /** The reply as it goes back to the provider, with the signatures that it put on its parts. */
  content: (Prose | LanguageModelV3ToolCallPart)[];
  /** Arguments that are not JSON stay a string. */
  calls: ToolCall[];
  finishReason: LanguageModelV3FinishReason;
  usage: LanguageModelV3Usage;
  /** What the provider says of the reply as a whole. */
  metadata: SharedV3ProviderMetadata;
}

export const proseOf = ({ content }: Step, type: Prose["type"]): string =>
  content.map((part) => (part.type === type ? part.text : "")).join("");

export const plainName = (tool: string): string => tool.replace(/[^\w-]/g, "_").slice(0, 64) || "_";

/** Reads a stream to its end, and then throws the first error that was in it. */
export async function readStep(stream: ReadableStream<LanguageModelV3StreamPart>): Promise<Step> {
  const content: Step["content"] = [];
  const calls: ToolCall[] = [];
  const proseById = new Map<string, Prose>();
  const errors: unknown[] = [];
  let finish: Pick<Step, "finishReason" | "usage" | "metadata"> | undefined;
  for await (const part of stream) {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type: Prose["type"] = part.type.startsWith("text") ? "text" : "reasoning";
        const earlier = part.type.endsWith("start") ? undefined : proseById.get(type + part.id);
        const prose: Prose = earlier ?? { type, text: "" };
        if (!earlier) content.push(prose);
        proseById.set(type + part.id, prose);
        if ("delta" in part) prose.text += part.delta;
        prose.providerOptions = part.providerMetadata ?? prose.providerOptions;
        break;
      }
      case "tool-call": {
        const { toolCallId, toolName, providerMetadata: providerOptions } = part;
        const input = part.input.trim() === "" ? {} : (parseJson(part.input) ?? part.input);
        calls.push({ id: toolCallId, tool: toolName, input });
        // A provider refuses a history in which arguments are not an object, or a name is no tool's possible name.
        const inHistory = { toolName: plainName(toolName), input: isRecord(input) ? input : {} };
        content.push({ type: "tool-call", toolCallId, ...inHistory, providerOptions });
        break;
      }
      case "finish":
        finish = { finishReason: part.finishReason, usage: part.usage, metadata: part.providerMetadata ?? {} };
        break;
      case "error":
        errors.push(part.error);
    }
  }
  if (errors.length > 0) throw errors[0];
  if (!finish) throw new Error("the reply has no end");
  const withoutBlanks = content.filter((part) => part.type !== "text" || part.text.trim() !== "");
  return { content: withoutBlanks, calls, ...finish };
}
