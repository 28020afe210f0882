// Reads what `git log` prints with `LOG_OPTIONS`.

/** What a commit did to one file. */
export interface Change {
  /** The file's path in the newest commit, from the source's root. A removed file keeps its last one. */
  path: string;
  /** The hashes of its contents. An added file has no `before`, and a removed one no `after`. */
  before?: string;
  after?: string;
}

export interface Commit {
  hash: string;
  /** The day on which it was written, as YYYY-MM-DD. */
  date: string;
  message: string;
  /** A merge has those of its whole branch, since a fix and its test are often two commits. */
  changes: Change[];
}

export const LOG_OPTIONS = [
  ...["-z", "--raw", "--no-abbrev", "--find-renames", "--no-follow", "--no-show-signature", "--encoding=UTF-8"],
  ...["--date-order", "--full-history", "--diff-merges=first-parent", "--format=%H %as %P%x00%B"],
];

const RAW_LINE = /^\n?:(\d+) (\d+) (\w+) (\w+) ([A-Z])/;
const MERGE_SUBJECT = /^Merge (pull request|branch|remote-tracking branch|tag|commit) .*/;

const ifFile = (mode: string | undefined, blob: string | undefined): string | undefined =>
  mode?.startsWith("100") ? blob : undefined;

/** The newest commit comes first. One with no parent is left out, since all its files would seem new. */
export function parseLog(printed: string): Commit[] {
  const fields = printed.split("\0").toReversed();
  const next = (): string => fields.pop() ?? "";
  /** The newest name of each file that has been renamed. */
  const renamed = new Map<string, string>();

  function readChanges(): Change[] {
    const changes: Change[] = [];
    const renames: [string, string][] = [];
    while (RAW_LINE.test(fields.at(-1) ?? "")) {
      const [, oldMode, newMode, oldBlob, newBlob, status] = RAW_LINE.exec(next()) ?? [];
      const oldName = next();
      const name = status === "R" ? next() : oldName;
      const path = renamed.get(name) ?? name;
      if (name !== oldName) renames.push([oldName, path]);
      const change = { path, before: ifFile(oldMode, oldBlob), after: ifFile(newMode, newBlob) };
      if (change.before !== change.after) changes.push(change);
    }
    for (const [oldName, path] of renames) renamed.set(oldName, path);
    return changes;
  }

  const commits = new Map<string, Commit & { parents: string[] }>();
  while (fields.length > 1) {
    const [hash = "", date = "", ...parents] = next().trim().split(" ");
    commits.set(hash, { hash, date, parents, message: next(), changes: readChanges() });
  }
  const withParents = [...commits.values()].filter(({ parents }) => parents.length > 0);
  return withParents.map(({ parents: [, branch], ...commit }) =>
    branch === undefined ? commit : asItsBranch(commit, commits.get(branch)),
  );
}

/** A merge's first line says nothing of the change, and its branch was written before it. */
function asItsBranch(merge: Commit, tip: Commit | undefined): Commit {
  const message = merge.message.replace(MERGE_SUBJECT, "").trim() || (tip?.message ?? "");
  return { ...merge, message, date: tip && tip.date < merge.date ? tip.date : merge.date };
}
