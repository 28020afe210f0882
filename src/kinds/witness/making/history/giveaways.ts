import { readFileSync } from "node:fs";
import { filesIn } from "../../../../copies/given.js";
import type { GivenFile } from "../../../../core/audit.js";
import type { Project } from "../../../../execution/project.js";
import type { Commit } from "../../../../targets/history/log.js";
import { isChangelog, isInTestFolder, isManual } from "../../../making/history/documents.js";
import { MOST_DOCUMENT_BYTES, reportsIn } from "./changelog.js";

export const isOfTests = ({ testNeeds }: Project, path: string): boolean => testNeeds.has(path) || isInTestFolder(path);

/**
 * The files that tell of a fix: the tests and documents that its commit changed, and those that name its report.
 * Every changelog goes whole, since entries are moved and reworded for a release, and a gap would show.
 */
export function filesThatTell(project: Project, { changes, message }: Commit, testFile: string): string[] {
  const files = filesIn(project.root).filter(
    ({ path, size }) => size > 0 && project.roleOf(path, testFile) !== "production",
  );
  const changed = new Set(changes.map(({ path }) => path));
  const reports = new Set(reportsIn(message));
  const namesReport = ({ host, size }: GivenFile): boolean =>
    size <= MOST_DOCUMENT_BYTES && reportsIn(readFileSync(host, "latin1")).some((number) => reports.has(number));

  const telling = files.filter((file) => {
    const { path } = file;
    if (!isOfTests(project, path) && isChangelog(path)) return true;
    if (changed.has(path)) return isOfTests(project, path) || isManual(path);
    return (project.testFiles.includes(path) || isManual(path)) && reports.size > 0 && namesReport(file);
  });
  const isCopy = (file: GivenFile): boolean =>
    telling.some(({ size, host }) => size === file.size && readFileSync(host).equals(readFileSync(file.host)));
  return files.filter(isCopy).map(({ path }) => path);
}
