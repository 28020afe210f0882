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

/** A position is its line times this, plus its column. */
const LINE = 2 ** 32;
const PRECEDENCE: RegionKind[] = ["code", "expansion", "skipped", "gap"];

/** How often each line of one function ran, given the regions of its own file, by llvm-cov's rules. */
export function countLines(regions: CountedRegion[]): Map<number, number> {
  const marks = sweep(stretches(regions));
  const lines = new Map<number, number>();
  let carried: number | undefined;
  let next = 0;
  const firstLine = Math.floor((marks[0]?.at ?? 0) / LINE);
  for (let line = firstLine; next < marks.length; line++) {
    const first = marks[next];
    const isOnLine = (mark: Mark | undefined): mark is Mark => mark !== undefined && mark.at < (line + 1) * LINE;
    const startsSkipped = isOnLine(first) && first.opensRegion && first.count === undefined;
    let hasCode = carried !== undefined && !startsSkipped;
    // A count that subtraction made negative is a huge one to llvm-cov, so any but zero is covered.
    let most = Math.abs(carried ?? 0);
    for (let mark = first; isOnLine(mark); mark = marks[next]) {
      next++;
      carried = mark.count;
      if (!mark.opensRegion || mark.count === undefined) continue;
      hasCode = true;
      most = Math.max(most, Math.abs(mark.count));
    }
    if (hasCode) lines.set(line, most);
  }
  return lines;
}

/** Sorts the regions, outer ones first. Regions of one extent become one, of the kind that takes precedence. */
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

/** Turns nested stretches into the positions at which the count in force changes. */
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
    if (closing.length === 0) return;
    open = open.filter((stretch) => stretch.end > position);
    // Among stretches that end at the same position, the innermost comes first. It was opened last.
    const byEnd = closing.length === 1 ? closing : closing.reverse().sort((a, b) => a.end - b.end);
    let next = 0;
    while (next < byEnd.length) {
      const end = byEnd[next]?.end ?? position;
      while (byEnd[next]?.end === end) next++;
      if (end !== position) mark(end, byEnd[next] ?? open.at(-1), false);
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
