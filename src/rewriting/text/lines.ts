import { deleting, type Span, type Splice } from "./splices.js";

// These functions also work on a byte view of a file. There JavaScript would take the byte 0xA0 for white space,
// though it is half of a letter such as "à". So they never use `trim` or `\s`.

export function lineStart(text: string, index: number): number {
  return index === 0 ? 0 : text.lastIndexOf("\n", index - 1) + 1;
}

/** The start of the next line, or the end of the text. */
export function lineEnd(text: string, index: number): number {
  const newline = text.indexOf("\n", index);
  return newline < 0 ? text.length : newline + 1;
}

/** Lines count from 1. */
export function lineNumber(text: string, index: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < index; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** Columns count from 0. */
export const columnOf = (text: string, index: number): number => index - lineStart(text, index);

export const lineCount = (text: string, { start, end }: Span): number => text.slice(start, end).split("\n").length;

/** The white space that a line starts with. */
export const marginOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";

/** The margin of the line that holds `index`. */
export function marginAt(text: string, index: number): string {
  return marginOf(text.slice(lineStart(text, index), lineEnd(text, index)));
}

export const isBlank = (text: string): boolean => /^[ \t\r\n]*$/.test(text);

export const startsLine = (text: string, index: number): boolean => isBlank(text.slice(lineStart(text, index), index));

export const endsLine = (text: string, index: number): boolean => isBlank(text.slice(index, lineEnd(text, index)));

/** Indents every line but the first, which goes where the margin is already written. */
export const hanging = (text: string, margin: string): string => text.replace(/\n(?=[^\n])/g, `\n${margin}`);

/** The reverse of `hanging`. */
export function unindented(text: string, margin: string): string {
  return text.replace(/\n([ \t]*)/g, (_, space: string) => `\n${space.slice(margin.length)}`);
}

/** Gives new code the line ends that the file has. */
export function withLineEnds(source: string, splices: Splice[]): Splice[] {
  if (!source.includes("\r\n")) return splices;
  return splices.map((splice) => ({ ...splice, text: splice.text.replace(/\r?\n/g, "\r\n") }));
}

/** Removes the lines that a span touches, with the blank lines that would be left doubled or at the edge of a block. */
export function removingLines(text: string, span: Span): Splice {
  const start = lineStart(text, span.start);
  const end = lineEnd(text, span.end - 1);
  let blanksStart = start;
  while (blanksStart > 0 && startsLine(text, blanksStart - 1)) blanksStart = lineStart(text, blanksStart - 1);
  let blanksEnd = end;
  while (blanksEnd < text.length && endsLine(text, blanksEnd)) blanksEnd = lineEnd(text, blanksEnd);

  const endsBlock = blanksEnd === text.length || marginAt(text, blanksEnd).length < marginAt(text, start).length;
  const isBetweenBlanks = blanksStart < start && end < blanksEnd;
  if (endsBlock || isBetweenBlanks) return deleting(blanksStart, end);
  const lineAbove = text.slice(lineStart(text, Math.max(0, blanksStart - 1)), blanksStart);
  const startsBlock = /[{:][ \t\r\n]*$/.test(lineAbove);
  return deleting(start, startsBlock ? blanksEnd : end);
}

export const wordsIn = (text: string): Set<string> => new Set(text.match(/[A-Za-z_$\P{ASCII}][\w$\P{ASCII}]*/gu));
