import { posix } from "node:path";
import { copiesAmong, filesIn } from "../../../copies/given.js";
import type { Files } from "../../../core/task.js";
import { failuresOf } from "../../../execution/project.js";
import { closure } from "../../../support/collections.js";
import { readClean } from "../materials.js";
import { type Exposure, type Failed, selectionOf } from "./exposure.js";
import { Dropped, type Workshop } from "./workshop.js";

const filesOf = (failures: Failed[]): string[] => failures.flatMap(({ file, declaredIn }) => [file, ...declaredIn]);

/** With those that reach the bug and fail or skip a test anyway, since they may expose it elsewhere. */
export function exposingFiles({ failures, reach }: Pick<Exposure, "failures" | "reach">): string[] {
  const doubtful = reach.filter(({ failing, skipped }) => failing.length > 0 || skipped > 0);
  return [...filesOf(failures), ...doubtful.map(({ path }) => path)];
}

/** The test files to hide at every depth of one bug in the files `changed`. Each of `unsettled` is run alone. */
export async function suspectFiles(
  { project, trace }: Pick<Workshop, "project" | "trace">,
  changed: string[],
  bare: Pick<Exposure, "buggy" | "failures" | "reach">,
  // The files ran one after another, and what an earlier one left in static fields can spare a later one the bug.
  unsettled = project.isolatesFiles ? [] : bare.reach.slice(1),
): Promise<string[]> {
  const suspects = new Set([...exposingFiles(bare), ...trace.untraced]);
  // A skipped test enters nothing, so only its text can say whether it is about this file.
  const subjects = changed.map((path) => posix.parse(path).name);
  const mentionsOne = (file: string): boolean => subjects.some((name) => readClean(project, file).includes(name));
  for (const { path } of trace.files.filter(({ skipped }) => skipped > 0)) {
    const own = closure([path], (file) => project.testNeeds.get(file) ?? []);
    if ([...own].some(mentionsOne)) suspects.add(path);
  }
  for (const file of unsettled.filter(({ path }) => !suspects.has(path))) {
    const run = await project.run(bare.buggy, selectionOf([file]));
    for (const path of run.ended === "finished" ? filesOf(failuresOf(run)) : [file.path]) suspects.add(path);
  }
  return [...suspects];
}

/** The files to hide since they show the clean code, as a committed bundle does. Production code cannot be hidden. */
export async function copiesOfClean({ project }: Workshop, edits: Files, testFile: string): Promise<string[]> {
  const fixedFiles = [...edits].map(([path, buggy]) => ({ path, buggy, fixed: readClean(project, path) }));
  const others = filesIn(project.root).filter(({ path }) => !edits.has(path));
  const copies = (await copiesAmong(fixedFiles, others)).map(({ path }) => path);
  const needed = copies.find((path) => path === testFile || project.roleOf(path, testFile) === "production");
  if (needed) throw new Dropped("has-copy", `${needed} holds a copy of the clean code.`);
  return copies;
}
