import { endOf, isKind, type Node, type Splice, startOf } from "../syntax.js";

export const lineStart = (text: string, index: number): number =>
  index === 0 ? 0 : text.lastIndexOf("\n", index - 1) + 1;

/** The start of the next line, or the end of the text. */
export const lineEnd = (text: string, index: number): number => text.indexOf("\n", index) + 1 || text.length;

export function lineNumber(text: string, index: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < index; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

export const indentAt = (text: string, index: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, index), lineEnd(text, index)))?.[0] ?? "";

export const newlineAt = (text: string, index: number): string =>
  text[lineEnd(text, index) - 2] === "\r" ? "\r\n" : "\n";

export const startsLine = (text: string, index: number): boolean =>
  text.slice(lineStart(text, index), index).trim() === "";

export const endsLine = (text: string, index: number): boolean => text.slice(index, lineEnd(text, index)).trim() === "";

const isComment = (node: Node | null | undefined): boolean => isKind(node, "comment", "line_comment", "block_comment");

/** The Javadoc of `node`, or the first of the comments right above it, or else `node`. A ruled banner is not its own. */
export function withLeadingComments(text: string, node: Node): Node {
  const previous = node.prev();
  if (!previous || !isComment(previous) || !startsLine(text, startOf(previous))) return node;
  if (/^\/\*\*[^*]/.test(previous.text())) return previous;
  const isAdjacent = node.range().start.line - previous.range().end.line <= 1;
  return isAdjacent && !/[-=*/]{8}/.test(previous.text()) ? withLeadingComments(text, previous) : node;
}

/** The comment that ends the last line of `node`, or else `node`. */
function withTrailingComment(node: Node): Node {
  const next = node.next();
  return next && isComment(next) && next.range().start.line === node.range().end.line ? next : node;
}

/** Widens whole lines by the blank lines that their removal would leave doubled, or at the edge of a block. */
function withSpareBlankLines(text: string, start: number, end: number): { start: number; end: number } {
  let above = start;
  while (above > 0 && endsLine(text, lineStart(text, above - 1))) above = lineStart(text, above - 1);
  let below = end;
  while (below < text.length && endsLine(text, below)) below = lineEnd(text, below);
  if (/^\s*\}/.test(text.slice(below, lineEnd(text, below)))) return { start: above, end };
  const opensBlock = text
    .slice(lineStart(text, Math.max(above - 1, 0)), above)
    .trimEnd()
    .endsWith("{");
  return { start, end: above < start || opensBlock ? below : end };
}

/** Removes a declaration with its comments. */
export function removal(text: string, node: Node): Splice {
  const start = startOf(withLeadingComments(text, node));
  const end = endOf(withTrailingComment(node));
  if (!startsLine(text, start) || !endsLine(text, end)) return { start, end, text: "" };
  return { ...withSpareBlankLines(text, lineStart(text, start), lineEnd(text, end)), text: "" };
}
