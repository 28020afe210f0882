import { bytesOf, byteView } from "../../support/text.js";
import { lineEnd, lineNumber, lineStart } from "../text/lines.js";
import { type Span, spanOver, spliced } from "../text/splices.js";
import { wrapped } from "../text/wrappings.js";
import type { Code } from "../tree/code.js";
import { isTooDeep } from "../tree/damage.js";
import { parse } from "../tree/parse.js";
import type { Change, FaultType } from "./contract.js";
import type { FaultDialect } from "./dialect.js";
import { traceOf } from "./traces.js";

/** A place in a file where a fault can go. */
export interface Site extends Omit<Change, "at"> {
  type: string;
  function: string;
  line: number;
  /** It is equal for the same edit in code that was copied, such as one check after each call of a function. */
  pattern: string;
  /** Where its function starts and ends in the file. */
  span: Span;
  /** The lines that its switch touches. */
  lines: number[];
}

export interface FunctionLines {
  name: string;
  line: number;
  lastLine: number;
}

function definitionsIn({ grammar }: FaultDialect, bytes: Uint8Array): Iterable<Code> {
  return parse(grammar, byteView(bytes)).findDetached("Function");
}

export function functionsIn(dialect: FaultDialect, bytes: Uint8Array): FunctionLines[] {
  return Array.from(definitionsIn(dialect, bytes), (definition) => ({
    name: dialect.functionName(definition),
    line: definition.line,
    lastLine: definition.lastLine,
  }));
}

/** `onTooDeep` gets the name of each function that nests too deeply to offer a site. */
export function sitesIn(
  dialect: FaultDialect,
  bytes: Uint8Array,
  types: FaultType[],
  onTooDeep?: (name: string) => void,
): Site[] {
  const applicable = types.filter((type) => dialect.hasManualMemory || !type.needsManualMemory);
  const sites: Site[][] = [];
  for (const definition of definitionsIn(dialect, bytes)) {
    const body = definition.field("body");
    if (!body || !dialect.canHoldSwitch(definition)) continue;
    if (isTooDeep(definition)) {
      onTooDeep?.(dialect.functionName(definition));
      continue;
    }
    for (const type of applicable) {
      // A function inside this one has a turn of its own.
      const own = type.changes(body, dialect).filter(({ at }) => at.enclosing("Function") === definition);
      sites.push(own.map((change) => siteOf(dialect, definition, type, change)));
    }
  }
  return sites.flat();
}

function siteOf(dialect: FaultDialect, definition: Code, type: FaultType, { at, splices, wrappings }: Change): Site {
  const { line: firstLine, text, start: offset } = definition;
  const lineAt = (index: number): number => firstLine - 1 + lineNumber(text, index - offset);
  return {
    type: type.name,
    function: dialect.functionName(definition),
    line: at.line,
    pattern: `${type.name} ${patternAt(at.source, at.start)}`,
    span: spanOver(definition),
    lines: wrappings.flatMap(({ start, end }) => [lineAt(start), lineAt(end)]),
    splices,
    wrappings,
  };
}

/** The first function that the line above calls, and then the line at `index`, without spaces. */
function patternAt(source: string, index: number): string {
  const start = lineStart(source, index);
  const lineAbove = source.slice(lineStart(source, Math.max(0, start - 1)), start);
  const [call = ""] = /\w+\s*\(/.exec(lineAbove) ?? [];
  const line = source.slice(start, lineEnd(source, index));
  return `${call}${line}`.replace(/\s+/g, "");
}

/** The file with these faults, which lie in different functions. */
export function withFaults(bytes: Uint8Array, sites: Site[]): Buffer {
  const splices = sites.flatMap((site) => site.splices);
  return bytesOf(spliced(byteView(bytes), splices));
}

/** What a fault would leave in its file that gives it away, if anything. */
export function traceLeftBy(dialect: FaultDialect, bytes: Uint8Array, { span, splices }: Site): string | undefined {
  const source = byteView(bytes);
  const file = spliced(source, splices);
  const growth = file.length - source.length;
  const before = source.slice(span.start, span.end);
  const after = file.slice(span.start, span.end + growth);
  return traceOf(dialect, { before, after, file });
}

/** The file with each of these faults behind its switch. No line moves. */
export function withSwitches(dialect: FaultDialect, bytes: Uint8Array, sites: (Site & { id: number })[]): Buffer {
  const wrappings = sites.flatMap((site) =>
    site.wrappings.map(({ start, end, around }) => {
      const [before, after] = around(dialect.switchFor(site.id));
      return { start, end, before, after };
    }),
  );
  return bytesOf(dialect.withPrelude(wrapped(byteView(bytes), wrappings)));
}
