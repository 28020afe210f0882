// Shared by the runners that get a new process for each test file.
import { type Driver, RUNTIME, type RunnerSettings } from "./runner.js";

/** The options with which Node.js runs a module before its program. */
const PRELOAD = /^(-r|--require|--import|--loader|--experimental-loader)(?:=(.*))?$/s;

export function nodeCommand({ options, language }: RunnerSettings): string[] {
  const needsLoader = language === "typescript" && !options.includes("--import=tsx");
  return ["node", ...options, ...(needsLoader ? ["--import", "tsx"] : [])];
}

/** Preloaded modules are the project's code, so they must wait until the process is set up for the run. */
function splitPreloads(options: string[]): { preloads: string[][]; others: string[] } {
  const preloads: string[][] = [];
  const others: string[] = [];
  const left = [...options];
  for (let option = left.shift(); option !== undefined; option = left.shift()) {
    const [, flag, value] = PRELOAD.exec(option) ?? [];
    if (flag) preloads.push([flag, value ?? left.shift() ?? ""]);
    else others.push(option);
  }
  return { preloads, others };
}

/**
 * Runs each test file in a new process, where `runtime/javascript/NAME.cjs` records its tests. The settings' options
 * go to Node.js, and `runnerOptions` to that driver.
 */
export function processPerFile(name: string, settings: RunnerSettings, runnerOptions: string[] = []): Driver {
  const { preloads, others } = splitPreloads([...settings.nodeOptions, ...settings.options]);
  if (settings.language === "typescript") preloads.push(["--import", "tsx"]);
  const plan = JSON.stringify({ runner: name, preloads, options: runnerOptions });
  return { arguments: [...others, `${RUNTIME}/run-file.cjs`, plan], staysRunning: false };
}
