// Finds how a project's changelog files a commit. An option that needs no new signature looks like a fix in all else.
import { readFileSync } from "node:fs";
import { filesIn } from "../../../../copies/given.js";
import type { Project } from "../../../../execution/project.js";
import { MiB } from "../../../../support/units.js";
import { isChangelog } from "../../../making/history/documents.js";

export const MOST_DOCUMENT_BYTES = 4 * MiB;

/** Such as "#123", "gh-123" and "/issues/123". A number of one digit is seldom a report's. */
const REPORT_NUMBER = /(?:#|\bgh-|\/(?:issues|pull)\/|:(?:issue|pr):`)(\d{2,})\b/gi;
/** A line that starts a section: "## Added", "Bug fixes:", "**Features**", or a version's number. */
const HEADING = /^(#+ .*|\*{0,2}[A-Z][\w -]{2,30}:?\*{0,2}:?|(Version |\[|v)?\d+\.\d+\S*( .{0,30})?)\s*$/;
const FOR_FEATURES = /^\W*(new|added|additions|(new )?features?|enhancements?)\W*$/i;

export const reportsIn = (text: string): string[] => [...text.matchAll(REPORT_NUMBER)].map(([, digits]) => `${digits}`);

/** The numbers of the reports that are named only under headings such as "Features". */
export function featureReportsIn(changelog: string): Set<string> {
  const [features, others] = [new Set<string>(), new Set<string>()];
  let section = others;
  for (const line of changelog.split("\n")) {
    if (HEADING.test(line)) section = FOR_FEATURES.test(line) ? features : others;
    for (const number of reportsIn(line)) section.add(number);
  }
  return new Set([...features].filter((number) => !others.has(number)));
}

export function featureReportsOf({ root }: Project): Set<string> {
  const changelogs = filesIn(root).filter(({ path, size }) => isChangelog(path) && size <= MOST_DOCUMENT_BYTES);
  return new Set(changelogs.flatMap(({ host }) => [...featureReportsIn(readFileSync(host, "latin1"))]));
}
