// OpenAI's Chat Completions, which most other servers speak too.
import { readEnding } from "./endings.js";
import { count, type Json, objectsIn, record, records, shown, string, textOf } from "./json.js";
import {
  bearer,
  declaredTool,
  firstPresent,
  isRemote,
  type ParsedReply,
  type Protocol,
  type RequestPart,
} from "./protocol.js";

/** How OpenAI, Alibaba, xAI and OpenRouter turn their search on. */
const SEARCH_FIELDS = ["web_search_options", "enable_search", "search_parameters", "plugins"];
/** A proxy passes other keys and parts on to providers that search or fetch for them. */
const TOOL_KEYS = ["type", "function", "custom", "cache_control"];
const PART_TYPES = "text refusal thinking redacted_thinking image_url video_url audio_url input_audio file".split(" ");

const isUrl = (data: unknown): boolean => /^\w+:\/\//.test(string(data));

export const chat: Protocol = {
  name: "chat",
  versionPath: "/v1",
  requestedModel: (path, body) => (path === "/chat/completions" ? string(body.model) : undefined),
  historyField: "messages",
  fields: `model messages tools tool_choice parallel_tool_calls max_tokens max_completion_tokens stream stream_options
    temperature top_p top_k min_p seed stop frequency_penalty presence_penalty repetition_penalty response_format
    logprobs top_logprobs reasoning_effort reasoning thinking enable_thinking thinking_budget chat_template_kwargs
    verbosity prompt_cache_key user`.split(/\s+/),
  headers: [],
  query: [],
  authorize: bearer,

  outsideAccess(body) {
    for (const tool of records(body.tools)) {
      if (tool.type !== "function" && tool.type !== "custom") return `the tool ${shown(tool.type)}`;
      const key = Object.keys(tool).find((one) => !TOOL_KEYS.includes(one));
      if (key) return `the tool ${key}`;
    }
    const parts = records(body.messages).flatMap(({ content }) => records(content));
    const unknown = parts.find(({ type }) => !PART_TYPES.includes(string(type)));
    if (unknown) return `content of the type ${shown(unknown.type)}`;
    if ([...objectsIn(body.messages)].some(isGivenByAddress)) return "content given by its address";
    return firstPresent(body, SEARCH_FIELDS);
  },

  applySampling(body, { effort, temperature, maxOutput }, { provider }) {
    // Without this a stream has no token counts.
    if (body.stream) body.stream_options = { include_usage: true };
    if (effort) {
      body.reasoning_effort = effort;
      body.reasoning = undefined;
    }
    // DeepSeek has a switch for thinking, and no effort that turns it off.
    if (effort && provider.name === "deepseek") {
      body.thinking = { type: effort === "none" ? "disabled" : "enabled" };
      if (effort === "none") body.reasoning_effort = undefined;
    }
    if (temperature !== undefined) body.temperature = temperature;
    if (!maxOutput) return;
    // OpenAI's reasoning models refuse the older name, and some other servers know no other.
    const usesNewerName = provider.name === "openai" || "max_completion_tokens" in body;
    body.max_tokens = undefined;
    body[usesNewerName ? "max_completion_tokens" : "max_tokens"] = maxOutput;
  },

  toolsIn: (body) =>
    records(body.tools)
      .map((tool) => record(tool.function ?? tool.custom))
      .map((tool) => declaredTool(tool, tool.parameters)),

  requestParts: (body) =>
    records(body.messages)
      .filter(({ role }) => role !== "assistant")
      .map(({ role, content, tool_call_id }): RequestPart => {
        if (role === "tool") return { type: "tool-result", id: string(tool_call_id), output: textOf(content) };
        return { type: role === "user" ? "user" : "system", text: textOf(content) };
      }),

  readEvent(reply, event) {
    const [choice = {}] = records(event.choices);
    const part = record(choice.delta ?? choice.message);
    reply.text += textOf(part.content) + string(part.refusal);
    reply.reasoning += string(part.reasoning_content ?? part.reasoning);
    for (const piece of records(part.tool_calls)) {
      const key = piece.index ?? piece.id;
      const called = record(piece.function);
      const call = reply.calls.get(key) ?? { id: string(piece.id), tool: string(called.name), input: "" };
      call.input += string(called.arguments);
      reply.calls.set(key, call);
    }
    const usage = event.usage ?? choice.usage;
    if (usage) readUsage(reply, record(usage));
    readEnding(reply, string(choice.finish_reason));
  },
};

function isGivenByAddress(part: Json): boolean {
  const media = [part.image_url, part.video_url, part.audio_url, part.file_url];
  const addresses = media.map((given) => record(given).url ?? given);
  const inlineData = [part.file_data, record(part.input_audio).data];
  return addresses.some(isRemote) || Boolean(part.file_id) || inlineData.some(isUrl);
}

function readUsage(reply: ParsedReply, usage: Json): void {
  const details = record(usage.prompt_tokens_details);
  const inputTokens = count(usage.prompt_tokens);
  reply.tokens = {
    inputTokens,
    cacheReadTokens: count(details.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
    cacheWriteTokens: count(details.cache_write_tokens ?? usage.cache_creation_input_tokens),
    // Some servers count reasoning in the total alone.
    outputTokens: Math.max(count(usage.completion_tokens), count(usage.total_tokens) - inputTokens),
  };
}
