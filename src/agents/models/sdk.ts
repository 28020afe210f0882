// The AI SDK's providers are slow to load, so import this dynamically. Its `streamText` is not used: that checks the whole
// history anew for each call, which took longer than all else in a turn.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  APICallError,
  type JSONSchema7,
  type LanguageModelV3,
  type LanguageModelV3FunctionTool,
  type LanguageModelV3Message,
} from "@ai-sdk/provider";
import { z } from "zod";
import type { Tool } from "../../core/agent.js";
import { fetchThrough } from "../gateway/fetch.js";
import type { Gateway } from "../gateway/gateway.js";
import type { Conversation, Reply, ToolResult } from "./conversation.js";
import { type Endpoint, redact } from "./endpoint.js";
import { type Failure, failureError, reasonIn, stopReasonIn } from "./failures.js";
import { proseOf, readStep, type Step } from "./step.js";

/** The limit on replies that the gateway took as whole and the SDK cannot read. The gateway counts its own failures. */
const MAX_UNREADABLE_REPLIES = 3;

/** The Messages API needs a length. For a model that the SDK does not know, its default is too short for code. */
const UNKNOWN_MODEL_OUTPUT_TOKENS = 16_384;
const UNKNOWN_MESSAGES_MODEL = /^anthropic\/(?!.*claude)/;

/** Anthropic caches a prompt only up to a mark. The others cache unasked. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** This estimates text that no provider has counted yet. Code and tables take more tokens than prose. */
const CHARACTERS_PER_TOKEN = 3;

/** All that the conversations of one attempt share. */
export interface ConversationSetup {
  endpoint: Endpoint;
  gateway: Gateway;
  system: string;
  /** OpenAI keeps calls with the same key near one cache. */
  cacheKey: string;
}

interface Snapshot {
  history: LanguageModelV3Message[];
  counted: { tokens: number; messages: number };
}

/** A conversation that the AI SDK sends, through the gateway, in the provider's own protocol. */
export class SdkConversation implements Conversation {
  private history: LanguageModelV3Message[] = [];
  /** What the provider counted at the last reply, and how many messages that covers. */
  private counted = { tokens: 0, messages: 0 };
  private readonly model: LanguageModelV3;
  private readonly tools: LanguageModelV3FunctionTool[];

  constructor(
    private readonly setup: ConversationSetup,
    tools: Tool[],
  ) {
    this.model = languageModel(setup);
    this.tools = tools.map((tool) => declaration(setup.endpoint, tool));
  }

  get tokens(): number {
    const uncounted = JSON.stringify(this.history.slice(this.counted.messages));
    return this.counted.tokens + Math.ceil(uncounted.length / CHARACTERS_PER_TOKEN);
  }

  clear(): void {
    this.history = [];
    this.counted = { tokens: 0, messages: 0 };
  }

  log(): string[] {
    return this.history.slice(1).map(plainText);
  }

  snapshot(): unknown {
    return redact(this.setup.endpoint, { history: this.history, counted: this.counted });
  }

  restore(snapshot: unknown): void {
    const { history, counted } = snapshot as Snapshot;
    this.history = history;
    this.counted = counted;
  }

  addUser(text: string): void {
    this.history.push({ role: "user", content: [{ type: "text", text }] });
  }

  addResults(results: ToolResult[]): void {
    this.history.push({
      role: "tool",
      content: results.map(({ call, output, failed }) => ({
        type: "tool-result",
        toolCallId: call.id,
        toolName: call.tool,
        output: { type: failed ? "error-text" : "text", value: output },
      })),
    });
  }

  async next(): Promise<Reply | undefined> {
    const { gateway, endpoint } = this.setup;
    const firstTurn = gateway.turns;
    for (;;) {
      const { step, error } = await this.stream();
      const ending = step && !gateway.canRetry ? endingOf(step) : undefined;
      if (step && ending) return this.accept(step, ending);
      if (gateway.signal.aborted) return undefined;
      if (gateway.canRetry) continue;
      const failure = failureOf(error ?? `the reply ended in ${step?.finishReason.raw ?? "no finish reason"}`);
      const stop = stopReasonIn(failure);
      if (stop) return { ending: stop, reasoning: "", text: "", calls: [] };
      // The gateway counts a turn only for a reply that it took as whole.
      const unreadable = gateway.turns - firstTurn;
      const mayAskAgain = !failure.status && unreadable > 0 && unreadable < MAX_UNREADABLE_REPLIES;
      if (!mayAskAgain) throw failureError(endpoint, failure);
    }
  }

  private async stream(): Promise<{ step?: Step; error?: unknown }> {
    const { system, cacheKey, endpoint } = this.setup;
    const messages: LanguageModelV3Message[] = [{ role: "system", content: system, providerOptions: CACHE_MARK }];
    for (const [index, message] of this.history.entries()) {
      const isLast = index === this.history.length - 1;
      messages.push(isLast ? { ...message, providerOptions: CACHE_MARK } : message);
    }
    try {
      const { stream } = await this.model.doStream({
        prompt: messages,
        ...(this.tools.length > 0 && { tools: this.tools, toolChoice: { type: "auto" } }),
        maxOutputTokens: UNKNOWN_MESSAGES_MODEL.test(endpoint.model) ? UNKNOWN_MODEL_OUTPUT_TOKENS : undefined,
        // Reasoning then travels in the history, so a server need keep nothing between calls.
        providerOptions: { openai: { store: false, promptCacheKey: endpoint.custom ? undefined : cacheKey } },
      });
      return { step: await readStep(stream) };
    } catch (error) {
      return { error };
    }
  }

  private accept(step: Step, ending: Reply["ending"]): Reply {
    const cutOff = ending === "output-limit";
    const text = proseOf(step, "text");
    // Half a call, or reasoning that leads nowhere, would make the provider refuse the next request.
    if (cutOff) {
      if (text.trim()) this.history.push({ role: "assistant", content: [{ type: "text", text }] });
    } else {
      const isOnlyReasoning = step.content.every(({ type }) => type === "reasoning");
      if (!isOnlyReasoning) this.history.push({ role: "assistant", content: step.content });
      const inputTokens = step.usage.inputTokens.total;
      const outputTokens = step.usage.outputTokens.total ?? 0;
      if (inputTokens) this.counted = { tokens: inputTokens + outputTokens, messages: this.history.length };
    }
    const reply = { ending, reasoning: proseOf(step, "reasoning"), text, calls: cutOff ? [] : step.calls };
    return redact(this.setup.endpoint, reply);
  }
}

function plainText({ role, content }: LanguageModelV3Message): string {
  if (typeof content === "string") return `[${role}] ${content}`;
  const parts = content.flatMap((part) => {
    if (part.type === "text") return [`[${role}] ${part.text}`];
    if (part.type === "tool-call") return [`[call of ${part.toolName}] ${JSON.stringify(part.input)}`];
    return part.type === "tool-result" && "value" in part.output ? [`[result] ${part.output.value}`] : [];
  });
  return parts.join("\n");
}

/** Without a key and a URL the SDK would look for its own in `process.env`. The gateway replaces both. */
function languageModel({ endpoint: { provider, name }, gateway }: ConversationSetup): LanguageModelV3 {
  const settings = { baseURL: "http://gateway.invalid/v1", apiKey: "unused", fetch: fetchThrough(gateway) };
  switch (provider.protocols[0]) {
    case "messages":
      return createAnthropic(settings)(name);
    case "responses":
      return createOpenAI(settings)(name);
    case "gemini":
      return createGoogleGenerativeAI(settings)(name);
    case "chat":
      return createOpenAICompatible({ ...settings, name: "compatible" })(name);
  }
}

function declaration({ provider }: Endpoint, { name, description, input }: Tool): LanguageModelV3FunctionTool {
  const inputSchema = z.toJSONSchema(input, { io: "input", target: "draft-7" }) as JSONSchema7;
  // OpenAI's default, strict mode, makes every optional argument a required one.
  return {
    type: "function",
    name,
    description,
    inputSchema,
    strict: provider.protocols[0] === "responses" ? false : undefined,
  };
}

function endingOf({ finishReason: { unified, raw }, calls }: Step): Reply["ending"] | undefined {
  if (raw === "model_context_window_exceeded") return "context-limit";
  if (/^(MALFORMED_(FUNCTION_CALL|RESPONSE)|UNEXPECTED_TOOL_CALL)$/.test(raw ?? "")) return "malformed-call";
  switch (unified) {
    case "stop":
    case "tool-calls":
      return "complete";
    case "length":
      return "output-limit";
    case "content-filter":
      return "refused";
    default:
      // Some compatible servers have their own word for a plain stop.
      return /^(eos|eos_token|end_turn)$/.test(raw ?? "") && calls.length === 0 ? "complete" : undefined;
  }
}

function failureOf(error: unknown): Failure {
  if (APICallError.isInstance(error)) {
    const { statusCode = 0, message, responseBody } = error;
    if (statusCode >= 300) return { status: statusCode, reason: reasonIn(responseBody ?? message) };
  }
  return { reason: error instanceof Error ? error.message : reasonIn(JSON.stringify(error)) };
}
