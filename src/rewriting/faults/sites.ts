import { readFileSync } from "node:fs";
import { CODE } from "../../languages/native/code.js";
import { packageFile } from "../../support/package-files.js";
import {
  child,
  enclosing,
  endOf,
  findKinds,
  type Grammar,
  isSame,
  type Node,
  parseAs,
  spliced,
  startOf,
} from "../syntax.js";
import type { Change, FaultType, Switch } from "./contract.js";
import { isTooDeep } from "./depth.js";
import { lineEnd, lineNumber, lineStart } from "./lines.js";
import { traceOf } from "./traces.js";

/** A place in a file where a fault can go. */
export interface Site extends Omit<Change, "at"> {
  type: string;
  function: string;
  line: number;
  /** Equal for the same edit in code that was copied, such as one check after each call of a function. */
  pattern: string;
  /** Where its function starts and ends in the file. */
  span: { start: number; end: number };
  /** The lines that its switch touches. */
  lines: number[];
}

const FUNCTIONS: Record<Grammar, string[]> = {
  c: ["function_definition"],
  cpp: ["function_definition"],
  java: ["method_declaration", "constructor_declaration"],
};

// One character for each byte keeps any encoding exact.
const asText = (bytes: Uint8Array): string => Buffer.from(bytes).toString("latin1");

function nameOf(node: Node): string {
  const inner =
    child(node, "declarator") ?? (node.kind() === "reference_declarator" ? node.children().at(-1) : undefined);
  if (inner) return nameOf(inner);
  return (FUNCTIONS.java.includes(String(node.kind())) ? child(node, "name") : node)?.text() ?? "";
}

export function grammarOf(file: string, language: Grammar): Grammar | undefined {
  if (language === "java") return file.endsWith(".java") ? "java" : undefined;
  if (!CODE.test(file)) return undefined;
  return file.endsWith(".c") ? "c" : /\.(h|inc|def)$/.test(file) ? language : "cpp";
}

export function functionsIn(grammar: Grammar, bytes: Uint8Array): { name: string; line: number; lastLine: number }[] {
  return findKinds(parseAs(grammar, asText(bytes)), ...FUNCTIONS[grammar]).map((definition) => {
    const { start, end } = definition.range();
    return { name: nameOf(definition), line: start.line + 1, lastLine: end.line + 1 };
  });
}

/** The line at `index` without its spaces, and the first function that the line before it calls. */
function patternAt(text: string, index: number): string {
  const start = lineStart(text, index);
  const before = text.slice(lineStart(text, Math.max(0, start - 1)), start);
  const [call = ""] = /\w+\s*\(/.exec(before) ?? [];
  return `${call}${text.slice(start, lineEnd(text, index))}`.replace(/\s+/g, "");
}

/** `skipped` gets the name of each function that nests too deeply to offer a site. */
export function sitesIn(
  grammar: Grammar,
  bytes: Uint8Array,
  types: FaultType[],
  skipped?: (name: string) => void,
): Site[] {
  const text = asText(bytes);
  return findKinds(parseAs(grammar, text), ...FUNCTIONS[grammar]).flatMap((definition) => {
    const body = child(definition, "body");
    if (!body || /\bconst(expr|eval)\b/.test(definition.text())) return [];
    if (isTooDeep(definition)) {
      skipped?.(nameOf(definition));
      return [];
    }
    const span = { start: startOf(definition), end: endOf(definition) };
    const firstLine = definition.range().start.line;
    const lineAt = (index: number): number =>
      firstLine + lineNumber(text.slice(span.start, span.end), index - span.start);
    return types
      .filter(({ grammars }) => grammars.includes(grammar))
      .flatMap((type) =>
        type
          .changes(body, text)
          .filter(({ at }) => isSame(enclosing(at, ...FUNCTIONS[grammar]), definition))
          .map(({ at, splices, wrappings }) => ({
            type: type.name,
            function: nameOf(definition),
            line: at.range().start.line + 1,
            pattern: `${type.name} ${patternAt(text, startOf(at))}`,
            span,
            lines: wrappings.flatMap(({ start, end }) => [lineAt(start), lineAt(end)]),
            splices,
            wrappings,
          })),
      );
  });
}

/** The file with these faults, which lie in different functions. */
export function withFaults(bytes: Uint8Array, sites: Site[]): Buffer {
  const splices = sites.flatMap((site) => site.splices);
  return Buffer.from(spliced(asText(bytes), splices), "latin1");
}

/** What a fault would leave in its file that gives it away, if anything. */
export function traceLeftBy(grammar: Grammar, bytes: Uint8Array, { span, splices }: Site): string | undefined {
  const text = asText(bytes);
  const file = spliced(text, splices);
  const after = file.slice(span.start, span.end + file.length - text.length);
  return traceOf(grammar, { before: text.slice(span.start, span.end), after, file });
}

function switchFor(grammar: Grammar, id: number): Switch {
  if (grammar === "java") {
    const owner = "branchmark.faults.Switch";
    return { on: `${owner}.on(${id})`, pick: (changed) => [`${owner}.pick(${id}, `, `, ${changed})`] };
  }
  const inC = (changed: string): string => ({ true: "1", false: "0" })[changed] ?? `!!(${changed})`;
  return { on: `branchmark_on(${id})`, pick: (changed) => [`branchmark_pick(${id}, !!(`, `), ${inC(changed)})`] };
}

/** The file with each of these faults behind its switch. No line moves. */
export function withSwitches(grammar: Grammar, bytes: Uint8Array, sites: (Site & { id: number })[]): Buffer {
  const text = asText(bytes);
  const outermostFirst = sites
    .flatMap(({ id, wrappings }) => wrappings.map((it) => ({ ...it, texts: it.around(switchFor(grammar, id)) })))
    .sort((a, b) => a.start - b.start || b.end - a.end);
  // The sort is stable, so at one place all that ends there closes, innermost first, before anything opens.
  const insertions = [
    ...outermostFirst.toReversed().map(({ end, texts }) => ({ at: end, added: texts[1] })),
    ...outermostFirst.map(({ start, texts }) => ({ at: start, added: texts[0] })),
  ].sort((a, b) => a.at - b.at);
  const pieces = insertions.map(({ at, added }, index) => text.slice(insertions[index - 1]?.at ?? 0, at) + added);
  const body = pieces.join("") + text.slice(insertions.at(-1)?.at ?? 0);
  const prelude = grammar === "java" ? "" : readFileSync(packageFile("runtime/native/switches_prelude.h"), "latin1");
  return Buffer.from(prelude + body.replace(/^\xef\xbb\xbf/, ""), "latin1");
}
