// Google's Gemini API. It takes each field in snake case too.
import { readEnding } from "./endings.js";
import { count, type Json, objectsIn, record, records, string, textOf } from "./json.js";
import { declaredTool, type Extra, firstPresent, type Protocol, type RequestPart } from "./protocol.js";
import { thinkingBudget } from "./thinking.js";

const FIELDS = "contents systemInstruction tools toolConfig safetySettings generationConfig continuationToken".split(
  " ",
);

const THOUGHTS: Extra = {
  name: "a summary of its reasoning",
  namedBy: /thinking|thought/i,
  addTo: (body) => ({
    ...body,
    generationConfig: { ...record(body.generationConfig), thinkingConfig: { includeThoughts: true } },
  }),
};

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const gemini: Protocol = {
  name: "gemini",
  versionPath: "/v1beta",
  requestedModel: (path) => /^\/models\/(.+):(?:streamG|g)enerateContent$/.exec(path)?.[1],
  historyField: "contents",
  fields: [...FIELDS, ...FIELDS.map(snakeCase)],
  headers: [],
  query: ["alt"],
  authorize: (key) => ({ "x-goog-api-key": key }),

  outsideAccess(body) {
    const tool = records(body.tools)
      .flatMap(Object.keys)
      .find((key) => snakeCase(key) !== "function_declarations");
    if (tool) return `the tool ${tool}`;
    const contents = [body.contents, body.systemInstruction, body.system_instruction];
    for (const part of objectsIn(contents, ["args"])) {
      if (part.fileData || part.file_data) return "content given by its address";
    }
    return firstPresent(body, ["cachedContent", "cached_content"]);
  },

  applySampling(body, { effort, temperature, maxOutput }, { name }) {
    const config = record(body.generationConfig ?? body.generation_config);
    const set = (field: string, value: unknown): void => {
      config[snakeCase(field)] = undefined;
      config[field] = value;
    };
    if (effort) {
      const budget = thinkingBudget(effort, name);
      const amount = budget === undefined ? { thinkingLevel: effort } : { thinkingBudget: budget };
      set("thinkingConfig", { ...amount, includeThoughts: budget !== 0 });
    }
    if (temperature !== undefined) set("temperature", temperature);
    if (maxOutput) set("maxOutputTokens", maxOutput);
    set("candidateCount", undefined);
    body.generationConfig = config;
    body.generation_config = undefined;
  },

  reasoningExtras: (body) => (record(body.generationConfig).thinkingConfig ? [] : [THOUGHTS]),

  toolsIn: (body) =>
    records(body.tools)
      .flatMap((tool) => records(tool.functionDeclarations ?? tool.function_declarations))
      .map((tool) => declaredTool(tool, tool.parametersJsonSchema ?? tool.parameters_json_schema ?? tool.parameters)),

  requestParts(body) {
    const system = record(body.systemInstruction ?? body.system_instruction);
    const found: RequestPart[] = [{ type: "system", text: textOf(system.parts) }];
    for (const { role, parts } of records(body.contents)) {
      if (role === "model") continue;
      const results = records(parts).flatMap((part) => records(part.functionResponse ?? part.function_response));
      for (const result of results) found.push(toolResultOf(result));
      found.push({ type: "user", text: textOf(parts) });
    }
    return found;
  },

  readEvent(reply, event) {
    const [{ content, finishReason } = {}] = records(event.candidates);
    for (const { text, thought, functionCall } of records(record(content).parts)) {
      reply[thought ? "reasoning" : "text"] += string(text);
      for (const { id, name, args } of records(functionCall)) {
        const call = { id: string(id), tool: string(name), input: JSON.stringify(args ?? {}) };
        reply.calls.set(reply.calls.size, call);
      }
    }
    if (event.usageMetadata) {
      const usage = record(event.usageMetadata);
      reply.tokens = {
        inputTokens: count(usage.promptTokenCount),
        cacheReadTokens: count(usage.cachedContentTokenCount),
        cacheWriteTokens: 0,
        outputTokens: count(usage.candidatesTokenCount) + count(usage.thoughtsTokenCount),
      };
    }
    readEnding(reply, string(finishReason));
    if (record(event.promptFeedback).blockReason) readEnding(reply, "refusal");
  },
};

function toolResultOf({ id, name, response }: Json): RequestPart {
  const { output, content } = record(response);
  const text = textOf(output ?? content) || JSON.stringify(response ?? {});
  return { type: "tool-result", id: string(id), tool: string(name), output: text };
}
