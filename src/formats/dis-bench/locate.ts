import type { ProgramMap } from "../../execution/coverage/program-map.js";
import { branchKey, type Place } from "../../execution/coverage/sites.js";
import type { Goal } from "../../kinds/reach/public.js";
import { groupBy } from "../../support/collections.js";
import type { Row } from "./rows.js";

/** `absent` is a sign that the source is not the one that the rows were made from. */
export type Located = Goal | { problem: string; absent: boolean };

/** A place in the source by which a row can name a branch. */
interface Anchor extends Omit<Goal, "direction"> {
  at: Place;
  /** Whether `at` is the branch's own place, and not the use of a macro that holds it. */
  own: boolean;
}

const absent = (problem: string): Located => ({ problem, absent: true });

/**
 * Returns what finds a row's branch. It never takes the nearest one, since that would grade another task under the
 * row's name.
 */
export function locator(map: ProgramMap): (row: Row) => Located {
  const anchors = [...map.functions.values()].flatMap((source) =>
    source.branches().flatMap((branch): Anchor[] => {
      const uses = branch.site.expansions.slice(0, 1).map((at) => ({ source, branch, at, own: false }));
      return [{ source, branch, at: branch.site, own: true }, ...uses];
    }),
  );
  const byFile = groupBy(anchors, ({ at }) => at.file);
  const files = [...byFile.keys()];

  return ({ file, line, column, direction, site }) => {
    const isOutside = file.split("/")[0] === "..";
    // The target's root may lie above or below `src_dir`.
    const isLike = (own: string): boolean => !isOutside && (own.endsWith(`/${file}`) || file.endsWith(`/${own}`));
    const [named, ...others] = byFile.has(file) ? [file] : files.filter(isLike);
    if (named === undefined) {
      return isOutside
        ? { problem: `${file} lies outside src_dir`, absent: false }
        : absent(`the target compiles no branch from a file named ${file}`);
    }
    if (others.length > 0) return { problem: `${file} could be ${[named, ...others].join(" or ")}`, absent: false };

    const place = `${named}:${line}:${column}`;
    const onLine = byFile.get(named)?.filter(({ at }) => at.line === line) ?? [];
    const here = onLine.filter(
      ({ at, branch }) => at.column === column && (site === undefined || branchKey(branch.site) === site),
    );
    // A branch that starts at the place itself goes before those in a macro that is used there.
    const direct = here.filter(({ own }) => own);
    const [first, ...more] = direct.length > 0 ? direct : here;
    if (!first) {
      const columns = [...new Set(onLine.map(({ at }) => at.column))].sort((a, b) => a - b);
      const hint = columns.length > 0 ? `. On that line, branches start at column ${columns.join(", ")}` : "";
      return absent(site === undefined ? `no branch starts at ${place}${hint}` : `there is no branch at ${site}`);
    }
    if (more.length > 0) {
      const problem = `${more.length + 1} branches start at ${place}, and the row does not say which`;
      return { problem, absent: false };
    }
    return { source: first.source, branch: first.branch, direction };
  };
}
