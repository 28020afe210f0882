import type { Context } from "../../../core/context.js";
import type { CompileError, SourceFunction, TestFailure, Twin } from "../../../execution/project.js";
import type { InterpretedTarget } from "../definition.js";
import type { Launch } from "./resident.js";

/** A file in the form in which a runner loads it from memory. */
export type RunnableCode = string;

/** What a runner says of a failure. `loading` is true where the test file itself could not be loaded. */
export type RawFailure = Omit<TestFailure, "cause"> & { loading: boolean };

/** All that is particular to one interpreted language. */
export interface Interpreter {
  /** Changes with the interpreter's version. */
  id: string;
  /** The oldest version of the language that new code must suit. */
  level: number;
  isCode(path: string): boolean;
  /** Whether a file's name marks it as test code, wherever it lies. */
  hasTestName(path: string): boolean;
  /** Whether the runner takes this file of test code for a file of tests. */
  holdsTests(path: string, text: string): boolean;
  /** Those of `files` that this one imports or reads. */
  needs(path: string, text: string, files: ReadonlySet<string>): string[];
  describe(testFile: string): { framework: string; testName: string; command: string };
  causeOf(failure: RawFailure): TestFailure["cause"];

  /** Makes a file loadable, or says why it does not compile. `api` has an entry for each public signature. */
  build(path: string, source: Uint8Array): Promise<{ code: RunnableCode; api: string[] } | CompileError>;
  /** Puts a probe in each function. The probes are numbered from `start`. */
  trace(
    path: string,
    source: Uint8Array,
    start: number,
  ): Promise<{ code: RunnableCode; functions: Omit<SourceFunction, "path">[] } | CompileError>;
  /** Merges the twins into one file, twice: once with each as the first side of every switch. Throws `UnmergeableTwins`. */
  blind(path: string, twins: Record<Twin, Uint8Array>): Promise<Record<Twin, RunnableCode>>;
  /**
   * Rewrites a file so that its functions pass their results to the watcher, and merges the twins where they differ.
   * Returns undefined if the file cannot be rewritten.
   */
  watch(path: string, twins: Record<Twin, Uint8Array>, leading: Twin): Promise<RunnableCode | undefined>;

  /** The folders of the installed packages, on the host. */
  packageFolders?: string[];
  /** The runner's process. The project is mounted at `/project`, where it starts. */
  runner: Launch;
  /** Whether one request can name several test files. */
  batches: boolean;
  /** Whether each test file of a request gets modules and globals of its own. */
  isolatesFiles: boolean;
  close(): Promise<void>;
}

export type InterpreterOf = (context: Context, target: InterpretedTarget, root: string) => Promise<Interpreter>;
