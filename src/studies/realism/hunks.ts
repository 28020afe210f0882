import type { StructuredPatch } from "diff";
import { essenceOf } from "../../kinds/tokens.js";
import { patchedName } from "../../support/patch.js";
import { FULL_CONTEXT } from "./change.js";

/** Indices of a hunk's lines. `end` is the one after the last. */
interface Range {
  start: number;
  end: number;
}

/** The changed lines, in the groups that an ordinary patch would show as hunks. */
function changedRanges(lines: string[]): Range[] {
  const ranges: Range[] = [];
  for (const [index, line] of lines.entries()) {
    if (!/^[+-]/.test(line)) continue;
    const last = ranges.at(-1);
    if (last && index - last.end <= 2 * FULL_CONTEXT) last.end = index + 1;
    else ranges.push({ start: index, end: index + 1 });
  }
  return ranges;
}

/**
 * Cuts a patch that holds a whole file into hunks, and keeps those that change code. A commit also tidies comments and
 * writes documentation elsewhere in the file, which is no part of its bug, and which no injected bug does.
 */
export function withHunksOfCode(file: StructuredPatch): StructuredPatch {
  const hunks = file.hunks.flatMap((hunk) => {
    const lines = hunk.lines.filter((line) => !line.startsWith("\\"));
    const codeWithout = ({ start, end }: Range): string => {
      const kept = lines.filter((line, index) => !line.startsWith(start <= index && index < end ? "+" : "-"));
      return essenceOf(kept.map((line) => line.slice(1)).join("\n"), patchedName(file));
    };
    const fixed = codeWithout({ start: 0, end: 0 });
    return changedRanges(lines)
      .filter((range) => codeWithout(range) !== fixed)
      .map(({ start, end }) => ({
        ...hunk,
        lines: lines.slice(Math.max(0, start - FULL_CONTEXT), end + FULL_CONTEXT),
      }));
  });
  return { ...file, hunks };
}
