import { posix } from "node:path";
import { failuresOf } from "../../../execution/project.js";
import { closure } from "../../../support/collections.js";
import { readClean } from "../materials.js";
import type { Candidate } from "./candidates.js";
import { type Exposure, type Failed, selectionOf } from "./exposure.js";
import type { Workshop } from "./workshop.js";

const filesOf = (failures: Failed[]): string[] => failures.flatMap(({ file, declaredIn }) => [file, ...declaredIn]);

/** With those that reach the bug and fail or skip a test anyway, since they may expose it elsewhere. */
export function exposingFiles({ failures, reach }: Exposure): string[] {
  const doubtful = reach.filter(({ failing, skipped }) => failing.length > 0 || skipped > 0);
  return [...filesOf(failures), ...doubtful.map(({ path }) => path)];
}

/** The test files to hide at every depth of one bug. */
export async function suspectFiles(shop: Workshop, { source }: Candidate, bare: Exposure): Promise<string[]> {
  const { project, trace } = shop;
  const suspects = new Set([...exposingFiles(bare), ...trace.untraced]);
  // A skipped test enters nothing, so only its text can say whether it is about this file.
  const subject = posix.parse(source.path).name;
  for (const { path } of trace.files.filter(({ skipped }) => skipped > 0)) {
    const own = closure([path], (file) => project.testNeeds.get(file) ?? []);
    if ([...own].some((file) => readClean(project, file).includes(subject))) suspects.add(path);
  }
  // The files ran one after another, and what an earlier one left in static fields can spare a later one the bug.
  for (const file of bare.reach.slice(1).filter(({ path }) => !suspects.has(path))) {
    const run = await project.run(bare.buggy, selectionOf([file]));
    for (const path of run.ended === "finished" ? filesOf(failuresOf(run)) : [file.path]) suspects.add(path);
  }
  return [...suspects];
}
