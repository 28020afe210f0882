import type { RegionKind, Span } from "./regions.js";

export interface CountedRegion extends Span {
  kind: RegionKind;
  count: number;
}

/** A region between two positions, each a line and a column folded into one number. */
interface Stretch {
  start: number;
  end: number;
  kind: RegionKind;
  count: number;
}

/** A position from which another count is in force. Its count is undefined where there is no code. */
interface Mark {
  at: number;
  count: number | undefined;
  opensRegion: boolean;
}

const LINE = 2 ** 32;
const PRECEDENCE: RegionKind[] = ["code", "expansion", "skipped", "gap"];

/** How often each line of one function ran, given the regions of its own file, by llvm-cov's rules. */
export function countLines(regions: CountedRegion[]): Map<number, number> {
  const marks = sweep(stretches(regions));
  const lines = new Map<number, number>();
  let carried: number | undefined;
  for (let next = 0, line = Math.floor((marks[0]?.at ?? 0) / LINE); next < marks.length; line++) {
    const first = next;
    while ((marks[next]?.at ?? Number.POSITIVE_INFINITY) < (line + 1) * LINE) next++;
    const own = marks.slice(first, next);
    const opened = own.filter((mark) => mark.opensRegion && mark.count !== undefined);
    const startsSkipped = own[0]?.opensRegion && own[0].count === undefined;
    if (opened.length > 0 || (carried !== undefined && !startsSkipped)) {
      // A count that subtraction made negative is a huge one to llvm-cov, so any but zero is covered.
      lines.set(
        line,
        opened.reduce((most, { count = 0 }) => Math.max(most, Math.abs(count)), Math.abs(carried ?? 0)),
      );
    }
    if (own.length > 0) carried = own.at(-1)?.count;
  }
  return lines;
}

/** Outer regions first. Regions of one extent become one, of the kind that takes precedence. */
function stretches(regions: CountedRegion[]): Stretch[] {
  const sorted = regions
    .map(({ line, column, endLine, endColumn, kind, count }) => ({
      start: line * LINE + column,
      end: endLine * LINE + endColumn,
      kind,
      count,
    }))
    .sort((a, b) => a.start - b.start || b.end - a.end || PRECEDENCE.indexOf(a.kind) - PRECEDENCE.indexOf(b.kind));
  const merged: Stretch[] = [];
  for (const stretch of sorted) {
    const last = merged.at(-1);
    if (last?.start !== stretch.start || last.end !== stretch.end) merged.push(stretch);
    else if (last.kind === stretch.kind) last.count += stretch.count;
  }
  return merged;
}

function sweep(all: Stretch[]): Mark[] {
  const marks: Mark[] = [];
  let open: Stretch[] = [];

  const mark = (at: number, inForce: Stretch | undefined, opensRegion: boolean): void => {
    const count = inForce?.kind === "skipped" ? undefined : inForce?.count;
    const last = marks.at(-1);
    const saysNothingNew = inForce && last && !opensRegion && !last.opensRegion && last.count === count;
    if (!saysNothingNew) marks.push({ at, count, opensRegion });
  };

  const closeUpTo = (position: number): void => {
    const closing = open.filter((stretch) => stretch.end <= position);
    open = open.filter((stretch) => stretch.end > position);
    const innermostByEnd = [...new Map(closing.map((stretch) => [stretch.end, stretch])).values()].sort(
      (a, b) => a.end - b.end,
    );
    for (const [index, { end }] of innermostByEnd.entries()) {
      if (end !== position) mark(end, innermostByEnd[index + 1] ?? open.at(-1), false);
    }
  };

  for (const [index, stretch] of all.entries()) {
    const { start, kind } = stretch;
    const following = all[index + 1];
    closeUpTo(start);
    if (stretch.end > start) {
      if (following?.start !== start) mark(start, stretch, kind !== "gap");
      open.push(stretch);
    } else if (following && kind !== "skipped") {
      mark(start, open.at(-1) ?? stretch, kind !== "gap");
    } else {
      mark(start, undefined, kind !== "gap");
      if (open.length > 0) mark(start, open.at(-1), false);
    }
  }
  closeUpTo(Number.POSITIVE_INFINITY);
  return marks;
}
