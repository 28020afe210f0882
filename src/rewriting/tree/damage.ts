import type { Span } from "../text/splices.js";
import type { Code } from "./code.js";
import { selectorsOf } from "./grammar.js";

// A parser gives a tree for any text. These functions say where that tree cannot be relied on.

const unreadableParts = new WeakMap<Code, Span[]>();

/** The outermost stretches of a file that the parser could not read, and the places where it made up a missing token. */
export function unreadableIn(root: Code): Span[] {
  const known = unreadableParts.get(root);
  if (known) return known;

  const suspects = root.node.findAll({
    rule: { any: [{ kind: "ERROR" }, { regex: "^$" }], not: { inside: { kind: "ERROR", stopBy: "end" } } },
  });
  const faults = suspects.filter((node) => {
    if (node.kind() === "ERROR") return true;
    const parent = node.parent();
    // The contents of an empty string are also a node with no text.
    return parent !== null && node.isLeaf() && !selectorsOf(root.grammar, String(parent.kind())).has("String");
  });
  const spans = faults.map((node) => ({ start: node.range().start.index, end: node.range().end.index }));
  unreadableParts.set(root, spans);
  return spans;
}

export function isReadable(code: Code): boolean {
  return !unreadableIn(code.root).some(({ start, end }) => start <= code.end && code.start <= end);
}

/** The analyses call themselves for each level of a syntax tree, so deeper code would overflow the stack. */
export const MAX_DEPTH = 400;

export const tooDeepText = (what: string): string =>
  `${what} was skipped: its syntax nests more than ${MAX_DEPTH} levels deep, as a long chain of else-ifs or operators does.`;

/** A grammar wraps one character in a few nodes at most, so short code need not be looked into. */
const LEVELS_PER_CHARACTER = 4;

export function isTooDeep(top: Code): boolean {
  const waiting = [{ code: top, depth: 0 }];
  for (const { code, depth } of waiting) {
    if (depth > MAX_DEPTH) return true;
    const mostLevels = (code.end - code.start + 1) * LEVELS_PER_CHARACTER;
    if (depth + mostLevels < MAX_DEPTH) continue;

    let innerDepth = depth + 1;
    for (const part of code.parts) {
      // A grammar may list else-ifs side by side, and the language's own compiler still nests them.
      if (part.is("ElseIf")) innerDepth++;
      waiting.push({ code: part, depth: innerDepth });
    }
  }
  return false;
}
