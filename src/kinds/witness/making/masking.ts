// Keeps the name of the test to write, and the set of tests that are shown, from pointing at the bug.
import { witnessOf } from "../../../languages/registry.js";
import { closure, sum } from "../../../support/collections.js";
import { digestOf } from "../../../support/hash.js";
import { byteView } from "../../../support/text.js";
import { hiddenFiles, hiddenTests } from "../hidden.js";
import { readClean } from "../materials.js";
import { readRun } from "../reading.js";
import type { Mask } from "../task.js";
import { WitnessDrop } from "./drop.js";
import { compile } from "./exposure.js";
import { limitsFor } from "./options.js";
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

/** Throws `WitnessDrop`. */
export async function maskOf(setup: Setup, bug: Bug): Promise<Masked> {
  const shared = sharedTests(setup);
  // The runner may load a file with shared tests for every test, and then those must stay.
  for (const alsoHidden of shared.length > 0 ? [shared, []] : [[]]) {
    const masked = maskHiding(setup, bug, [...new Set([...bug.exposing, ...alsoHidden])].sort());
    if (await newTestLoads(setup, masked)) return masked;
  }
  throw new WitnessDrop("unconfirmed", "No new test can be loaded without the hidden files.");
}

function maskHiding(setup: Setup, bug: Bug, exposing: string[]): Masked {
  const { project, trace } = setup;
  const told = toldFiles(setup, bug.files);
  const withTests = trace.files.filter(({ passed, entered }) => passed > 0 && entered.length > 0);
  const folders = foldersNear(
    told[0],
    withTests.map(({ path }) => path),
  );
  const testPath = newTestBeside(project, folders[0] ?? []);
  const hidden = hiddenTests(project, [...exposing, testPath]);
  // A helper can be named like a test.
  const helpers = trace.files.filter(hasNoTests).map(({ path }) => path);
  const example = told.length === 0 ? [] : exampleAmong(setup, folders, told, hidden);
  const shown = [...new Set([...helpers, ...example])].filter((path) => !hidden.has(path)).sort();
  return { testPath, mask: { ownTest: bug.ownTest, shown }, exposing };
}

/**
 * The reference puts back the hidden files that it needs, so it does not show that an agent's test can run. An empty
 * file at `testPath` does, unless it fails with nothing hidden too, as it does under some runners.
 */
async function newTestLoads(setup: Setup, masked: Masked): Promise<boolean> {
  const loads = (hidden: Set<string>): Promise<boolean> => emptyTestLoads(setup, masked.testPath, hidden);
  return (await loads(hiddenFiles(setup.project, masked))) || !(await loads(new Set()));
}

async function emptyTestLoads(setup: Setup, testFile: string, hidden: Set<string>): Promise<boolean> {
  const { context, project, options } = setup;
  const key = `empty witness test ${digestOf([project.id, testFile, [...hidden].sort()])}`;
  const { loads } = await context.shared(key, async () => {
    const buggy = await compile(setup, new Map());
    const submitted = new Map([[testFile, new Uint8Array()]]);
    const stage = { buggy, hidden, submitted, testFile, limits: limitsFor(options.testTime) };
    return project.stage(stage, async (staging) => ({
      loads: staging.staged && ["none", "passed"].includes(readRun(await staging.stage.run("buggy")).result),
    }));
  });
  return loads;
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
