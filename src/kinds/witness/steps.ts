import { diffArrays, type StructuredPatchHunk, structuredPatch } from "diff";
import { countBy, sum } from "../../support/collections.js";
import type { Step } from "./task.js";

/** The added and removed lines that are not blank, each with its sign and without its indentation. */
export function changedLines(hunks: Pick<StructuredPatchHunk, "lines">[]): string[] {
  return hunks
    .flatMap(({ lines }) => lines)
    .filter((line) => /^[+-]\s*\S/.test(line))
    .map((line) => line.charAt(0) + line.slice(1).trim());
}

/** Compares the patch after each operator with that after the last. `versions` are the buggy file at each step. */
export function stepsOf(clean: string, versions: string[]): Step[] {
  const patches = versions.map((text) => changedLines(structuredPatch("", "", clean, text).hunks));
  const final = patches.at(-1) ?? [];
  const inFinal = countBy(final, String);
  return patches.map((lines) => {
    const added = lines.filter((line) => line.startsWith("+"));
    const retained = Object.entries(countBy(added, String)).map(([line, count]) => Math.min(count, inFinal[line] ?? 0));
    const unchanged = diffArrays(lines, final).filter((part) => !part.added && !part.removed);
    return {
      lines: lines.length,
      added: added.length,
      retained: sum(retained),
      common: sum(unchanged.map(({ count }) => count)),
    };
  });
}
