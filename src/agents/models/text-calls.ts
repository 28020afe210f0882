import { escapeRegExp } from "../../support/text.js";
import { parseJson, record, records, string } from "../protocols/json.js";

/** Where a family of models writes a call as JSON: between tags, after a marker, or as the whole reply. */
const JSON_CALLS = [
  /<(?:tool_call|function_call|tools)>([^<].*?)(?:<\/(?:tool_call|function_call|tools)>|$)/s,
  /(?:\[TOOL_CALLS\]|<\|python_tag\|>)(.*)$/s,
  /^(.*)$/s,
];

/** What the other families write just before the tool's name. */
const BEFORE_NAME = [
  "<function=",
  '<invoke name="',
  "[TOOL_CALLS]",
  "<tool_call>",
  "<|tool_call>call:",
  "<|tool_call_begin|>functions.",
  "to=functions.",
  "<｜tool▁call▁begin｜>",
  "<｜tool▁sep｜>",
  '<｜DSML｜invoke name="',
]
  .map(escapeRegExp)
  .join("|");
const NAMED_CALL = new RegExp(`(?:${BEFORE_NAME})([\\w-]+)`, "g");

/**
 * Whether `text` holds a call of one of the tools, in a form that a server's tool parser would have taken out. Prose
 * about a tool, an example in a code block and a call that is itself broken do not count.
 */
export function holdsToolCall(text: string, tools: string[]): boolean {
  if (tools.length === 0) return false;
  if ([...text.matchAll(NAMED_CALL)].some(([, name = ""]) => tools.includes(name))) return true;
  const calls = JSON_CALLS.flatMap((pattern) => records(parseJson(pattern.exec(text)?.[1] ?? "")));
  return calls.some((given) => {
    const call = record(given.function ?? given);
    return tools.includes(string(call.name)) && (call.arguments ?? call.parameters) !== undefined;
  });
}
