import type { Exhibit, SourceLine } from "../core/evidence.js";
import type { Place } from "../execution/coverage/sites.js";
import { asUtf8 } from "./source-text.js";

/** Returns an exhibit of the facts that have a value, or no exhibit if none has. */
export function facts(title: string, all: Record<string, string | undefined>): Exhibit[] {
  const known = Object.entries(all).filter((fact): fact is [string, string] => fact[1] !== undefined);
  return known.length === 0 ? [] : [{ type: "facts", title, facts: known }];
}

const AROUND = { before: 40, after: 12, most: 200 };
const LONGEST_LINE = 2000;

interface Excerpt {
  /** The file's lines, as a `byteView`. */
  lines: string[];
  /** Without columns, whole lines are marked. */
  mark: Pick<Place, "line" | "endLine"> & Partial<Place>;
  /** The earliest line worth showing, such as the start of the function. */
  start: number;
  counts?: Map<number, number>;
}

/** The lines around a marked place. */
export function excerpt({ lines, mark, start, counts }: Excerpt): SourceLine[] {
  const first = Math.max(1, Math.min(start, mark.line), mark.line - AROUND.before);
  const last = Math.min(mark.endLine + AROUND.after, first + AROUND.most);
  return lines.slice(first - 1, last).map((whole, index) => {
    const number = first + index;
    const line = whole.slice(0, LONGEST_LINE);
    const from = markStart(line, number, mark);
    const to = number === mark.endLine && mark.endColumn ? mark.endColumn - 1 : line.length;
    const count = counts?.get(number);
    return {
      number,
      text: [asUtf8(line.slice(0, from)), asUtf8(line.slice(from, to)), asUtf8(line.slice(to))],
      ...(count !== undefined && { ran: count !== 0 }),
    };
  });
}

/** Where the marked part of a line starts. On a line outside the mark, that is the line's end. */
function markStart(line: string, number: number, mark: Excerpt["mark"]): number {
  if (number < mark.line || number > mark.endLine) return line.length;
  if (number === mark.line && mark.column) return mark.column - 1;
  return line.search(/\S|$/);
}
