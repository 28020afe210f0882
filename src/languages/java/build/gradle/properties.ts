import { readFile } from "node:fs/promises";
import { unlessMissing } from "../../../../support/files.js";
import { decodeText } from "../../../../support/text.js";

const ESCAPES: Record<string, string> = { t: "\t", n: "\n", r: "\r", f: "\f" };
/** A comment ends with its line. Any other line goes on after a backslash. */
const LOGICAL_LINE = /^[ \t\f]*(?:[#!].*|((?:\\[\s\S]|[^\\\n])+))/gm;
const ASSIGNMENT = /^((?:\\.|[^\\\s=:])+)\s*[=:]?\s*(.*)$/s;

function unescaped(text: string): string {
  return text.replace(/\\(?:u([\dA-Fa-f]{4})|(.))/gs, (_, code?: string, character = "") => {
    if (code) return String.fromCharCode(Number.parseInt(code, 16));
    return ESCAPES[character] ?? character;
  });
}

/** Reads a file in Java's properties format. A missing file has none. */
export async function readProperties(path: string): Promise<Map<string, string>> {
  const text = decodeText((await unlessMissing(readFile(path))) ?? Buffer.alloc(0));
  const properties = new Map<string, string>();
  for (const [, line = ""] of text.matchAll(LOGICAL_LINE)) {
    const [, name, value = ""] = ASSIGNMENT.exec(line.replace(/\\\n[ \t\f]*/g, "")) ?? [];
    if (name) properties.set(unescaped(name), unescaped(value));
  }
  return properties;
}

const escaped = (text: string): string =>
  text.replace(/[^\w./,-]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

export function formatProperties(properties: Iterable<[string, string]>): string {
  return [...properties].map(([name, value]) => `${escaped(name)}=${escaped(value)}\n`).join("");
}
