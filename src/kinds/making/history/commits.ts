import type { MakeJob } from "../../../core/kind.js";
import { plural } from "../../../support/text.js";
import { History } from "../../../targets/history/history.js";
import type { Commit } from "../../../targets/history/log.js";

export interface PastCommits {
  history: History;
  /** Those that could be fixes, the newest first. */
  commits: Commit[];
  /** Clauses about the target, for when these commits gave fewer tasks than were asked for. */
  shortfalls(tasks: number): string[];
}

export interface Sought {
  since: string | undefined;
  couldBeFix(commit: Commit): boolean;
  /** Says which commits those are, after "that". */
  description: string;
}

export async function pastCommits(job: MakeJob, { since, couldBeFix, description }: Sought): Promise<PastCommits> {
  if (!job.history) throw new Error("The job has no history.");
  const history = await History.open(job.context, job.target.name, job.history);
  const all = await history.commits(since);
  const commits = all.filter(couldBeFix);
  const period = since ? ` since ${since}` : "";
  const isShallow = await history.isShallow();

  function whyNoMore(tasks: number): string {
    if (commits.length === 0)
      return `its history has ${plural(all.length, "commit")}${period}, and none that ${description}`;
    const found = `its history has ${plural(commits.length, "commit")}${period} that ${description}`;
    return `${found}, and ${tasks === 0 ? "no" : "no other"} fix among them comes out cleanly`;
  }
  const deepen = isShallow ? ["its clone is shallow, and git fetch --unshallow gets the older commits"] : [];
  return { history, commits, shortfalls: (tasks) => [whyNoMore(tasks), ...deepen] };
}
