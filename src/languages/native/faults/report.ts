// Parses a sanitizer's report, whose frames are still addresses.
import { LEAK } from "../../../execution/faults/signature.js";

export interface Address {
  module: string;
  offset: string;
}

export type Report =
  | { read: "nothing" }
  /** `memory` is the stack that freed or allocated the memory at fault, or the frame that holds it. */
  | { read: "fault"; class: string; stack: Address[]; memory: Address[] }
  | { read: "unreadable"; problem: string };

const START =
  /^(?:==\d+==\s?(?:ERROR: (?:\w+Sanitizer|Branchmark)|WARNING: MemorySanitizer):|\w+Sanitizer:DEADLYSIGNAL|.*?: runtime error: )/;
const SUMMARY = /^SUMMARY: \w+: (?:(\d+) byte\(s\) leaked in |([A-Za-z][\w-]*)(?: |$))/;
const ORIGIN = /^(?:freed|allocated) by thread |^Address \w+ is located in stack of thread .* in frame$/;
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
  const own = lines.slice(start, end);
  const origin = own.findIndex((line) => ORIGIN.test(line));
  return {
    read: "fault",
    class: kind,
    stack: firstStack(own),
    memory: origin < 0 ? [] : firstStack(own.slice(origin)),
  };
}

function firstStack(lines: string[]): Address[] {
  const stack: Address[] = [];
  const first = lines.findIndex((line) => /^ +(#0 |<empty stack>)/.test(line));
  if (first < 0) return stack;
  for (const line of lines.slice(first)) {
    const [, index, , module = "", offset = ""] = FRAME.exec(line) ?? [];
    if (Number(index) !== stack.length) break;
    stack.push({ module, offset });
  }
  return stack;
}
