// What the tests of the three adapters share: the installed package, a suite, and a service whose sandbox can fail.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { scriptIn } from "../../src/kinds/reach/submission.js";
import { runOnHost } from "../../src/support/host-command.js";
import { packageFile } from "../../src/support/package-files.js";
import { callerOf } from "../serving/caller.js";
import { gradeText, makeEveryKind, winningPlays } from "../serving/every-kind.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { pythonEnvironment } from "../support/python-environment.js";

/** An input that enters the reach task's function, and misses its branch. */
export const NEAR_MISS = "RFLtab";

export const scriptFor = (input) => `\`\`\`python\ndef generate_buf():\n    return b"${input}"\n\`\`\``;

/** Call this at the top of a test file. Its fields are set before the first test. */
export function trainerSetting() {
  const context = testContext();
  // Once a script has made this file, the next sandbox fails to start.
  const fault = join(folder(), "fault");
  const branchmark = library({
    sandbox: {
      name: context.sandbox.name,
      async spawn(command) {
        if (!existsSync(fault)) return context.sandbox.spawn(command);
        rmSync(fault);
        throw new Error("The test broke this sandbox.");
      },
    },
  });
  const suite = join(folder(), "suite");
  // Inspect takes a folder for installed packages only by this name.
  const packages = join(folder(), "site-packages");
  const grades = new Map();
  const made = { suite, tasks: {}, plays: {}, service: undefined, environment: undefined };

  async function uv(...args) {
    const { python, env } = made.environment;
    const command = [join(dirname(python), "uv"), "pip", "install", "--no-cache", "-p", python, ...args];
    const { code, stderr } = await runOnHost(command, { env });
    expect(code, stderr).toBe(0);
    return stderr;
  }

  beforeAll(async () => {
    made.environment = await pythonEnvironment(context);
    await uv("--target", packages, packageFile("python"));
    made.tasks = await makeEveryKind(branchmark, suite);
    made.plays = winningPlays(made.tasks);
    made.service = await branchmark.serve(suite, { port: 0, episodes: 8 });
  });
  afterAll(() => made.service?.close());

  const python = (args, variables = {}) =>
    made.environment.run(args, {
      PYTHONPATH: packages,
      BRANCHMARK_URL: made.service.url,
      BRANCHMARK_TOKEN: made.service.token,
      BRANCHMARK_COMMAND: `'${process.execPath}' '${packageFile("dist/cli/main.js")}'`,
      FAULT_FILE: fault,
      ...variables,
    });

  return Object.assign(made, {
    uv,
    python,
    /** Runs a script of this folder, and returns the JSON of its last line. It must leave no episode open. */
    async script(name, input, variables = {}) {
      const printed = await python(["-B", packageFile("test/trainers", name), JSON.stringify(input)], variables);
      expect(await callerOf(made.service)("GET /status")).toMatchObject({ episodes: 0 });
      return JSON.parse(printed.trim().split("\n").at(-1));
    },
    /** What `grade` gives a file. */
    async grade(kind, text) {
      const key = `${kind} ${text}`;
      if (!grades.has(key)) grades.set(key, await gradeText(branchmark, suite, made.tasks[kind], text));
      const { passed, reward, normalized, outcome } = grades.get(key);
      return { passed, reward, normalized, outcome };
    },
    /** What `grade` gives the script in a reply to the reach task. */
    gradeReply(reply) {
      const script = scriptIn(reply);
      return branchmark.grade(
        suite,
        made.tasks.reach.id,
        folder(script === undefined ? {} : { "generate.py": script }),
      );
    },
    /** The brief and the tools, as the service gives them. */
    async describe(kind, mode = undefined) {
      const ask = callerOf(made.service);
      const episode = await ask("POST /episodes", { task: made.tasks[kind].id, mode });
      await ask(`DELETE /episodes/${episode.id}`);
      return episode;
    },
    /** The turns of a mock model that passes the task of this kind. */
    winningTurns: (kind) =>
      made.plays[kind].calls.map(([tool, input]) => ({
        tool,
        input: typeof input === "string" ? JSON.parse(input) : (input ?? {}),
      })),
  });
}
