import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Decodes a file that a person saved, as a browser would: UTF-8, or UTF-16 with its byte order mark. Every line ends in `\n`. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes).replace(/\r\n?/g, "\n");
}

/**
 * Source code or an input as a string with one character for each byte, whatever its encoding.
 * Offsets in it are byte offsets, and `bytesOf` gives back exactly the same bytes.
 */
export function byteView(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

/** The bytes that a `byteView` stands for. */
export function bytesOf(view: string): Buffer {
  return Buffer.from(view, "latin1");
}

/** Spells out control and text-direction characters, so that text from a target or an agent cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

const MAX_SHOWN_LINE = 400;

/** The end of a log, for an error message. Long lines are cut. */
export function lastLines(text: string, count: number): string {
  const lines = text.trimEnd().split("\n").slice(-count);
  const cut = (line: string): string => (line.length > MAX_SHOWN_LINE ? `${line.slice(0, MAX_SHOWN_LINE)}...` : line);
  return lines.map(cut).join("\n");
}

export const formatCount = (count: number): string => count.toLocaleString("en-US");

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A Markdown code block that `text` cannot end. */
export function fenced(text: string, language = ""): string {
  let length = 3;
  for (const [backticks] of text.matchAll(/`+/g)) length = Math.max(length, backticks.length + 1);
  const fence = "`".repeat(length);
  return `${fence}${language}\n${text}\n${fence}`;
}
