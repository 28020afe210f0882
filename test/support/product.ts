import { spawn } from "node:child_process";
import { afterAll } from "vitest";
import { stringify } from "yaml";
import { createContext } from "../../src/context.js";
import { Branchmark } from "../../src/index.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "./folders.js";

export const BUILD = "$CC $CFLAGS *.c $LIB_FUZZING_ENGINE -o $OUT/harness";

/** A target folder. `sources` go under its `src/`, and `beside` next to its `target.yaml`. */
export function targetFolder(sources, manifest = {}, beside = {}) {
  const whole = { name: "demo", language: "c", source: { path: "src" }, build: BUILD, harness: "harness", ...manifest };
  const inSource = Object.entries(sources).map(([name, text]) => [`src/${name}`, text]);
  return folder({ "target.yaml": stringify(whole), ...Object.fromEntries(inSource), ...beside });
}

function closedAfterAll(resource) {
  afterAll(() => resource.close());
  return resource;
}

/** Call these at the top of a test file. */
export const library = (options = {}) => closedAfterAll(new Branchmark(options));
export const testContext = (options = {}) => closedAfterAll(createContext(options));

/** Starts the real command line. `done` resolves when it has ended. */
export function startCli(args, { env = {}, cwd = process.env.HOME } = {}) {
  const child = spawn(process.execPath, [packageFile("dist/cli/main.js"), ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const done = new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output })));
  return { child, output, done };
}

export const cli = (args, options = {}) => startCli(args, options).done;

/** Runs a command with `--json`, and fails unless it works. */
export async function cliJson(args, options = {}) {
  const { code, stdout, stderr } = await cli([...args, "--json"], options);
  if (code !== 0) throw new Error(`branchmark ${args.join(" ")} exited with ${code}:\n${stderr}`);
  return JSON.parse(stdout);
}
