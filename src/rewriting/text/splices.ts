/** A stretch of a text. `end` is the index after its last character. */
export interface Span {
  start: number;
  end: number;
}

/** An edit, which puts `text` in the place of a span. */
export interface Splice extends Span {
  text: string;
}

export const covers = (outer: Span, inner: Span | undefined): boolean =>
  inner !== undefined && outer.start <= inner.start && inner.end <= outer.end;

export const spanOver = (first: Span, last: Span = first): Span => ({ start: first.start, end: last.end });

export const inserting = (at: number, text: string): Splice => ({ start: at, end: at, text });

export const deleting = (start: number, end: number): Splice => ({ start, end, text: "" });

const inTextOrder = (splices: Splice[]): Splice[] => splices.toSorted((a, b) => a.start - b.start || a.end - b.end);

/** Applies edits that do not overlap. Insertions at one place appear in the order of the list. */
export function spliced(text: string, splices: Splice[]): string {
  let result = "";
  let done = 0;
  for (const splice of inTextOrder(splices)) {
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}

export function overlap(splices: Splice[]): boolean {
  const ordered = inTextOrder(splices);
  return ordered.some(({ start }, index) => start < (ordered[index - 1]?.end ?? 0));
}

/** The text of `span`, after those of the edits that lie within it. */
export function textOf(source: string, span: Span, splices: Splice[] = []): string {
  const inside = splices.filter((splice) => covers(span, splice));
  const shifted = inside.map(({ start, end, text }) => ({ start: start - span.start, end: end - span.start, text }));
  return spliced(source.slice(span.start, span.end), shifted);
}

/** Where the character at `index` is after the edits. One that an edit removes is where that edit starts. */
export function indexAfter(splices: Splice[], index: number): number {
  let moved = index;
  for (const { start, end, text } of splices) {
    if (start >= index) continue;
    moved += end <= index ? text.length - (end - start) : start - index;
  }
  return moved;
}
