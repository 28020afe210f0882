/** Where `runtime/javascript/` is in the sandbox. */
export const RUNTIME = "/runtime/javascript";

export interface RunnerSettings {
  /** The manifest's `runnerOptions`, and those of the package that is tested. */
  options: string[];
  /** The options for Node.js that the variable `NODE_OPTIONS` holds. */
  nodeOptions: string[];
  /** `javascript` or `typescript`. */
  language: string;
}

export interface Driver {
  /** The arguments of Node.js. */
  arguments: string[];
  /** Whether one process runs one test file after another. If not, each file gets a new process. */
  staysRunning: boolean;
}

/** All that is particular to one test runner. Its driver, which runs in the sandbox, lies in `runtime/javascript/`. */
export interface NodeRunner {
  /** The value of `runner` in `target.yaml`. */
  name: string;
  /** Its package or built-in module. Briefs name the runner by it. */
  module: string;
  /** What a test imports, where that is not `module`. */
  testModule?: string;
  /** The packages to install, with their ranges. The project's own ranges override these. */
  packages: Record<string, string>;
  /** Whether tests can use it with no import. `init` then looks for `module` in `devDependencies` too. */
  hasGlobals: boolean;
  /** Whether its tests are as a rule CommonJS, or compiled to that, with the runner's functions as globals. */
  usesRequire?: boolean;
  /** Whether it, or the project's settings for it, compile TypeScript. If not, tsx is installed for it. */
  compilesTypeScript: boolean;
  /** Matches the base names of its configuration files. */
  configFiles?: RegExp;
  /** Whether a file among the tests is one to run, although it is not named like a test. */
  holdsTests?(path: string, text: string): boolean;
  /**
   * Reads one command of a test script, whose first word is a program's bare name. Returns the options that bear on
   * what a test does, or undefined if the command does not start this runner.
   */
  optionsIn?(words: string[]): string[] | undefined;
  /** The command that a person would type, up to the test file. */
  command(settings: RunnerSettings): string[];
  driver(settings: RunnerSettings): Driver;
}
