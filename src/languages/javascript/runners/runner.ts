/** Where `runtime/javascript/` is in the sandbox. */
export const RUNTIME = "/runtime/javascript";

export interface RunnerSettings {
  /** The manifest's `runnerOptions`. */
  options: string[];
  /** `javascript` or `typescript`. */
  language: string;
}

/** All that is particular to one test runner. Its driver, which runs in the sandbox, lies in `runtime/javascript/`. */
export interface NodeRunner {
  /** The value of `runner` in `target.yaml`. */
  name: string;
  /** The module that a test imports. Briefs name the runner by it. */
  module: string;
  /** The packages to install, with their ranges. The project's own ranges override these. */
  packages: Record<string, string>;
  /** Whether tests can use it with no import. `init` then looks for `module` in `devDependencies` too. */
  hasGlobals: boolean;
  /** Whether it compiles TypeScript itself. If not, tsx is installed for it. */
  compilesTypeScript: boolean;
  /** Whether any file that imports `module` is a file of tests, whatever its name. */
  runsAnyFile: boolean;
  /** Whether its driver can take several test files in one request. */
  batches: boolean;
  /** The command that a person would type, up to the test file. */
  command(settings: RunnerSettings): string[];
  /** Starts the resident driver, which answers the requests of `interpreted/testing/runner.ts`. */
  driver(settings: RunnerSettings): string[];
}
