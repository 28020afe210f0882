import { endsLine, isBlank, lineCount, lineEnd, lineStart, startsLine } from "../text/lines.js";
import { deleting, type Span, type Splice } from "../text/splices.js";
import type { Code } from "../tree/code.js";

const DOCUMENTATION = /^\/\*\*[^*]/;
const RULED_LINE = /[-=*/]{8}/;

/**
 * Removes a statement with its comments.
 *
 * `removing` in `text/moving.ts` goes by margins, which labels and directives at the left edge would mislead.
 * This goes by braces. Where the splice starts is a part of a fault's key, so it must not change.
 */
export function removal(statement: Code): Splice {
  const { source } = statement;
  const start = startOfLeadingComments(statement);
  const end = endOfTrailingComment(statement);
  if (!startsLine(source, start) || !endsLine(source, end)) return deleting(start, end);
  return removingWholeLines(source, lineStart(source, start), lineEnd(source, end));
}

/** Where the comments right above a statement start, or else the statement. A ruled banner is not its own. */
export function startOfLeadingComments(statement: Code): number {
  const { source } = statement;
  const earlier = commentsBeside(statement).filter(({ end }) => end <= statement.start);
  let start = statement.start;
  for (const comment of earlier.toReversed()) {
    const gap = { start: comment.end, end: start };
    if (!isBlank(source.slice(gap.start, gap.end)) || !startsLine(source, comment.start)) break;
    const text = source.slice(comment.start, comment.end);
    if (DOCUMENTATION.test(text)) return comment.start;
    const hasBlankLineBetween = lineCount(source, gap) > 2;
    if (hasBlankLineBetween || RULED_LINE.test(text)) break;
    start = comment.start;
  }
  return start;
}

/** Where the comment that follows on a statement's last line ends, or else the statement. */
function endOfTrailingComment(statement: Code): number {
  const next = commentsBeside(statement).find(({ start }) => start >= statement.end);
  if (!next) return statement.end;
  const gap = statement.source.slice(statement.end, next.start);
  return isBlank(gap) && !gap.includes("\n") ? next.end : statement.end;
}

const commentsBeside = (statement: Code): Span[] => statement.parent?.comments ?? [];

/** Also removes the blank lines that would be left doubled, or at the edge of a block. */
function removingWholeLines(source: string, start: number, end: number): Splice {
  let blanksStart = start;
  while (blanksStart > 0 && startsLine(source, blanksStart - 1)) blanksStart = lineStart(source, blanksStart - 1);
  let blanksEnd = end;
  while (blanksEnd < source.length && endsLine(source, blanksEnd)) blanksEnd = lineEnd(source, blanksEnd);

  const lineBelow = source.slice(blanksEnd, lineEnd(source, blanksEnd));
  if (lineBelow.trimStart().startsWith("}")) return deleting(blanksStart, end);

  const lineAbove = source.slice(lineStart(source, Math.max(blanksStart - 1, 0)), blanksStart);
  const startsBlock = lineAbove.trimEnd().endsWith("{");
  const followsBlankLine = blanksStart < start;
  return deleting(start, startsBlock || followsBlankLine ? blanksEnd : end);
}
