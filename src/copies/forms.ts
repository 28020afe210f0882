// Tells which form a file's code is in. What is particular to a language comes from its `CodeStyle`.
import { codeStyleOf, LANGUAGES } from "../languages/registry.js";
import { byteView, escapeRegExp } from "../support/text.js";
import type { Content } from "./contents.js";

const STYLES = LANGUAGES.flatMap(({ names }) => names).flatMap(({ code }) => code ?? []);

/** A file is minified if less than this share of its first bytes is white space. */
const MINIFIED = { sampleBytes: 20_000, spaceShare: 0.08 };

const DECLARATION_KEYWORDS = new Set(STYLES.flatMap((style) => style.declarationKeywords ?? []));
const AFTER_KEYWORD = `\\b(?:${[...DECLARATION_KEYWORDS].map(escapeRegExp).join("|")})\\s+([\\w$]+)`;
/** In a language with braces, a method is a name with parameters and then a block. */
const METHOD = /([\w$]+)\s*\([^()]*\)\s*(?:throws[\w\s,.]+)?\{/.source;
const DECLARATION = new RegExp(`${AFTER_KEYWORD}|${METHOD}`, "g");
/** These have the shape of a method, and name none. */
const NOT_NAMES = new Set(["if", "for", "while", "switch", "catch", "try", "synchronized", "function", "constructor"]);

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&" };

/** The text of a page that shows source, as a coverage report does. */
export function withoutMarkup(html: string): string {
  const text = html.replace(/<[^<>]*>/g, "");
  return text.replace(/&(\w+|#\w+);/g, (_, name: string) => ENTITIES[name] ?? " ");
}

export function isBytecode({ path, bytes }: Content): boolean {
  return STYLES.some((style) => style.isBytecode?.(path, bytes));
}

export function isMinified({ path, bytes }: Content): boolean {
  if (!codeStyleOf(path)?.bundlerOutput) return false;
  // A minifier keeps the comment that holds a licence.
  const start = byteView(bytes.subarray(0, MINIFIED.sampleBytes)).replace(/\/\*.*?\*\//gs, "");
  const spaces = start.replace(/\S/g, "");
  return spaces.length < MINIFIED.spaceShare * start.length;
}

/** The names that code seems to declare, in any language. */
export function declaredIn(code: string): string[] {
  const names = [...code.matchAll(DECLARATION)].map(([, afterKeyword, method]) => afterKeyword ?? method ?? "");
  return [...new Set(names)].filter((name) => !NOT_NAMES.has(name));
}
