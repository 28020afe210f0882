import { LEAK } from "../../faults/signature.js";

export interface Address {
  module: string;
  offset: string;
}

export type Report =
  { read: "nothing" } | { read: "fault"; class: string; stack: Address[] } | { read: "unreadable"; problem: string };

const START =
  /^(?:==\d+==\s?(?:ERROR: (?:\w+Sanitizer|Branchmark)|WARNING: MemorySanitizer):|\w+Sanitizer:DEADLYSIGNAL|.*?: runtime error: )/;
const SUMMARY = /^SUMMARY: \w+: (?:(\d+) byte\(s\) leaked in |([A-Za-z][\w-]*)(?: |$))/;
/** A frame of a report that has no symbols. */
export const FRAME = /^ +#(\d+) (0x[0-9a-f]+) +\((?:(.+?)\+(0x[0-9a-f]+)|<unknown module>)\)/;

/** Reads the first report in `text`. The summary comes after all stacks, so with a whole summary nothing is missing. */
export function parseReport(text: string): Report {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => START.test(line));
  if (start < 0) return { read: "nothing" };
  const end = lines.findIndex((line, index) => index > start && line.startsWith("SUMMARY: "));
  if (end < 0 || end === lines.length - 1) return { read: "unreadable", problem: "the sanitizer's report is cut off" };
  const [, leaked, name] = SUMMARY.exec(lines[end] ?? "") ?? [];
  const kind = leaked ? LEAK : name;
  if (!kind) return { read: "unreadable", problem: "the sanitizer's report names no kind of fault" };
  return { read: "fault", class: kind, stack: firstStack(lines.slice(start, end)) };
}

/** Later stacks say where the memory was allocated or freed. */
function firstStack(lines: string[]): Address[] {
  const stack: Address[] = [];
  const first = lines.findIndex((line) => /^ +(#0 |<empty stack>)/.test(line));
  for (const line of first < 0 ? [] : lines.slice(first)) {
    const [, index, , module = "", offset = ""] = FRAME.exec(line) ?? [];
    if (Number(index) !== stack.length) break;
    stack.push({ module, offset });
  }
  return stack;
}
