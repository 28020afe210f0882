// Shared by the runners whose test files are plain Node.js programs.
import { RUNTIME, type RunnerSettings } from "./runner.js";

export function nodeCommand({ options, language }: RunnerSettings): string[] {
  const loader = language === "typescript" ? ["--import", "tsx"] : [];
  return ["node", ...options, ...loader];
}

/** Runs each test file in a new process, where `runtime/javascript/NAME.cjs` records its tests. */
export function processPerFile(name: string, settings: RunnerSettings, nodeOptions: string[] = []): string[] {
  const script = [`${RUNTIME}/run-file.cjs`, name, settings.language];
  return ["python3", "/runtime/python/node_runner.py", ...settings.options, ...nodeOptions, ...script];
}
