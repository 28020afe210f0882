// Anthropic's Messages API.
import { sum } from "../../support/collections.js";
import { readEnding } from "./endings.js";
import { count, type Json, objectsIn, record, records, shown, string, textOf } from "./json.js";
import {
  bearer,
  declaredTool,
  type Extra,
  firstPresent,
  type ParsedReply,
  type Protocol,
  type RequestPart,
} from "./protocol.js";
import { forbidsThinking, SMALLEST_BUDGET, thinkingBudget, thinksUnasked } from "./thinking.js";

/** The agent's program runs these itself, and a tool search looks only at the request's own tools. */
const CLIENT_TOOL = /^(custom$|bash_|text_editor_|memory_|computer_|tool_search_tool_)/;
/** What is left for the answer when an agent's cap on output is below the thinking budget. */
const ANSWER_TOKENS = 8192;
/** The share of the run's cap on output that goes to thinking, when that cap is below the thinking budget. */
const THINKING_SHARE = 0.75;

const SUMMARY: Extra = {
  name: "a summary of its reasoning",
  namedBy: /thinking|display/i,
  addTo: (body) => ({ ...body, thinking: { type: "adaptive", display: "summarized" } }),
};

export const messages: Protocol = {
  name: "messages",
  versionPath: "/v1",
  requestedModel: (path, body) => (path === "/messages" ? string(body.model) : undefined),
  historyField: "messages",
  fields: `model messages system tools tool_choice max_tokens stream temperature top_p top_k stop_sequences thinking
    output_config output_format context_management cache_control metadata`.split(/\s+/),
  headers: ["anthropic-version", "anthropic-beta"],
  query: ["beta"],

  authorize(key, { custom }) {
    // Some other servers of this API read only a bearer token, and some only Anthropic's header.
    const isForAnthropic = !custom || key.startsWith("sk-ant-");
    return { "x-api-key": key, ...(!isForAnthropic && bearer(key)) };
  },

  outsideAccess(body) {
    const tool = records(body.tools).find(({ type }) => type && !CLIENT_TOOL.test(shown(type)));
    if (tool) return `the tool ${shown(tool.type)}`;
    // LiteLLM takes the name alone as a request for the provider's search.
    if (records(body.tools).some(({ name }) => name === "web_search")) return "the tool web_search";
    for (const { source } of objectsIn([body.messages, body.system], ["input"]))
      if (["url", "file"].includes(string(record(source).type))) return "content given by its address";
    return firstPresent(body, ["mcp_servers", "container"]);
  },

  applySampling(body, { effort, temperature, maxOutput }, { name }) {
    if (maxOutput) body.max_tokens = maxOutput;
    // Anthropic refuses thinking in a call that must end in a tool, which agents use for their own side tasks.
    const forcesTool = ["any", "tool"].includes(string(record(body.tool_choice).type));
    if (effort && !forcesTool) applyEffort(body, effort, thinkingBudget(effort, name), !maxOutput);
    if (maxOutput) fitThinking(body, maxOutput);
    if (body.thinking && forbidsThinking(name, temperature)) stopThinking(body);
    if (temperature !== undefined) Object.assign(body, { temperature, top_p: undefined });
  },

  reasoningExtras({ thinking }, { name }) {
    const isAdaptive = thinking ? record(thinking).type === "adaptive" : thinksUnasked(name);
    return isAdaptive && name.includes("claude") ? [SUMMARY] : [];
  },

  toolsIn: (body) => records(body.tools).map((tool) => declaredTool(tool, tool.input_schema)),

  requestParts(body) {
    const found: RequestPart[] = [{ type: "system", text: textOf(body.system) }];
    for (const { role, content } of records(body.messages)) {
      if (role === "assistant") continue;
      for (const block of records(content)) {
        if (block.type !== "tool_result") continue;
        found.push({ type: "tool-result", id: string(block.tool_use_id), output: textOf(block.content) });
      }
      found.push({ type: role === "system" ? "system" : "user", text: textOf(content) });
    }
    return found;
  },

  readEvent(reply, event) {
    const delta = record(event.delta);
    switch (event.type) {
      case "message_start":
        readUsage(reply, record(event.message).usage);
        break;
      case "content_block_start":
        readBlock(reply, event.index, record(event.content_block), "");
        break;
      case "content_block_delta": {
        readBlock(reply, event.index, delta, "");
        const call = reply.calls.get(event.index);
        if (call) call.input += string(delta.partial_json);
        break;
      }
      // The end of a stream and a reply that is not streamed are both read here.
      default: {
        for (const [index, block] of records(event.content).entries())
          readBlock(reply, index, block, JSON.stringify(block.input ?? {}));
        readUsage(reply, event.usage);
        readEnding(reply, string(delta.stop_reason ?? event.stop_reason));
      }
    }
  },
};

/** `budget` is undefined for a model that takes the effort as a word. */
function applyEffort(body: Json, effort: string, budget: number | undefined, mayLengthen: boolean): void {
  const word = budget === undefined ? effort : undefined;
  setEffortWord(body, word);
  // A system message can set the effort of the turns after it, in place of the request's.
  const setters = new Set(records(body.messages).filter(({ output_config }) => record(output_config).effort));
  for (const message of setters) setEffortWord(message, word);
  const isSpent = (message: Json): boolean =>
    setters.has(message) && !message.output_config && !textOf(message.content);
  if (setters.size > 0) body.messages = records(body.messages).filter((message) => !isSpent(message));
  if (budget === 0) {
    stopThinking(body);
    return;
  }
  const { display } = record(body.thinking);
  body.thinking = budget ? { type: "enabled", budget_tokens: budget } : { type: "adaptive", display };
  if (budget && mayLengthen && count(body.max_tokens) <= budget) body.max_tokens = budget + ANSWER_TOKENS;
  Object.assign(body, { temperature: undefined, top_p: undefined, top_k: undefined });
}

function setEffortWord(holder: Json, effort: string | undefined): void {
  const config = { ...record(holder.output_config), effort };
  holder.output_config = Object.values(config).some(Boolean) ? config : undefined;
}

/** A budget must be below the length of the reply. */
function fitThinking(body: Json, maxOutput: number): void {
  const thinking = record(body.thinking);
  if (count(thinking.budget_tokens) < maxOutput) return;
  if (maxOutput <= SMALLEST_BUDGET) stopThinking(body);
  else thinking.budget_tokens = Math.max(SMALLEST_BUDGET, Math.floor(maxOutput * THINKING_SHARE));
}

function stopThinking(body: Json): void {
  // An edit that clears thinking is refused without thinking.
  Object.assign(body, { thinking: { type: "disabled" }, context_management: undefined });
}

function readBlock(reply: ParsedReply, index: unknown, block: Json, input: string): void {
  reply.text += string(block.text);
  reply.reasoning += string(block.thinking);
  if (block.type === "tool_use") reply.calls.set(index, { id: string(block.id), tool: string(block.name), input });
}

/** Counts are running totals, and a later event may leave out those that have not changed. */
function readUsage(reply: ParsedReply, given: unknown): void {
  if (!given) return;
  const usage = record(given);
  const before = reply.tokens;
  // The totals leave out a compaction by the server, which is one of the iterations.
  const total = (read: (part: Json) => unknown): number => {
    const ofIterations = records(usage.iterations).map((iteration) => count(read(iteration)));
    return Math.max(count(read(usage)), sum(ofIterations));
  };
  const cacheReadTokens = total((part) => part.cache_read_input_tokens) || (before?.cacheReadTokens ?? 0);
  const cacheWriteTokens = total((part) => part.cache_creation_input_tokens) || (before?.cacheWriteTokens ?? 0);
  const uncachedBefore = before ? before.inputTokens - before.cacheReadTokens - before.cacheWriteTokens : 0;
  const uncached = total((part) => part.input_tokens) || uncachedBefore;
  reply.tokens = {
    inputTokens: uncached + cacheReadTokens + cacheWriteTokens,
    cacheReadTokens,
    cacheWriteTokens,
    hourWriteTokens: total((part) => record(part.cache_creation).ephemeral_1h_input_tokens) || before?.hourWriteTokens,
    outputTokens: total((part) => part.output_tokens) || (before?.outputTokens ?? 0),
  };
}
