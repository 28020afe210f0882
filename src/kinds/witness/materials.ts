import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Files } from "../../core/task.js";
import type { Project, Twin, Variant } from "../../execution/project.js";
import { codeStyleOf } from "../../languages/registry.js";
import { closure } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { patched } from "../../support/patch.js";
import { InnerPath, validate } from "../../support/validation.js";
import { hiddenFiles } from "./hidden.js";
import { projectOf } from "./project.js";
import { type Answer, answerOf, type LoadedWitnessTask, ownTestOf } from "./task.js";

/** A project as an agent gets it. */
export interface Given {
  project: Project;
  /** Files, and folders in which all files are hidden. */
  hidden: Set<string>;
  /** A file as the agent gets it. */
  given(path: string): Uint8Array;
}

/** A task's patches, applied to its project. */
export interface Materials extends Given {
  answer: Answer;
  edits: Record<Twin, Files>;
  /** The project's own test file that exposes the bug. */
  ownTest: string;
  /** A test file of the only module whose tests may be changed. With a mask, those of any module may. */
  inModule: string | undefined;
}

export function readClean(project: Project, path: string): Buffer {
  const inner = validate(InnerPath, path, (problem) => new BranchmarkError(`${path}: ${problem}`));
  return readFileSync(join(project.root, inner));
}

export async function materialsOf(loaded: LoadedWitnessTask): Promise<Materials> {
  const project = await projectOf(loaded.context, loaded.target);
  const answer = answerOf(loaded);
  const buggy = patched(answer.bugPatch, (path) => readClean(project, path));
  const given = (path: string): Uint8Array => buggy.get(path) ?? readClean(project, path);
  const fixed = new Map([...buggy, ...patched(answer.fixPatch, given)]);
  return {
    project,
    answer,
    given,
    edits: { buggy, fixed },
    hidden: hiddenFiles(project, answer),
    ownTest: ownTestOf(loaded),
    inModule: answer.mask ? undefined : loaded.task.testPath,
  };
}

/** The project's own exposing test, with the hidden files that it needs. Nothing says which data a test reads. */
export function referenceOf(project: Project, ownTest: string, hidden: Set<string>): Files {
  const needed = closure([ownTest], (path) => project.testNeeds.get(path) ?? []);
  const folders = new Set([...hidden].map(posix.dirname));
  const isData = (path: string): boolean =>
    !folders.has(path) &&
    codeStyleOf(path) === undefined &&
    !path.endsWith(".snap") &&
    project.roleOf(path, ownTest) === "test";
  for (const path of [...hidden].filter(isData)) needed.add(path);
  return new Map([...needed].filter((path) => hidden.has(path)).map((path) => [path, readClean(project, path)]));
}

/** A twin that does not compile is a damaged task or another toolchain, and never the submission's fault. */
export async function buildTwin(
  { task }: LoadedWitnessTask,
  { project, edits }: Materials,
  twin: Twin,
): Promise<Variant> {
  const variant = await project.build(edits[twin]);
  if (!("diagnostics" in variant)) return variant;
  throw new BranchmarkError(`The ${twin} code of ${task.id} does not compile here:\n${variant.diagnostics}`);
}
