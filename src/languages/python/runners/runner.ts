import type { RawFailure } from "../../interpreted/testing/interpreter.js";

/** All that is particular to one test runner. Its driver, which runs in the sandbox, lies in `runtime/python/`. */
export interface PythonRunner {
  /** The value of `runner` in `target.yaml`. Briefs name the runner by it. */
  name: string;
  /** The packages to install, unless the project asks for them itself. */
  packages: string[];
  /** Whether the runner takes this file of test code for a file of tests. */
  holdsTests(path: string, text: string): boolean;
  /** Whether a test failed by a time limit that the runner or one of its plug-ins set. */
  isTimeout(failure: RawFailure): boolean;
  /** The command that a person would type. `options` are the manifest's `runnerOptions`. */
  command(options: string[], testFile: string): string[];
  /** Starts the resident driver, which answers the requests of `interpreted/testing/runner.ts`. */
  driver(options: string[]): string[];
}
