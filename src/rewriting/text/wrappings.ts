import { inserting, type Span, spliced } from "./splices.js";

/** Text to put on both sides of a span. */
export interface Wrapping extends Span {
  before: string;
  after: string;
}

/** Applies wrappings, which may nest. Of two around the same span, the earlier in the list goes outside. */
export function wrapped(text: string, wrappings: Wrapping[]): string {
  const outerFirst = wrappings.toSorted((a, b) => a.start - b.start || b.end - a.end);
  const filled = outerFirst.filter(({ start, end }) => start < end);
  const empty = outerFirst.filter(({ start, end }) => start === end);
  // At one place, all that ends there closes, innermost first, before anything opens.
  return spliced(text, [
    ...filled.toReversed().map(({ end, after }) => inserting(end, after)),
    ...filled.map(({ start, before }) => inserting(start, before)),
    ...empty.map(({ start, before, after }) => inserting(start, before + after)),
  ]);
}
