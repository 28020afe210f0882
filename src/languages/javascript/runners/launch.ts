// Says how a project's test files are run: from which folder, and with which options and variables.
import { posix } from "node:path";
import { shellQuote } from "../../../support/text.js";
import type { InterpretedDefinition, TestFolder } from "../../interpreted/definition.js";
import { isWithin } from "../../interpreted/tree.js";
import type { NodeRunner, RunnerSettings } from "./runner.js";

/** Each has the whole project's options and variables, and then its own. The first takes the files that are in no other. */
function foldersOf({ project }: InterpretedDefinition): TestFolder[] {
  const listed = project.testFolders ?? [];
  const root = listed.find(({ path }) => path === ".") ?? { path: ".", options: [], env: {} };
  return [root, ...listed.filter((folder) => folder !== root)].map(({ path, options, env }) => ({
    path,
    options: [...project.runnerOptions, ...options],
    env: { ...project.env, ...env },
  }));
}

function settingsOf({ language }: InterpretedDefinition, { options, env }: TestFolder): RunnerSettings {
  const nodeOptions = (env.NODE_OPTIONS?.match(/("[^"]*"|\S)+/g) ?? []).map((word) => word.replaceAll('"', ""));
  return { options, nodeOptions, language };
}

/** The command that starts the supervisor of the runner's drivers, in the sandbox. */
export function supervisorCommand(runner: NodeRunner, target: InterpretedDefinition): string[] {
  const drivers = foldersOf(target).map((folder) => ({
    path: folder.path,
    // The supervisor replaces `NODE_OPTIONS`. A driver has those among its arguments.
    env: folder.env,
    ...runner.driver(settingsOf(target, folder)),
  }));
  return ["python3", "/runtime/python/node_runner.py", JSON.stringify(drivers)];
}

/** What a person would type in the project's root to run one test file. */
export function commandLine(runner: NodeRunner, target: InterpretedDefinition, testFile: string): string {
  const holding = foldersOf(target).filter(({ path }) => isWithin(path, testFile));
  const folder = holding.reduce((near, other) => (near.path === "." || isWithin(near.path, other.path) ? other : near));
  const variables = Object.entries(folder.env).map(([name, value]) => `${name}=${shellQuote(value)}`);
  const words = [...runner.command(settingsOf(target, folder)), posix.relative(folder.path, testFile)];
  const line = [...variables, ...words.map(shellQuote)].join(" ");
  return folder.path === "." ? line : `cd ${shellQuote(folder.path)} && ${line}`;
}
