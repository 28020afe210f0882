import type { RawFailure } from "../../interpreted/testing/interpreter.js";
import type { Settings } from "../environment/settings.js";

export interface RunnerOptions {
  /** The manifest's `runnerOptions`. */
  own: string[];
  settings: Settings;
}

/** All that is particular to one test runner. Its driver, which runs in the sandbox, lies in `runtime/python/`. */
export interface PythonRunner {
  /** The value of `runner` in `target.yaml`. Briefs name the runner by it. */
  name: string;
  /** The packages to install, unless `dependencies` names them. */
  packages: string[];
  /** Whether the runner takes this file of test code for a file of tests. */
  holdsTests(path: string, text: string, settings: Settings): boolean;
  /** Whether a test failed by a time limit that the runner or one of its plug-ins set. */
  isTimeout(failure: RawFailure): boolean;
  /** The command that a person would type. */
  command(options: RunnerOptions, testFile: string): string[];
  /** Writes `/import-cache/cache`, which the driver reads in order to start sooner. It runs without the project. */
  preparation: string[];
  /** Starts the resident driver, which answers the requests of `interpreted/testing/runner.ts`. */
  driver(options: RunnerOptions): string[];
}
