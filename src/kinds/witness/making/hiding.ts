import { posix } from "node:path";
import { copiesAmong, filesIn } from "../../../copies/given.js";
import { inlinedCopyOf } from "../../../copies/inlined.js";
import type { FixedFile } from "../../../core/audit.js";
import type { Files } from "../../../core/task.js";
import { failuresOf, type Project } from "../../../execution/project.js";
import { closure } from "../../../support/collections.js";
import { changedPlaces } from "../../../support/patch.js";
import { byteView } from "../../../support/text.js";
import { readClean } from "../materials.js";
import { WitnessDrop } from "./drop.js";
import { type Exposure, type Failed, selectionOf } from "./exposure.js";
import type { Setup } from "./setup.js";
import type { TracedFile } from "./traced-file.js";

const filesOf = (failures: Failed[]): string[] => failures.flatMap(({ file, declaredIn }) => [file, ...declaredIn]);

/**
 * The test files that fail with the bug. A file that reaches the bug, and that fails or skips a test on the clean code,
 * counts too, since it may expose the bug on another machine.
 */
export function exposingFiles({ failures, reach }: Pick<Exposure, "failures" | "reach">): string[] {
  const doubtful = reach.filter(({ failing, skipped }) => failing.length > 0 || skipped > 0);
  return [...filesOf(failures), ...doubtful.map(({ path }) => path)];
}

/**
 * The test files to hide at every depth of one bug in the files `changed`.
 *
 * Each of `toRunAlone` runs again by itself. By default those are the files that ran after another in one process,
 * because what an earlier file left in static fields can keep a later one from meeting the bug.
 */
export async function suspectFiles(
  { project, trace }: Pick<Setup, "project" | "trace">,
  changed: string[],
  bare: Pick<Exposure, "buggy" | "failures" | "reach">,
  toRunAlone: TracedFile[] = project.isolatesFiles ? [] : bare.reach.slice(1),
): Promise<string[]> {
  const suspects = new Set([...exposingFiles(bare), ...trace.leftOut]);
  // A skipped test enters nothing, so only its text can say whether it is about a changed file.
  const changedNames = changed.map((path) => posix.parse(path).name);
  const mentionsChange = (file: string): boolean =>
    changedNames.some((name) => readClean(project, file).includes(name));
  for (const { path } of trace.files.filter(({ skipped }) => skipped > 0)) {
    const withHelpers = closure([path], (file) => project.testNeeds.get(file) ?? []);
    if ([...withHelpers].some(mentionsChange)) suspects.add(path);
  }
  for (const file of toRunAlone.filter(({ path }) => !suspects.has(path))) {
    const run = await project.run(bare.buggy, selectionOf([file]));
    const failing = run.ended === "finished" ? filesOf(failuresOf(run)) : [file.path];
    for (const path of failing) suspects.add(path);
  }
  return [...suspects];
}

/**
 * The files to hide because they show the clean code, as a committed bundle does. Throws `WitnessDrop` if one of them
 * is production code or the reference, which cannot be hidden.
 */
export async function copiesOfClean({ project }: Setup, edits: Files, testFile: string): Promise<string[]> {
  const fixedFiles = [...edits].map(([path, buggy]) => ({ path, buggy, fixed: readClean(project, path) }));
  const others = filesIn(project.root).filter(({ path }) => !edits.has(path));
  const copies = (await copiesAmong(fixedFiles, others)).map(({ path }) => path);
  const needed = copies.find((path) => path === testFile || project.roleOf(path, testFile) === "production");
  if (needed) throw new WitnessDrop("has-copy", `${needed} holds a copy of the clean code.`);
  for (const file of fixedFiles) refuseInlined(project, file);
  return copies;
}

/** Installed packages cannot be hidden, since the tests need them. */
function refuseInlined({ functions, packageFolders }: Project, { path, fixed, buggy }: FixedFile): void {
  if (!packageFolders) return;
  const places = changedPlaces(fixed, buggy);
  const lines = byteView(fixed).split("\n");
  for (const { name, line, lastLine } of functions.filter((each) => each.path === path)) {
    if (!places.some((place) => place >= line && place <= lastLine)) continue;
    const copy = inlinedCopyOf({ name, path, text: lines.slice(line - 1, lastLine).join("\n") }, packageFolders);
    if (copy) throw new WitnessDrop("has-copy", `The installed ${copy} holds a copy of ${name}.`);
  }
}
