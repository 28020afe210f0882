import { lstatSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import type { Files, Submission } from "../../core/task.js";
import { sum } from "../../support/collections.js";
import { BranchmarkError, messageOf, systemCode } from "../../support/errors.js";
import { checkSize, OWNERS_ERRORS, readInside, readLimited, statIfPresent } from "../../support/files.js";
import { listTree } from "../../support/tree.js";
import { MiB } from "../../support/units.js";
import { InnerPath } from "../../support/validation.js";
import { type Given, type Materials, materialsOf, readClean } from "./materials.js";
import type { LoadedWitnessTask, WitnessTask } from "./task.js";

export const BRIEF_FILE = "TASK.md";
const SUBMISSION_LIMITS = { files: 200, fileBytes: 2 * MiB, bytes: 16 * MiB, nameBytes: 200, pathBytes: 1000 };

const isGiven = ({ project, hidden }: Given, path: string): boolean =>
  !hidden.has(path) && path !== BRIEF_FILE && lstatOf(join(project.root, path))?.isFile() === true;

/** The agent chooses the path, so it may be too long or lead through a file. */
function lstatOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** A test file, a whole workspace, or a folder with only the changed files at their paths. */
export async function readSubmission(path: string, loaded: LoadedWitnessTask): Promise<Submission> {
  const stats = await statIfPresent(path);
  if (!stats) throw new BranchmarkError(`${path} does not exist.`);
  if (!stats.isDirectory()) {
    return { files: new Map([[loaded.task.testPath, await readLimited(path, SUBMISSION_LIMITS.fileBytes)]]) };
  }
  const materials = await materialsOf(loaded);
  return readFolder(path, materials.inModule, materials);
}

/** A whole workspace, or a folder with only the changed files at their paths. */
export async function readFolder(path: string, testPath: string | undefined, materials: Given): Promise<Submission> {
  if (!(await statIfPresent(path))?.isDirectory()) throw new BranchmarkError(`${path} is not a folder.`);
  const whole = Boolean(await statIfPresent(join(path, BRIEF_FILE)));
  return collectSubmission(testPath, materials, path, whole);
}

/**
 * What differs from the project as it was given. New files outside the source folders, such as notes, are left behind.
 * Where the folder is `whole`, a file that is gone from outside the tests is handed in as an empty one.
 */
export async function collectSubmission(
  testPath: string | undefined,
  materials: Given,
  dir: string,
  whole: boolean,
): Promise<Submission> {
  const { project, given } = materials;
  const files = new Map<string, Uint8Array>();
  const present = new Set<string>();
  try {
    for (const { path, type, size } of listTree(dir)) {
      const known = isGiven(materials, path);
      if (type === "dir" || (!known && project.roleOf(path, testPath) === "other")) continue;
      const original = known ? given(path) : undefined;
      if (type === "link" && lstatOf(join(project.root, path))?.isSymbolicLink()) continue;
      // A large file of the project is read only if it may be unchanged.
      const mostBytes = Math.max(SUBMISSION_LIMITS.fileBytes, original?.length === size ? size : 0);
      const bytes = await readInside(dir, path, mostBytes);
      if (!bytes) continue;
      present.add(path);
      if (!original || !bytes.equals(original)) files.set(path, bytes);
      checkLimits(files);
    }
  } catch (error) {
    if (!(error instanceof BranchmarkError) && !OWNERS_ERRORS.has(systemCode(error))) throw error;
    const refused = messageOf(error).replaceAll(`${dir}/`, "").replaceAll(dir, "The workspace");
    return { files: new Map(), refused };
  }
  const isGone = (path: string): boolean =>
    !present.has(path) &&
    isGiven(materials, path) &&
    project.roleOf(path, testPath) !== "test" &&
    given(path).length > 0;
  const gone = whole ? listTree(project.root).find(({ path }) => isGone(path)) : undefined;
  if (gone) files.set(gone.path, new Uint8Array());
  return { files };
}

/** For files that a caller sends. */
export function checkSubmitted(files: Files): void {
  for (const [path, { length }] of files) checkSize(path, length, SUBMISSION_LIMITS.fileBytes);
  checkLimits(files);
}

export function canBeSubmitted(files: Files): boolean {
  try {
    checkSubmitted(files);
    return true;
  } catch (error) {
    if (error instanceof BranchmarkError) return false;
    throw error;
  }
}

function checkLimits(files: Files): void {
  const { nameBytes, pathBytes } = SUBMISSION_LIMITS;
  const isLonger = (text: string, most: number): boolean => Buffer.byteLength(text) > most;
  const isTooLong = (path: string): boolean =>
    isLonger(path, pathBytes) || path.split("/").some((name) => isLonger(name, nameBytes));
  if ([...files.keys()].some(isTooLong))
    throw new BranchmarkError(`A submitted path can have up to ${pathBytes} bytes, and each name in it ${nameBytes}.`);
  if (files.size > SUBMISSION_LIMITS.files)
    throw new BranchmarkError(`A submission can change up to ${SUBMISSION_LIMITS.files} files.`);
  checkSize("The submission", sum([...files.values()].map((bytes) => bytes.length)), SUBMISSION_LIMITS.bytes);
}

/** Matches a path with a step that is empty or a lone dot. */
const UNTIDY_PATH = /(^|\/)\.?(\/|$)/;

type Refusal = { outcome: "no-test" | "forbidden-edit"; problem: string };
export type PickedTests = { tests: Files } | Refusal;

/** Picks out the test files and the one to run, or says why nothing can be run. */
export function pickTests(
  { testPath }: WitnessTask,
  materials: Materials,
  submission: Submission,
): { tests: Files; testFile: string } | Refusal {
  const picked = testFilesAmong(materials.inModule, materials, submission);
  if ("outcome" in picked) return picked;
  const { tests } = picked;
  const testFile = materials.answer.mask ? testToRun(testPath, materials, tests) : tests.has(testPath) && testPath;
  if (testFile) return { tests, testFile };
  return { outcome: "no-test", problem: submission.refused ?? `There is no ${testPath}.` };
}

/**
 * With a mask, `testPath` is chosen without knowing the bug, so the test may need another place. It is then the one
 * file of that name, or else the one file of code that was written. The reference has written none: it only puts the
 * project's own files back.
 */
function testToRun(testPath: string, { project, ownTest }: Materials, tests: Files): string | undefined {
  const isPutBack = (path: string, bytes: Uint8Array): boolean =>
    project.testNeeds.has(path) && readClean(project, path).equals(bytes);
  const written = [...tests].flatMap(([path, bytes]) =>
    project.canHoldTests(path) && !isPutBack(path, bytes) ? [path] : [],
  );
  if (written.length === 0) return [ownTest, testPath].find((path) => tests.has(path));
  if (written.includes(testPath)) return testPath;
  const named = written.filter((path) => posix.basename(path) === posix.basename(testPath));
  return [named, written].find(({ length }) => length === 1)?.[0];
}

/** The files that the tests of `testPath`'s module, or else of any, can use. There may be none. */
export function testFilesAmong(testPath: string | undefined, materials: Given, { files }: Submission): PickedTests {
  const tests = new Map<string, Uint8Array>();
  for (const [path, bytes] of files) {
    if (!InnerPath.safeParse(path).success || UNTIDY_PATH.test(path))
      return { outcome: "forbidden-edit", problem: `"${path}" is not a path in the project.` };
    const known = isGiven(materials, path);
    if (known && Buffer.compare(bytes, materials.given(path)) === 0) continue;
    const role = materials.project.roleOf(path, testPath);
    if (role === "test") tests.set(path, bytes);
    else if (known || role === "production")
      return { outcome: "forbidden-edit", problem: `${path} was changed, and is not a test file.` };
  }
  checkLimits(tests);
  const clash = [...tests.keys()].find((path) => isObstructed(materials, tests, path));
  if (clash) return { outcome: "forbidden-edit", problem: `${clash} is both a file and a folder.` };
  return { tests };
}

/**
 * Whether a file cannot be written at `path`, because a folder is there or a file is in the place of one of its
 * folders.
 */
function isObstructed({ project }: Given, tests: Files, path: string): boolean {
  const steps = path.split("/");
  return steps.some((_, index) => {
    const start = steps.slice(0, index + 1).join("/");
    const stats = lstatOf(join(project.root, start));
    if (start === path) return stats?.isDirectory() === true;
    return tests.has(start) || stats?.isDirectory() === false;
  });
}
