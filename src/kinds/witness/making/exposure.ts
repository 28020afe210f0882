import type { Files } from "../../../core/task.js";
import {
  type FinishedRun,
  failuresOf,
  type Project,
  type Selection,
  type SourceFunction,
  type TestFailure,
  type TestResult,
  type Variant,
} from "../../../execution/project.js";
import type { Dual, Twins } from "../../../rewriting/contract.js";
import { lineMap } from "../../../support/patch.js";
import { bytesOf } from "../../../support/text.js";
import { readClean } from "../materials.js";
import type { Bug } from "./candidates.js";
import { WitnessDrop } from "./drop.js";
import type { Setup } from "./setup.js";
import { replacing } from "./source.js";
import { costOf, type TracedFile } from "./traced-file.js";

/** A test file with fewer tests than this says nothing about how much of it a bug breaks. */
const MIN_TESTS_TO_JUDGE = 4;
/** Operators may touch functions that more tests reach than the bug's own, so those tests get this many budgets. */
const BUDGETS_WITH_OPERATORS = 2;

/** Changed code gets a fixed time, and a few times what the clean code needed. Beyond that it is taken to hang. */
const BASE_CPU_SECONDS = 3;
const ALLOWED_SLOWDOWN = 3;
const WALL_SECONDS_PER_CPU_SECOND = 4;

export type Failed = TestResult & { failure: TestFailure };

/** How the existing tests fail with a bug. */
export interface BugRun {
  buggy: Variant;
  /** The test files that enter a changed function. */
  reach: TracedFile[];
  /** All tests that fail, and that passed on the clean code. */
  failures: Failed[];
  /** The failures that fit the bug's type. */
  fitting: Failed[];
}

/** An injected bug that existing tests expose. */
export interface Exposure extends BugRun {
  /** It never has the decoys, which the twins may. */
  dual: Dual;
  twins: Twins;
}

/** Selects these files, or one test in them, with limits that suit their cost on the clean code. */
export function selectionOf(files: TracedFile[], only?: string): Selection {
  const cpuSeconds = BASE_CPU_SECONDS + (ALLOWED_SLOWDOWN * costOf(files)) / 1000;
  return {
    files: files.map(({ path }) => path),
    only,
    limits: { cpuSeconds, wallSeconds: WALL_SECONDS_PER_CPU_SECOND * cpuSeconds },
  };
}

/** Throws `WitnessDrop`. */
export async function compile({ project }: Setup, edits: Files): Promise<Variant> {
  const variant = await project.build(edits);
  if ("diagnostics" in variant) throw new WitnessDrop("compile-error", variant.diagnostics);
  return variant;
}

/** Throws `WitnessDrop` if the tests hang or end their process. */
export async function runToEnd(
  { project }: Setup,
  code: Variant | "traced",
  selection: Selection,
): Promise<FinishedRun> {
  const run = await project.run(code, selection);
  if (run.ended !== "finished") throw new WitnessDrop(run.ended === "timeout" ? "hangs" : "crashes");
  return run;
}

export const listFailures = (failures: Failed[]): string =>
  failures.map(({ file, name, failure }) => `${file} ${name}: ${failure.type}: ${failure.message}`).join("\n");

/** The run's failures, apart from those that the files have on the clean code. */
export function newFailures(run: FinishedRun, files: TracedFile[]): Failed[] {
  const known = new Set(files.flatMap(({ path, failing }) => failing.map(({ name }) => `${path} ${name}`)));
  return failuresOf(run).filter(({ file, name }) => !known.has(`${file} ${name}`));
}

/** Whether all of a function's lines are still there, and still follow each other. */
function isIntact({ line, lastLine }: SourceFunction, newLines: Map<number, number>): boolean {
  const shift = (newLines.get(line) ?? 0) - line;
  for (let at = line; at <= lastLine; at++) {
    if (newLines.get(at) !== at + shift) return false;
  }
  return true;
}

/** The indices of the functions that any of these versions of a file changes. */
export function changedFunctions(project: Project, path: string, versions: Uint8Array[]): number[] {
  const clean = readClean(project, path);
  const lineMaps = versions.map((version) => lineMap(clean, version));
  const isChanged = (entry: SourceFunction): boolean =>
    entry.path === path && !lineMaps.every((newLines) => isIntact(entry, newLines));
  return project.functions.flatMap((entry, index) => (isChanged(entry) ? [index] : []));
}

/** Builds the buggy twin, and runs every test that reaches what changed. Throws `WitnessDrop`. */
export async function expose(setup: Setup, bug: Bug, dual: Dual, twins = setup.twinsOf(dual)): Promise<Exposure> {
  const { bugType, source } = bug;
  const changed = changedFunctions(setup.project, source.path, [twins.buggy, twins.fixed].map(bytesOf));
  const run = await runOnBug(setup, replacing(source, twins.buggy), [bug.function, ...changed], {
    changesApi: bugType.changesApi,
    fits: ({ failure }) => bugType.fits?.(failure) ?? true,
  });
  return { dual, twins, ...run };
}

/** Builds the edits, and runs the tests that enter these functions. Throws `WitnessDrop` unless they show the bug. */
export async function runOnBug(
  setup: Setup,
  edits: Files,
  functions: number[],
  { changesApi, fits }: { changesApi?: boolean; fits(failed: Failed): boolean },
): Promise<BugRun> {
  const reach = setup.trace.reaching(functions);
  if (costOf(reach) > BUDGETS_WITH_OPERATORS * setup.trace.budgetMillis) throw new WitnessDrop("too-slow");
  const buggy = await compile(setup, edits);
  if (buggy.changesApi && !changesApi) throw new WitnessDrop("changes-api");
  if (reach.length === 0) throw new WitnessDrop("not-exposed");

  const failures = newFailures(await runToEnd(setup, buggy, selectionOf(reach)), reach);
  if (failures.length === 0) throw new WitnessDrop("not-exposed");
  if (failures.some(({ failure }) => failure.cause === "compile"))
    throw new WitnessDrop("compile-error", listFailures(failures));
  if (!setup.options.easy && isTooEasy(failures, reach)) throw new WitnessDrop("too-easy", listFailures(failures));
  const fitting = failures.filter((failed) => failed.failure.cause !== "time" && fits(failed));
  if (fitting.length === 0) throw new WitnessDrop("wrong-failure", listFailures(failures));
  return { buggy, reach, failures, fitting };
}

function isTooEasy(failures: Failed[], reach: TracedFile[]): boolean {
  const breaksLoading = failures.some(({ failure }) => failure.cause === "loading");
  return breaksLoading || reach.some((file) => breaksMostOf(file, failures));
}

function breaksMostOf({ path, tests }: TracedFile, failures: Failed[]): boolean {
  const testCount = Object.keys(tests).length;
  if (testCount < MIN_TESTS_TO_JUDGE) return false;
  const inFile = failures.filter(({ file }) => file === path);
  // A failure that belongs to no test is in the file's set-up, which takes all its tests with it.
  const breaksSetUp = inFile.some(({ name }) => !Object.hasOwn(tests, name));
  return breaksSetUp || inFile.length > testCount / 2;
}

/** Builds the fixed twin, which must pass every test that reaches what changed. Throws `WitnessDrop`. */
export async function checkFixed(setup: Setup, { source }: Bug, { twins, reach }: Exposure): Promise<Variant> {
  const edits = twins.fixed === source.view ? new Map() : replacing(source, twins.fixed);
  const fixed = await compile(setup, edits);
  if (fixed.changesApi) throw new WitnessDrop("changes-api");
  const failures = newFailures(await runToEnd(setup, fixed, selectionOf(reach)), reach);
  if (failures.length > 0) throw new WitnessDrop("breaks-fixed-twin", listFailures(failures));
  return fixed;
}
