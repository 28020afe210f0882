// OpenAI's Responses API.
import { readEnding } from "./endings.js";
import { count, type Json, objectsIn, record, records, shown, string, textOf } from "./json.js";
import {
  bearer,
  declaredTool,
  type Extra,
  firstPresent,
  isRemote,
  type ParsedReply,
  type Protocol,
  type RequestPart,
} from "./protocol.js";

const CLIENT_TOOLS = ["function", "custom", "local_shell", "apply_patch", "namespace", "tool_search"];
/** The events that hold the whole response. A response that is not streamed has no type. */
const FINAL_EVENTS = ["response.completed", "response.incomplete", "response.failed", ""];

/** A model's name does not always show that it reasons, as with a deployment's, so these are asked of every model. */
const REASONING_EXTRAS: Extra[] = [
  {
    name: "its reasoning in encrypted form",
    namedBy: /encrypted|include/i,
    addTo: (body) => ({ ...body, include: ["reasoning.encrypted_content"] }),
  },
  {
    name: "a summary of its reasoning",
    namedBy: /summar/i,
    addTo: (body) => ({ ...body, reasoning: { ...record(body.reasoning), summary: "auto" } }),
  },
];

export const responses: Protocol = {
  name: "responses",
  versionPath: "/v1",
  requestedModel: (path, body) => (path === "/responses" ? string(body.model) : undefined),
  historyField: "input",
  fields: `model input instructions tools tool_choice parallel_tool_calls max_output_tokens stream temperature top_p
    reasoning text include store truncation previous_response_id prompt_cache_key prompt_cache_retention
    context_management metadata user safety_identifier`.split(/\s+/),
  // Codex sends the second header to say that its tools are declared in the input, and that it runs them all itself.
  headers: ["openai-beta", "x-openai-internal-codex-responses-lite"],
  query: [],
  authorize: bearer,

  outsideAccess(body) {
    // Items of the input can declare tools too.
    for (const part of objectsIn(body, ["parameters", "schema", "arguments", "metadata"])) {
      const tool = records(part.tools).find((declared) => !runsInAgent(declared));
      if (tool) return `the tool ${shown(tool.type)}`;
      if (isRemote(part.image_url) || part.file_url || part.file_id) return "content given by its address";
    }
    return firstPresent(body, ["background", "conversation", "prompt"]);
  },

  applySampling(body, { effort, temperature, maxOutput }) {
    if (effort) {
      // An item of the input can set the effort of the turns after it, in place of the request's.
      const updates = records(body.input).filter(({ type, reasoning }) => type === "configuration_update" && reasoning);
      for (const holder of [body, ...updates]) holder.reasoning = { ...record(holder.reasoning), effort };
    }
    if (temperature !== undefined) body.temperature = temperature;
    if (maxOutput) body.max_output_tokens = maxOutput;
  },

  reasoningExtras: () => REASONING_EXTRAS,

  toolsIn: (body) =>
    [body, ...records(body.input)]
      .flatMap(({ tools }) => records(tools))
      .flatMap((tool) => (tool.type === "namespace" ? records(tool.tools) : [tool]))
      .map((tool) => declaredTool(tool, tool.parameters)),

  requestParts(body) {
    const found: RequestPart[] = [
      { type: "system", text: string(body.instructions) },
      { type: "user", text: string(body.input) },
    ];
    for (const { type, role, content, call_id, output } of records(body.input)) {
      if (string(type).endsWith("_output")) {
        found.push({ type: "tool-result", id: string(call_id), output: textOf(output) });
      } else if (role && role !== "assistant") {
        found.push({ type: role === "user" ? "user" : "system", text: textOf(content) });
      }
    }
    return found;
  },

  readEvent(reply, event) {
    const type = string(event.type);
    if (type === "response.output_text.delta") reply.text += string(event.delta);
    else if (/^response\.reasoning.*\.delta$/.test(type)) reply.reasoning += string(event.delta);
    else if (type === "response.output_item.done") readCall(reply, record(event.item));
    else if (FINAL_EVENTS.includes(type)) readResponse(reply, record(event.response ?? event), type);
  },
};

function runsInAgent({ type, environment }: Json): boolean {
  return type === "shell" ? record(environment).type === "local" : CLIENT_TOOLS.includes(string(type));
}

function readCall(reply: ParsedReply, { type, call_id, name, arguments: given, input, action, operation }: Json): void {
  if (!string(type).endsWith("_call")) return;
  const text = typeof given === "string" ? given : JSON.stringify(given ?? input ?? action ?? operation ?? {});
  reply.calls.set(call_id, { id: string(call_id), tool: string(name ?? type), input: text });
}

function readResponse(reply: ParsedReply, { output, usage, status, incomplete_details }: Json, event: string): void {
  const items = records(output);
  for (const item of items) readCall(reply, item);
  const content = items.filter(({ type }) => type === "message").flatMap((item) => records(item.content));
  reply.text ||= textOf(content);
  reply.reasoning ||= textOf(items.flatMap(({ summary }) => records(summary)));
  if (usage) {
    const { input_tokens, input_tokens_details, output_tokens } = record(usage);
    reply.tokens = {
      inputTokens: count(input_tokens),
      cacheReadTokens: count(record(input_tokens_details).cached_tokens),
      cacheWriteTokens: count(record(input_tokens_details).cache_write_tokens),
      outputTokens: count(output_tokens),
    };
  }
  if (event === "response.incomplete" || status === "incomplete")
    readEnding(reply, string(record(incomplete_details).reason) || "max_output_tokens");
  else if (event === "response.completed" || status === "completed")
    reply.ending = content.some(({ type }) => type === "refusal") ? "refused" : "complete";
}
