import { posix } from "node:path";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import type { ProgramMap } from "./program-map.js";
import { type Place, placeKey } from "./sites.js";

export interface BranchQuery {
  text: string;
  direction: boolean;
  matches(place: Place): boolean;
  file: string;
  line: number;
}

/** Reads `FILE:LINE:COL=true|false`, or `FILE:LINE:COL-LINE:COL=...` where two conditions start at one place. */
export function parseBranchQuery(text: string): BranchQuery {
  const [, file, line, column, endLine, endColumn, direction] =
    /^(.+?):(\d+):(\d+)(?:-(\d+):(\d+))?=(true|false)$/.exec(text) ?? [];
  if (!file) throw new UsageError(`A branch is written FILE:LINE:COL=true or FILE:LINE:COL=false, not "${text}".`);
  return {
    text,
    file: posix.normalize(file),
    line: Number(line),
    direction: direction === "true",
    matches: (place) =>
      place.line === Number(line) &&
      place.column === Number(column) &&
      (endLine === undefined || (place.endLine === Number(endLine) && place.endColumn === Number(endColumn))),
  };
}

/** The counters that show the direction taken. A place in a macro's definition stands for all uses of the macro. */
export function countersFor(map: ProgramMap, query: BranchQuery): number[] {
  const all = [...map.functions.values()].flatMap((source) => source.branches());
  const files = [...new Set(all.flatMap(({ site }) => [site, ...site.expansions].map((place) => place.file)))];
  const named = files.includes(query.file) ? [query.file] : files.filter((file) => file.endsWith(`/${query.file}`));
  if (named.length > 1) throw new BranchmarkError(`${query.file} could be ${named.join(" or ")}.`);
  if (named.length === 0) throw new BranchmarkError(`No file named ${query.file} has a branch in this target.`);

  const isQueried = (place: Place | undefined): boolean =>
    place !== undefined && place.file === named[0] && query.matches(place);
  const direct = all.filter(({ site }) => isQueried(site));
  const found = direct.length > 0 ? direct : all.filter(({ site }) => isQueried(site.expansions[0]));
  if (found.length === 0) {
    const onLine = all.filter(({ site }) => site.file === named[0] && site.line === query.line);
    const columns = new Set(onLine.map(({ site }) => site.column));
    const hint = columns.size > 0 ? ` On that line, branches start at column ${[...columns].join(", ")}.` : "";
    throw new BranchmarkError(`There is no branch at ${query.text}.${hint}`);
  }
  const places = [...new Set(found.map(({ site }) => placeKey(site)))];
  if (places.length > 1)
    throw new BranchmarkError(`${query.text} names several branches. Give one of: ${places.join(", ")}.`);
  if (found.some((branch) => branch.ambiguous || !branch.observable)) {
    throw new BranchmarkError(
      `The directions of ${query.text} cannot be told apart in this build. docs/coverage.md lists such branches.`,
    );
  }
  return found.flatMap((branch) => branch.counters(query.direction));
}
