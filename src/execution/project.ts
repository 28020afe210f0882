// What a language provides so that a project's tests can be run on edited code.
import type { Files } from "../core/task.js";
import { BranchmarkError } from "../support/errors.js";
import type { Call, Watch } from "./watching.js";

export interface SourceFunction {
  name: string;
  path: string;
  line: number;
  lastLine: number;
}

export interface TestFailure {
  type: string;
  message: string;
  stack: string;
  /**
   * `time` is a test's own time limit, and `loading` is code that could not be loaded or initialised. `compile` is what
   * a compiler would have refused, in a language that has none: bad syntax, or an import of something that is not there.
   */
  cause: "null" | "bounds" | "loading" | "compile" | "memory" | "time" | "other";
}

/** A test that ran, from the runner's own record. A skipped one has none. */
export interface TestResult {
  /** The selected file that led to it. */
  file: string;
  name: string;
  /** Like `TestRun.entered`, but for this test alone. */
  entered: number[];
  failure?: TestFailure;
  /** For a failure, the other test files that hold its code. */
  declaredIn: string[];
}

export type TestRun = { millis: number; output: string } & (
  | {
      ended: "finished";
      cpuMillis: number;
      tests: TestResult[];
      skipped: number;
      /**
       * In a traced run, these are indices into `Project.functions`, in the order of first entry. In a blind run, the
       * list is not empty if code ran in which the twins differ.
       */
      entered: number[];
      /** Only a watched run has these. */
      calls?: Call[];
    }
  | { ended: "timeout" }
  | { ended: "crashed"; reason: string }
);
export type FinishedRun = TestRun & { ended: "finished" };

export interface TestLimits {
  cpuSeconds: number;
  wallSeconds: number;
}

export interface Selection {
  files: string[];
  /** One test of a single file, by `TestResult.name`. */
  only?: string;
  limits: TestLimits;
}

/** The project with some production files changed, compiled. Only the project that built it can use it. */
export interface Variant {
  edits: Files;
  /** Whether a public or protected signature differs from the clean code's. */
  changesApi: boolean;
}

export interface CompileError {
  diagnostics: string;
}

export type Twin = "buggy" | "fixed";

export interface StageSetup {
  buggy: Variant;
  /** It is left out where the output goes to an agent, so that the sandbox holds no trace of the fix. */
  fixed?: Variant;
  /** Whether the test must not be able to tell which files were edited. That costs a copy of the project. */
  concealsEdits?: boolean;
  /** Test files that are not there at all. */
  hidden: ReadonlySet<string>;
  /** New and changed test files. */
  submitted: Files;
  testFile: string;
  limits: TestLimits;
  /** Ends a run early, which then counts as crashed. */
  signal?: AbortSignal;
}

/** A submitted test, ready to run. Each call starts a new process, and calls may be concurrent. */
export interface Stage {
  limits: TestLimits;
  /** Runs the twin as the project's own build would. */
  run(twin: Twin): Promise<TestRun>;
  /**
   * Runs each in turn among the buggy twin's files, in a form in which the twins differ in behaviour alone.
   * It stops at a run that does not finish.
   */
  runBlind(twins: Twin[]): Promise<TestRun[]>;
  startWatched(): Promise<WatchedRunner>;
}

/** Its runs share one sandbox. It cannot be used again after a run that did not finish. */
export interface WatchedRunner {
  run(twin: Twin, watch: Watch, selection: Omit<Selection, "files">): Promise<TestRun>;
  close(): Promise<void>;
}

/** The twins have no blind form, so they make no task. */
export class UnmergeableTwins extends BranchmarkError {}

export type Staging =
  | { staged: true; stage: Stage }
  | { staged: false; problem: "compile-error"; twin: Twin; diagnostics: string }
  | { staged: false; problem: "forbidden"; reason: string };

/** A project that has tests, built and ready to edit and run with no network. Paths are from its root. */
export interface Project {
  /** It changes whenever anything that the project's results depend on changes. */
  id: string;
  /** The clean source. */
  root: string;
  functions: SourceFunction[];
  /** The folders of installed packages whose source a test can read. */
  packageFolders?: string[];
  /** The production files that a bug may go into. */
  productionFiles: string[];
  /** The files that are left out of `productionFiles` because they cannot be parsed. A compiled project has none. */
  unreadableFiles?: string[];
  /** The files that the project's own build runs as tests. */
  testFiles: string[];
  /** Whether the files of one run share no state, so that each has the result that it would have alone. */
  isolatesFiles?: boolean;
  /** Files with tests that the project's own build does not run. */
  unrunTestFiles: string[];
  /** The file need not exist yet. With a `testFile`, `test` is limited to what the tests of its module can use. */
  roleOf(path: string, testFile?: string): "production" | "test" | "other";
  /** Whether a file of test code at this path could be run as a stage's `testFile`. It need not exist yet. */
  canHoldTests(path: string): boolean;
  /** For each file of test code, the others that it cannot do without. */
  testNeeds: ReadonlyMap<string, string[]>;
  /** The version of the language that a file is compiled for. */
  levelOf(path: string): number;
  /** Facts for a brief. */
  describe(testFile: string): { framework: string; testName: string; command?: string };

  build(edits: Files): Promise<Variant | CompileError>;
  /** Runs the project's own tests in a resident process. A submitted test needs a stage. */
  run(code: Variant | "traced", selection: Selection): Promise<TestRun>;
  stage<T>(setup: StageSetup, work: (staging: Staging) => Promise<T>): Promise<T>;
  /** Ends the resident processes. Later work starts them again. */
  close(): Promise<void>;
}

export const failuresOf = (run: FinishedRun): (TestResult & { failure: TestFailure })[] =>
  run.tests.filter((test): test is TestResult & { failure: TestFailure } => test.failure !== undefined);

/** Runs the parts one after another, as one run. If a part does not finish, its run is the result. */
export async function inTurn<T>(parts: Iterable<T>, runPart: (part: T) => Promise<TestRun>): Promise<TestRun> {
  const whole: FinishedRun = {
    ended: "finished",
    tests: [],
    skipped: 0,
    entered: [],
    millis: 0,
    cpuMillis: 0,
    output: "",
  };
  for (const part of parts) {
    const run = await runPart(part);
    if (run.ended !== "finished") return run;
    whole.tests = whole.tests.concat(run.tests);
    whole.entered = [...new Set([...whole.entered, ...run.entered])];
    whole.calls = [...(whole.calls ?? []), ...(run.calls ?? [])];
    whole.skipped += run.skipped;
    whole.millis += run.millis;
    whole.cpuMillis += run.cpuMillis;
    whole.output += run.output;
  }
  return whole;
}
