// Any model can be behind a Chat Completions server. This adds what some of them need and the general provider lacks.
import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { JSONObject } from "@ai-sdk/provider";
import { type Json, record, records, string } from "../protocols/json.js";

/** The lists of signed reasoning that OpenRouter and LiteLLM want back, each with the field that has an item's text. */
const SIGNED_LISTS = { reasoning_details: "text", thinking_blocks: "thinking" };
const CACHE_MARK = { cache_control: { type: "ephemeral" } };

/** Claude caches a prompt only up to a mark, wherever it is served. The others cache unasked. */
export const needsCacheMarks = (model: string): boolean => /claude|anthropic/i.test(model);

/** Gathers a reply's signed reasoning. The provider puts what a message has under `openaiCompatible` back into it. */
export const carryReasoning: MetadataExtractor = {
  // Every reply is streamed.
  extractMetadata: async () => undefined,
  createStreamExtractor() {
    const carried: Record<string, Json[]> = {};
    let hasEmptyReasoning: boolean | undefined;
    return {
      processChunk(chunk) {
        const delta = record(records(record(chunk).choices)[0]?.delta);
        if (delta.reasoning_content) hasEmptyReasoning = false;
        if (delta.reasoning_content === "") hasEmptyReasoning ??= true;
        for (const [list, textField] of Object.entries(SIGNED_LISTS)) {
          for (const piece of records(delta[list])) carried[list] = withPiece(carried[list] ?? [], piece, textField);
        }
      },
      buildMetadata: () => ({
        openaiCompatible: { ...carried, ...(hasEmptyReasoning && { reasoning_content: "" }) } as JSONObject,
      }),
    };
  },
};

/** A text comes in pieces, of which the last has its signature. */
function withPiece(items: Json[], piece: Json, textField: string): Json[] {
  const last = items.at(-1);
  const goesOn = last && textField in last && !last.signature && last.type === piece.type && last.index === piece.index;
  if (!goesOn) return [...items, piece];
  const soFar = string(last[textField]);
  const text = string(piece[textField]);
  // LiteLLM may repeat the whole text with the signature.
  const whole = piece.signature && text === soFar ? soFar : soFar + text;
  return [...items.slice(0, -1), { ...last, ...piece, [textField]: whole }];
}

export function withChatQuirks(body: Json): Json {
  const model = string(body.model);
  let messages = records(body.messages);
  // DeepSeek wants the field in each of its replies, even one that had no reasoning.
  if (/deepseek/i.test(model)) messages = messages.map(withReasoningField);
  if (needsCacheMarks(model)) {
    const marked = [messages[0], messages.at(-1)];
    messages = messages.map((message) => (marked.includes(message) ? withCacheMark(message) : message));
  }
  return { ...body, messages };
}

function withReasoningField(message: Json): Json {
  return message.role === "assistant" ? { reasoning_content: "", ...message } : message;
}

function withCacheMark(message: Json): Json {
  if (message.role === "tool") return { ...message, ...CACHE_MARK };
  return { ...message, content: [{ type: "text", text: message.content, ...CACHE_MARK }] };
}
