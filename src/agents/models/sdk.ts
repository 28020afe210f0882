// The only module that knows the AI SDK. It is slow to load, so import it dynamically.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  APICallError,
  jsonSchema,
  type LanguageModel,
  type LanguageModelUsage,
  type ModelMessage,
  RetryError,
  type StepResult,
  streamText,
  type ToolSet,
} from "ai";
import { z } from "zod";
import type { Tool, Usage } from "../../core/agent.js";
import type { Conversation, Reply, ToolResult } from "./conversation.js";
import { type Endpoint, redact } from "./endpoint.js";
import { exceedsContext, type Failure, failureError } from "./failures.js";
import { dollarsFor } from "./prices.js";

// The SDK's warnings would land among our own output.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

/** The SDK waits 2, 4, 8 and 16 seconds, or as long as the provider asks. */
const REQUEST_RETRIES = 4;
/** The SDK does not retry a stream that breaks after it has begun. */
const STREAM_RETRIES = 2;

/** Anthropic caches a prompt only up to a mark. The others cache unasked. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** For text that no provider has counted yet. Code and tables take more tokens than prose. */
const CHARACTERS_A_TOKEN = 3;

type Step = StepResult<ToolSet>;

export class SdkConversation implements Conversation {
  heard = false;
  private history: ModelMessage[] = [];
  /** What the provider counted at the last reply, and how many messages that covers. */
  private counted = { tokens: 0, messages: 0 };
  private readonly model: LanguageModel;
  private readonly tools: ToolSet;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly system: string,
    tools: Tool[],
  ) {
    this.model = languageModel(endpoint);
    this.tools = Object.fromEntries(tools.map((tool) => [tool.name, declaration(endpoint, tool)]));
  }

  get tokens(): number {
    const uncounted = JSON.stringify(this.history.slice(this.counted.messages));
    return this.counted.tokens + Math.ceil(uncounted.length / CHARACTERS_A_TOKEN);
  }

  clear(): void {
    this.history = [];
    this.counted = { tokens: 0, messages: 0 };
  }

  log(): string[] {
    return this.history.slice(1).map(plainText);
  }

  snapshot(): unknown {
    return redact(this.endpoint, { history: this.history, counted: this.counted });
  }

  restore(snapshot: unknown): void {
    ({ history: this.history, counted: this.counted } = snapshot as {
      history: ModelMessage[];
      counted: SdkConversation["counted"];
    });
    this.heard = true;
  }

  addUser(text: string): void {
    this.history.push({ role: "user", content: text });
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

  async next(signal: AbortSignal, onUsage: (usage: Usage) => void): Promise<Reply | undefined> {
    for (let retries = 0; ; retries++) {
      const { step, error, began } = await this.stream(signal);
      const ending = step && error === undefined ? endingOf(step) : undefined;
      if (step && (ending || step.usage.inputTokens)) onUsage(usageOf(this.endpoint, step.usage));
      if (step && ending) return this.accept(step, ending);
      if (signal.aborted) return undefined;
      const failure = failureOf(error ?? `the reply broke off (${step?.rawFinishReason ?? "no finish reason"})`);
      if (exceedsContext(failure)) return { ending: "context-limit", reasoning: "", text: "", calls: [] };
      if (!began || retries === STREAM_RETRIES) throw failureError(this.endpoint, failure);
    }
  }

  /** Streams, because Node's fetch gives up on a response whose headers take five minutes. */
  private async stream(abortSignal: AbortSignal): Promise<{ step?: Step; error?: unknown; began: boolean }> {
    const seen: { step?: Step; error?: unknown; began: boolean } = { began: false };
    const last = this.history.length - 1;
    const { fullStream } = streamText({
      model: this.model,
      system: this.system,
      messages: this.history.map((message, at) =>
        at === last ? { ...message, providerOptions: CACHE_MARK } : message,
      ),
      tools: this.tools,
      // Reasoning then travels in the history, so a server need keep nothing between calls.
      providerOptions: { openai: { store: false } },
      maxRetries: REQUEST_RETRIES,
      abortSignal,
      onError: ({ error }) => {
        seen.error ??= error;
      },
      onStepFinish: (step) => {
        seen.step = step;
      },
    });
    try {
      for await (const { type } of fullStream) {
        if (type === "start-step") seen.began = true;
        if (/^(text|reasoning|tool)-/.test(type)) this.heard = true;
      }
    } catch (error) {
      seen.error ??= error;
    }
    return seen;
  }

  private accept(step: Step, ending: Reply["ending"]): Reply {
    this.heard = true;
    // The SDK answers some invalid calls itself. Our caller answers every call, and two results for one are an error.
    this.history.push(...step.response.messages.filter((message) => message.role === "assistant"));
    const { inputTokens, outputTokens = 0 } = step.usage;
    if (inputTokens) this.counted = { tokens: inputTokens + outputTokens, messages: this.history.length };
    const calls = step.toolCalls.map((call) => ({ id: call.toolCallId, tool: call.toolName, input: call.input }));
    return redact(this.endpoint, { ending, reasoning: step.reasoningText ?? "", text: step.text, calls });
  }
}

function plainText({ role, content }: ModelMessage): string {
  if (typeof content === "string") return `[${role}] ${content}`;
  const parts = content.flatMap((part) => {
    if (part.type === "text") return [`[${role}] ${part.text}`];
    if (part.type === "tool-call") return [`[call of ${part.toolName}] ${JSON.stringify(part.input)}`];
    return part.type === "tool-result" && "value" in part.output ? [`[result] ${part.output.value}`] : [];
  });
  return parts.join("\n");
}

/** The key and the URL are always passed, or the SDK would look for its own in `process.env`. */
function languageModel({ provider, name, url, query, key }: Endpoint): LanguageModel {
  const withQuery: typeof fetch = (input, init) => {
    const target = new URL(String(input));
    for (const [field, value] of query) target.searchParams.append(field, value);
    return fetch(target, init);
  };
  const settings = { baseURL: url, apiKey: key, fetch: withQuery };
  switch (provider) {
    case "anthropic":
      return createAnthropic(settings)(name);
    case "openai":
      return createOpenAI(settings)(name);
    case "google":
      return createGoogleGenerativeAI(settings)(name);
    case "openai-compatible":
      return createOpenAICompatible({ ...settings, name: "compatible", includeUsage: true })(name);
  }
}

function declaration({ provider }: Endpoint, { description, input }: Tool): ToolSet[string] {
  const inputSchema = jsonSchema(z.toJSONSchema(input, { io: "input", target: "draft-7" }) as object);
  // OpenAI's default, strict mode, makes every optional argument a required one.
  return { description, inputSchema, strict: provider === "openai" ? false : undefined };
}

function endingOf({ finishReason, rawFinishReason, toolCalls }: Step): Reply["ending"] | undefined {
  if (rawFinishReason === "model_context_window_exceeded") return "context-limit";
  if (rawFinishReason === "MALFORMED_FUNCTION_CALL") return "malformed-call";
  switch (finishReason) {
    case "stop":
    case "tool-calls":
      return "complete";
    case "length":
      return "output-limit";
    case "content-filter":
      return "refused";
    default:
      // Some compatible servers have their own word for a plain stop.
      return /^(eos|eos_token|end_turn)$/.test(rawFinishReason ?? "") && toolCalls.length === 0
        ? "complete"
        : undefined;
  }
}

function usageOf(endpoint: Endpoint, { inputTokens, inputTokenDetails, outputTokens }: LanguageModelUsage): Usage {
  const tokens = {
    inputTokens: inputTokens ?? 0,
    cacheReadTokens: inputTokenDetails.cacheReadTokens ?? 0,
    cacheWriteTokens: inputTokenDetails.cacheWriteTokens ?? 0,
    outputTokens: outputTokens ?? 0,
  };
  return { ...tokens, dollars: inputTokens === undefined ? null : dollarsFor(endpoint, tokens) };
}

function failureOf(error: unknown): Failure {
  if (RetryError.isInstance(error)) return failureOf(error.lastError);
  if (!APICallError.isInstance(error)) {
    return {
      reason: error instanceof Error ? error.message : typeof error === "string" ? error : JSON.stringify(error),
    };
  }
  const { statusCode, message, data, responseBody } = error;
  // Where the SDK could not parse the body, its message is only the name of the status.
  const reason = data === undefined && responseBody ? `${message}: ${responseBody}` : message;
  return { status: statusCode !== undefined && statusCode >= 300 ? statusCode : undefined, reason };
}
