// The Python package without its extras: a service of its own, the async client, and its errors.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { runOnHost } from "../../src/support/host-command.js";
import { packageFile } from "../../src/support/package-files.js";
import { folder } from "../support/folders.js";
import { descendantsOf, pidsWith, processesWith } from "../support/processes.js";
import { library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { gradeText } from "./every-kind.js";

const branchmark = library();
const made = {};
beforeAll(async () => {
  Object.assign(made, await recordsSuite(branchmark));
});

/** With -S, no library of the machine's Python can stand in for a missing extra. */
const argsOf = (scenario) => ["-BS", packageFile("test/serving/package.py"), scenario, made.suite];

const variables = (...packages) => ({
  ...process.env,
  PYTHONPATH: [packageFile("python"), ...packages].join(":"),
  BRANCHMARK_COMMAND: `'${process.execPath}' '${packageFile("dist/cli/main.js")}'`,
});

async function play(scenario, ...packages) {
  const env = variables(...packages);
  const { code, stdout, stderr } = await runOnHost(["/usr/bin/python3", ...argsOf(scenario)], { env });
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

test("a script starts a service, uses it from asyncio, cancels a tool call, and stops it", async () => {
  const grades = [];
  for (const text of ["RFLtak", "RFLtab", "RFLtak"]) {
    const { passed, normalized, outcome } = await gradeText(branchmark, made.suite, made.tasks[0], text);
    grades.push({ passed, normalized, outcome });
  }
  expect(await play("use")).toMatchObject({
    grades,
    stop: "finished",
    refused: "unknown-task",
    open: 0,
    worker: 0,
    afterwards: expect.stringMatching(/^Unreachable/),
  });
  expect(processesWith(made.suite)).toEqual([]);
});

test("after kill -9 of the script, nothing of its service is left, though a forked worker lives on", async () => {
  const script = spawn("/usr/bin/python3", argsOf("die"), { env: variables(), stdio: ["pipe", "pipe", "inherit"] });
  const [line] = await once(script.stdout, "data");
  const [worker, started] = [Number(line), descendantsOf(script.pid)];
  onTestFinished(() => process.kill(worker, "SIGKILL"));
  const service = started.find(({ line }) => line.includes(" serve "));
  const sandboxes = descendantsOf(service.pid);
  const scratch = /\S*\/branchmark test cache \d+\/scratch\/[^/]+/.exec(sandboxes.map(({ line }) => line).join(" "))[0];
  expect(existsSync(scratch)).toBe(true);

  script.kill("SIGKILL");
  const living = () => [service, ...sandboxes].filter(({ pid, line }) => pidsWith(line).includes(pid));
  await vi.waitFor(() => expect(living()).toEqual([]), { timeout: 60_000, interval: 200 });
  expect(existsSync(scratch)).toBe(false);
  expect(pidsWith(made.suite)).toContain(worker);
});

test("a wrong suite, a missing command, and a missing or old extra each name their cause", async () => {
  const oldTrl = folder({ "trl-0.29.1.dist-info/METADATA": "Name: trl\nVersion: 0.29.1\n" });
  const install = (extra) => `In a clone of Branchmark, run: pip install "./python[${extra}]"`;
  const oldest = /"trl>=([\d.]+)/.exec(readFileSync(packageFile("python", "pyproject.toml"), "utf8"))[1];
  expect(await play("fail", oldTrl)).toEqual({
    suite: expect.stringMatching(/^InfrastructureError: not-started: .* exited with \d.*\nbranchmark: .*suite-none/),
    command: expect.stringMatching(/Cannot run no-branchmark: No such file.*BRANCHMARK_COMMAND/),
    extras: [
      `ImportError: This adapter needs trl ${oldest} or later, and found 0.29.1. ${install("trl")}`,
      `ImportError: This adapter needs verifiers, which is not installed. ${install("verifiers")}`,
      `ImportError: This adapter needs inspect-ai, which is not installed. ${install("inspect")}`,
    ],
  });
});
