import type { Files } from "../../core/task.js";
import type { Project } from "../../execution/project.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { combined, patched } from "../../support/patch.js";
import { listTree } from "../../support/tree.js";
import { answerOf, type Given, hiddenTests, ownTestOf, projectOf, readClean, referenceOf } from "../witness/public.js";
import { type Bug, bugsOf, type LoadedHuntTask } from "./task.js";

/** A hunt's bugs, applied to its project. */
export interface Materials extends Given {
  bugs: Bug[];
  /** The files that the agent gets with bugs in them. */
  buggy: Files;
  /** One of the project's own test files, which shows how they are named. It does not depend on the bugs. */
  example: string;
}

export const editsOf = (project: Project, bug: Bug): Files =>
  patched(answerOf(bug).bugPatch, (path) => readClean(project, path));

/** The files with all of these bugs in them. Undefined if two change the same lines. */
export function editsOfAll(project: Project, bugs: Bug[]): Files | undefined {
  const edits = new Map<string, Uint8Array>();
  const versions = bugs.flatMap((bug) => [...editsOf(project, bug)]);
  for (const [path, ofFile] of groupBy(versions, ([path]) => path)) {
    const bytes = combined(
      readClean(project, path),
      ofFile.map(([, version]) => version),
    );
    if (!bytes) return undefined;
    edits.set(path, bytes);
  }
  return edits;
}

function hiddenFiles(project: Project, bugs: Bug[]): Set<string> {
  const snapshots = listTree(project.root).flatMap(({ path }) => (path.endsWith(".snap") ? path : []));
  const exposing = bugs.flatMap((bug) => answerOf(bug).exposing);
  return hiddenTests(project, [...project.testFiles, ...snapshots, ...exposing]);
}

export async function materialsOf(loaded: LoadedHuntTask): Promise<Materials> {
  const project = await projectOf(loaded.context, loaded.target);
  const bugs = bugsOf(loaded);
  const buggy = editsOfAll(project, bugs);
  if (!buggy) throw new BranchmarkError(`Two bugs of ${loaded.task.id} change the same lines.`);
  return {
    project,
    bugs,
    buggy,
    example: project.testFiles.toSorted()[0] ?? "",
    hidden: hiddenFiles(project, bugs),
    given: (path) => buggy.get(path) ?? readClean(project, path),
  };
}

/** The project's own test for each bug. */
export function referenceFiles(project: Project, bugs: Bug[]): Files {
  const hidden = hiddenFiles(project, bugs);
  return new Map(bugs.flatMap((bug) => [...referenceOf(project, ownTestOf(bug), hidden)]));
}
