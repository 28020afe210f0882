import { columnOf, endsLine, lineEnd, lineStart, marginAt, startsLine } from "../text/lines.js";
import { covers, type Span } from "../text/splices.js";
import type { Code } from "./code.js";

const commentsByFile = new WeakMap<Code, Span[]>();

/** Every comment of the file that holds `code`, in order. */
export function allComments({ root }: Code): Span[] {
  const known = commentsByFile.get(root);
  if (known) return known;

  const comments = root.searchNatively(["Comment"]).map((node) => {
    const start = node.range().start.index;
    // Some parsers count the carriage return as a part of a line comment.
    return { start, end: start + node.text().replace(/\r?\n?$/, "").length };
  });
  commentsByFile.set(root, comments);
  return comments;
}

export function hasComment(code: Code): boolean {
  return allComments(code).some((comment) => covers(code, comment));
}

/**
 * Whether a comment may describe the code, and so would contradict a change to it.
 * Such a comment is on the code's own lines, alone on the line above, or first in a body that the code's line opens.
 */
export function isDescribed(code: Code): boolean {
  const { source } = code;
  const lines = { start: lineStart(source, code.start), end: lineEnd(source, code.end) };
  const above = lineStart(source, Math.max(0, lines.start - 1));
  const opensBody = /[{:]\s*$/.test(source.slice(lines.start, lines.end));
  const below = opensBody ? lineEnd(source, lines.end) : lines.end;
  return allComments(code).some(({ start, end }) => {
    if (end > lines.start && start < lines.end) return true;
    return end > above && start < below && startsLine(source, start);
  });
}

/** A ruled line heads a section of the file, and `#!` the whole of it. Neither is about the code right below. */
function isHeading(comment: string): boolean {
  const isDocumentation = /^\/\*\*[^*]/.test(comment);
  return !isDocumentation && /[-=*/#]{8}|^#!/.test(comment);
}

/** Where the comments right above some code start. Without any, it is the code's own start. */
export function startWithComments(code: Code): number {
  const { source } = code;
  const expectedGap = new RegExp(`^[ \\t]*\\r?\\n${marginAt(source, code.start)}$`);
  let start = code.start;
  for (const comment of allComments(code).toReversed()) {
    if (comment.start >= code.start) continue;
    const isAdjacent = expectedGap.test(source.slice(comment.end, start));
    const isAligned = startsLine(source, comment.start) && columnOf(source, comment.start) === columnOf(source, start);
    if (!isAdjacent || !isAligned || isHeading(source.slice(comment.start, comment.end))) break;
    start = comment.start;
  }
  return start;
}

/** Where some code ends, with a comment that follows on its last line. Undefined if other code follows there. */
export function endWithComment(code: Code): number | undefined {
  const { source } = code;
  const end = codeEnd(code);
  if (endsLine(source, end)) return end;
  const comment = allComments(code).find(({ start }) => start >= end);
  if (!comment || !/^[ \t]*$/.test(source.slice(end, comment.start))) return undefined;
  return endsLine(source, comment.end) ? comment.end : undefined;
}

/** Where a statement's code ends. A grammar without braces counts the comments after a block as a part of it. */
export function codeEnd(code: Code): number {
  const last = code.parts.at(-1);
  if (code.grammar.hasBraces || !last || !code.has("Block")) return code.end;
  return codeEnd(last);
}
