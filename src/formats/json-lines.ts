import { BranchmarkError, messageOf } from "../support/errors.js";

export interface Line {
  /** The file and the line's number, as `rows.jsonl:3`. */
  place: string;
  value: unknown;
}

/** `text` has come through `decodeText`. Blank lines count for the numbering, and for nothing else. */
export function* linesOf(text: string, path: string): Generator<{ place: string; text: string }> {
  let start = 0;
  for (let number = 1; start < text.length; number++) {
    const newline = text.indexOf("\n", start);
    const end = newline < 0 ? text.length : newline;
    // This also drops the byte order mark that joining two files leaves in the middle.
    const line = text.slice(start, end).trim();
    if (line !== "") yield { place: `${path}:${number}`, text: line };
    start = end + 1;
  }
}

export function parseLine(text: string, fail: (problem: string) => Error): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw fail(`this line is not JSON (${messageOf(error)})`);
  }
}

export function parseJsonLines(whole: string, path: string): Line[] {
  return Array.from(linesOf(whole, path), ({ place, text }) => ({
    place,
    value: parseLine(text, (problem) => new BranchmarkError(`${place}: ${problem}.`)),
  }));
}

/** Replaces half of a surrogate pair, which is left where a text was cut, and which strict parsers refuse. */
export function wellFormed(json: string): string {
  return json.replace(/\\(?:(ud[89a-f][0-9a-f]{2})|.)/g, (whole, half) => (half ? "\ufffd" : whole));
}
