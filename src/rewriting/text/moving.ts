import type { Code } from "../tree/code.js";
import { endWithComment, startWithComments } from "../tree/comments.js";
import { isListed } from "../tree/statements.js";
import { hanging, lineStart, marginAt, removingLines, startsLine, unindented } from "./lines.js";
import { deleting, inserting, type Span, type Splice, textOf } from "./splices.js";

// Code is moved in two steps. It is lifted to the left edge, with "\n" for its line ends, and then placed at its new margin.
// All new code is also written at the left edge.

/** The text of `span` as if it began at the left edge, after the edits that lie within it. */
export function lifted(source: string, span: Span, edits: Splice[] = []): string {
  const text = textOf(source, span, edits).replaceAll("\r\n", "\n");
  return unindented(text, marginAt(source, span.start));
}

/** Puts code that was written at the left edge in the place of `span`. */
export function placed(source: string, { start, end }: Span, code: string): Splice {
  return { start, end, text: hanging(code, marginAt(source, start)) };
}

/** The span of some statements with their comments. Undefined unless they are in a block and have their lines to themselves. */
export function extentOf(first: Code, last: Code = first): Span | undefined {
  const { source } = first;
  const end = endWithComment(last);
  if (end === undefined || !isListed(first) || !startsLine(source, first.start)) return undefined;
  // The margin of such a label is not that of its block.
  if (first.is("Labeled") && first.grammar.outdentsLabels) return undefined;
  const start = lineStart(source, first.start);
  const continuesLine = /\\\r?\n$/.test(source.slice(Math.max(0, start - 3), start));
  return continuesLine ? undefined : { start: startWithComments(first), end };
}

/** A statement with its comments, at the left edge. */
export const statementText = (statement: Code): string => lifted(statement.source, extentOf(statement) ?? statement);

/** Puts code on lines of its own, before a statement and its comments. */
export function insertingBefore(statement: Code, code: string, blankLines = 0): Splice {
  const start = startWithComments(statement);
  const margin = marginAt(statement.source, start);
  return inserting(start, hanging(code, margin) + "\n".repeat(blankLines + 1) + margin);
}

/** Puts code on lines of its own, after a statement and the comment on its last line. */
export function insertingAfter(statement: Code, code: string, blankLines = 0): Splice {
  const margin = marginAt(statement.source, statement.start);
  const end = endWithComment(statement) ?? statement.end;
  return inserting(end, "\n".repeat(blankLines + 1) + margin + hanging(code, margin));
}

/** Removes an item with the comma that parts it from the others. Undefined for code that is in no such list. */
function removingItem(code: Code): Splice | undefined {
  const items = code.parent?.hasToken(",") ? code.parent.parts : [];
  const previous = items[items.indexOf(code) - 1];
  const next = items[items.indexOf(code) + 1];
  if (next) return deleting(code.start, next.start);
  return previous && deleting(previous.end, code.end);
}

/** Removes a statement or a member with its comments, or one item of a list. */
export function removing(code: Code): Splice {
  const { source } = code;
  const item = removingItem(code);
  if (item) return item;
  const start = startWithComments(code);
  const end = endWithComment(code);
  if (end === undefined || !startsLine(source, start)) return deleting(start, code.end);
  return removingLines(source, { start, end });
}
