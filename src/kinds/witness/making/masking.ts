// Keeps the name of the test to write, and the set of tests that are shown, from pointing at the bug.
import { witnessOf } from "../../../languages/registry.js";
import { closure, sum } from "../../../support/collections.js";
import { byteView } from "../../../support/text.js";
import { hiddenTests } from "../hidden.js";
import { readClean } from "../materials.js";
import type { Mask } from "../task.js";
import type { Setup } from "./setup.js";
import { foldersNear, newTestBeside } from "./test-path.js";
import type { TracedFile } from "./traced-file.js";

export interface Masked {
  testPath: string;
  mask: Mask;
  /** The files that are hidden whatever the mask shows. */
  exposing: string[];
}

interface Bug {
  /** The file that the task names as the bug's, and then the other files that the bug changes. */
  files: string[];
  ownTest: string;
  exposing: string[];
}

const hasNoTests = ({ passed, failing, skipped }: TracedFile): boolean => passed + failing.length + skipped === 0;

export function maskOf(setup: Setup, bug: Bug): Masked {
  const { project, trace } = setup;
  const told = toldFiles(setup, bug.files);
  const withTests = trace.files.filter(({ passed, entered }) => passed > 0 && entered.length > 0);
  const folders = foldersNear(
    told[0],
    withTests.map(({ path }) => path),
  );
  const testPath = newTestBeside(project, folders[0] ?? []);
  const exposing = [...new Set([...bug.exposing, ...sharedTests(setup)])].sort();
  const hidden = hiddenTests(project, [...exposing, testPath]);
  // A helper can be named like a test.
  const helpers = trace.files.filter(hasNoTests).map(({ path }) => path);
  const example = told.length === 0 ? [] : exampleAmong(setup, folders, told, hidden);
  const shown = [...new Set([...helpers, ...example])].filter((path) => !hidden.has(path)).sort();
  return { testPath, mask: { ownTest: bug.ownTest, shown }, exposing };
}

/** The production files that the brief names. */
function toldFiles({ options: { location } }: Setup, files: string[]): string[] {
  if (location === "symptom") return [];
  return location === "file" ? files.toSorted() : files.slice(0, 1);
}

/**
 * The files that run no test themselves, and declare tests for others to run, as an abstract class does. All are
 * hidden, since those that expose the bug would leave a gap among them.
 */
function sharedTests({ project, target, trace }: Setup): string[] {
  const { declaresTests } = witnessOf(target);
  const running = trace.files.filter((file) => !hasNoTests(file)).map(({ path }) => path);
  const used = closure(running, (path) => project.testNeeds.get(path) ?? []);
  const hiddenAnyway = hiddenTests(project, running);
  // Hiding a file hides its users, and those could include a set-up file that the runner loads for every test.
  const servesOnlyTests = (path: string): boolean =>
    [...hiddenTests(project, [path])].every((user) => used.has(user) || hiddenAnyway.has(user));
  return [...used]
    .filter((path) => !running.includes(path) && declaresTests?.(path, byteView(readClean(project, path))))
    .filter(servesOnlyTests);
}

/**
 * One test file to show how the project writes its tests, with those that it needs. It enters no function of the files
 * that the brief names, so it would have been shown for any other bug in them too.
 */
function exampleAmong({ project, trace }: Setup, folders: string[][], told: string[], hidden: Set<string>): string[] {
  const inTold = project.functions.flatMap(({ path }, index) => (told.includes(path) ? [index] : []));
  const reaching = new Set(trace.reaching(inTold).map(({ path }) => path));
  const isSafe = (path: string): boolean => !hidden.has(path) && !reaching.has(path);
  const withNeeds = (path: string): string[] => [...closure([path], (file) => project.testNeeds.get(file) ?? [])];
  const sizeOf = (files: string[]): number => sum(files.map((path) => readClean(project, path).length));
  for (const folder of folders) {
    const safe = folder.map(withNeeds).filter((files) => files.every(isSafe));
    const [smallest] = safe.map((files) => ({ files, size: sizeOf(files) })).sort((a, b) => a.size - b.size);
    if (smallest) return smallest.files.filter((path) => project.testFiles.includes(path));
  }
  return [];
}
