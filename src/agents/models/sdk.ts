// The AI SDK's `streamText` is not used: it checks the whole history anew for each call, which took longer than all else
// in a turn.
import type {
  JSONSchema7,
  LanguageModelV3,
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
} from "@ai-sdk/provider";
import { definitionOf, type Tool } from "../../core/agent.js";
import { fetchThrough } from "../gateway/fetch.js";
import type { Gateway } from "../gateway/gateway.js";
import { count } from "../protocols/json.js";
import type { ReplyEnding } from "../protocols/protocol.js";
import { needsCacheMarks } from "./chat-quirks.js";
import type { Client } from "./clients.js";
import type { Conversation, Reply, ToolResult } from "./conversation.js";
import { type Endpoint, redact } from "./endpoint.js";
import { failureError, isTransient } from "./failures.js";
import { plainName, proseOf, readStep, type Step } from "./step.js";
import { holdsToolCall } from "./text-calls.js";

/** The limit on replies that the gateway took as whole and the SDK cannot read. The gateway counts its own failures. */
const MAX_UNREADABLE_REPLIES = 3;

/** The Messages API needs a length. For a model that the SDK does not know, its default is too short for code. */
const UNKNOWN_MODEL_OUTPUT_TOKENS = 16_384;
const UNKNOWN_MESSAGES_MODEL = /^anthropic\/(?!.*claude)/;

/** Anthropic's provider and OpenRouter's both read this. */
const CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** This estimates text that no provider has counted yet. Code and tables take more tokens than prose. */
const CHARACTERS_PER_TOKEN = 3;

/** All that the conversations of one attempt share. */
export interface ConversationSetup {
  endpoint: Endpoint;
  client: Client;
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
    this.model = setup.client(fetchThrough(setup.gateway));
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
        toolName: plainName(call.tool),
        output: { type: failed ? "error-text" : "text", value: output },
      })),
    });
  }

  async next(): Promise<Reply | undefined> {
    const { gateway, endpoint } = this.setup;
    const firstTurn = gateway.turns;
    for (;;) {
      const earlier = gateway.latest;
      const { step, error } = await this.stream();
      // A call that the gateway refused, or stopped at a limit, has no result.
      const result = gateway.latest === earlier ? undefined : gateway.latest;
      if (result?.type === "ended" && step) return this.accept(step, this.endingOf(step, result.ending));
      if (gateway.signal.aborted) return undefined;
      if (result?.type === "failed") {
        if (isTransient(result.failure)) continue;
        throw failureError(endpoint, result.failure);
      }
      if (result?.type === "ended" && result.ending !== "complete")
        return { ending: result.ending, reasoning: "", text: "", calls: [] };
      const mayAskAgain = result !== undefined && gateway.turns - firstTurn < MAX_UNREADABLE_REPLIES;
      if (!mayAskAgain) throw failureError(endpoint, { reason: reasonOf(error) });
    }
  }

  private async stream(): Promise<{ step?: Step; error?: unknown }> {
    const { system, cacheKey, endpoint } = this.setup;
    const messages: LanguageModelV3Message[] = [{ role: "system", content: system }, ...this.history];
    const marked = needsCacheMarks(endpoint.model) ? [messages[0], messages.at(-1)] : [];
    try {
      const { stream } = await this.model.doStream({
        prompt: messages.map((message) => (marked.includes(message) ? withCacheMark(message) : message)),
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

  /** The gateway knows what a finish reason means. The text can still show that a reply is not what it seems. */
  private endingOf(step: Step, ending: ReplyEnding): ReplyEnding {
    if (ending !== "complete" || step.calls.length > 0) return ending;
    if (step.finishReason.unified === "content-filter") return "refused";
    const tools = this.tools.map(({ name }) => name);
    return holdsToolCall(proseOf(step, "text"), tools) ? "malformed-call" : ending;
  }

  private accept(step: Step, ending: ReplyEnding): Reply {
    const cutOff = ending === "output-limit";
    const text = proseOf(step, "text");
    // Half a call, or reasoning that leads nowhere, would make the provider refuse the next request.
    if (cutOff) {
      if (text.trim()) this.history.push({ role: "assistant", content: [{ type: "text", text }] });
    } else {
      const isOnlyReasoning = step.content.every(({ type }) => type === "reasoning");
      const { openaiCompatible, google } = step.metadata;
      const providerOptions = openaiCompatible && { openaiCompatible };
      if (!isOnlyReasoning) this.history.push({ role: "assistant", content: step.content, providerOptions });
      // A reply that Gemini continued over several requests has the sum of their prompts as its input.
      const inputTokens = count(google?.initialPromptTokenCount) || step.usage.inputTokens.total;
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

/** The mark goes on a message's last part. On a message with several results, OpenRouter's provider would mark each. */
function withCacheMark(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role === "system") return { ...message, providerOptions: CACHE_MARK };
  const last = { ...message.content.at(-1), providerOptions: CACHE_MARK };
  return { ...message, content: [...message.content.slice(0, -1), last] } as LanguageModelV3Message;
}

function declaration({ provider }: Endpoint, tool: Tool): LanguageModelV3FunctionTool {
  const { name, description, inputSchema } = definitionOf(tool);
  // OpenAI's default, strict mode, makes every optional argument a required one.
  const strict = provider.protocols[0] === "responses" ? false : undefined;
  return { type: "function", name, description, inputSchema: inputSchema as JSONSchema7, strict };
}

/** A provider throws what it found in a stream as it is, which may be a plain object. */
const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : JSON.stringify(error));
