// What stops a trial or a run, and what is left afterwards.

import { once } from "node:events";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { FatalError } from "../../src/index.js";
import { reach } from "../../src/kinds/reach/kind.js";
import { readRun } from "../../src/runs/store.js";
import { runTrial } from "../../src/runs/trial.js";
import { Suite } from "../../src/suites/suite.js";
import { packageFile } from "../../src/support/package-files.js";
import { fail, responding, serving } from "../agents/fixtures.js";
import { folder } from "../support/folders.js";
import { UNPRIVILEGED, withOwnMounts } from "../support/mounts.js";
import { cli, library, testContext } from "../support/product.js";
import { recordsSuite } from "../support/records.js";

const branchmark = library();
const context = testContext();
const made = await recordsSuite(branchmark);
const newRun = () => join(folder(), "run");
const USAGE = { inputTokens: 900, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 100, dollars: 1 };
const trialsOf = async ({ out }) => (await readRun(out)).trials;

/** A model that solves the task and never stops. Each call is 1,000 tokens and $1. */
async function tireless(more) {
  const toolCalls = [{ name: "shell", arguments: JSON.stringify({ command: "printf RFLtak > final_seed" }) }];
  const mock = await responding({ toolCalls, usage: { prompt_tokens: 900, completion_tokens: 100 } });
  const model = { models: ["openai-compatible/m"], baseUrl: mock.url, price: { input: 1000, output: 1000 } };
  return { mock, request: { suite: made.suite, agents: ["builtin"], ...model, out: newRun(), ...more } };
}

test.each([
  [{ tokens: 2500 }, "token-limit"],
  [{ dollars: 2.5 }, "cost-limit"],
])("a trial with %j stops there, and is graded", async (limit, stop) => {
  const { request } = await tireless(limit);
  await branchmark.run(request);
  expect(await trialsOf(request)).toMatchObject([
    { attempts: [{ stop }], grade: { passed: true }, usage: { dollars: 3 } },
  ]);
});

test("a trial's tokens are for all its attempts, and hold for an agent that ignores them", async () => {
  const loaded = await (await Suite.open(made.suite)).load(context, made.task);
  let attempts = 0;
  const run = async ({ record, clock }) => {
    for (let calls = attempts++ === 0 ? 2 : 99; calls > 0 && !clock.signal.aborted; calls--)
      record({ type: "usage", usage: USAGE });
    return "finished";
  };
  const contestant = { agent: "heedless", model: null, kind: "reach", mode: "open-loop" };
  const plan = { id: "a/b", kind: { ...reach, attempts: 3 }, agent: { name: "heedless", run }, contestant, sample: 1 };
  expect(await runTrial(loaded, { ...plan, budget: { ...reach.budget, tokens: 3000 } }, newRun())).toMatchObject({
    attempts: [{ stop: "finished" }, { stop: "token-limit" }],
    usage: { dollars: 4 },
  });
});

test("a run's dollars count over commands, and the trial that they cut short gets no grade", async () => {
  const { mock, request } = await tireless({ samples: 3, turns: 2, jobs: 1, runDollars: 3 });
  expect(await branchmark.run(request)).toMatchObject({ errors: 0, stopped: expect.stringContaining("$3.00") });
  expect(await branchmark.run(request)).toMatchObject({ reused: 1, stopped: expect.any(String) });
  expect([mock.requests().length, (await trialsOf(request)).length]).toEqual([3, 1]);
  expect(await branchmark.run({ ...request, runDollars: 100 })).not.toHaveProperty("stopped");
  expect((await trialsOf(request)).map(({ usage }) => usage.dollars)).toEqual([2, 3, 2]);
});

test.each([
  [401, "invalid x-api-key fake-anthropic-key", "invalid x-api-key [redacted]"],
  [400, "Invalid model name: m", "Invalid model name: m"],
])("HTTP %i on the first call stops the run with the provider's reason", async (status, reason, shown) => {
  const server = await serving((response) => fail(response, status, reason));
  const flags = ["--agent", "builtin", "--model", "anthropic/m", "--samples", "50", "--jobs", "2", "--out", newRun()];
  expect(await cli(["run", made.suite, ...flags], { env: server.env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(shown),
  });
  expect(server.requests.length).toBeLessThanOrEqual(2);
});

test("a fatal error stops the trials under way, and they are not graded", async () => {
  let started = 0;
  const run = async ({ clock }) => {
    if (started++ > 0) throw new FatalError("wrong key");
    await once(clock.signal, "abort");
    return "time-limit";
  };
  const request = { suite: made.suite, agents: [{ name: "both", run }], samples: 9, jobs: 2, out: newRun() };
  await expect(branchmark.run(request)).rejects.toThrow("wrong key");
  expect(await trialsOf(request)).toMatchObject([{ status: "error" }]);
});

test("ten errors in a row stop the run, and errors can be tried again alone", async () => {
  const run = vi.fn(() => Promise.reject(new Error("always")));
  const request = { suite: made.suite, agents: [{ name: "broken", run }], samples: 30, jobs: 1, out: newRun() };
  await expect(branchmark.run(request)).rejects.toThrow(
    "10 trials of broken in a row ended in an error. The last: always",
  );
  run.mockClear().mockResolvedValue("finished");
  expect(await branchmark.run({ ...request, onlyErrors: true })).toMatchObject({ errors: 0 });
  expect(run).toHaveBeenCalledTimes(10);
  expect((await trialsOf(request)).map(({ status }) => status)).toEqual(Array(10).fill("graded"));
});

test("a second process on the same folder is refused, and the first goes on", async () => {
  const out = newRun();
  let second = {};
  const run = async () => {
    second = await cli(["run", made.suite, "--agent", "nop", "--out", out]);
    return "finished";
  };
  await branchmark.run({ suite: made.suite, agents: [{ name: "first", run }], out });
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("Another process is writing the run") });
  expect(await readRun(out)).toMatchObject({
    entrants: [{ agent: "first" }],
    trials: [{ status: "graded" }],
    damaged: [],
  });
});

/** The script gets `run`, which writes a run into the folder `$disk`. */
function withRunCommand(script) {
  const run = `run() { ${UNPRIVILEGED} node "$main" run "$suite" --out "$disk/run" "$@"; }`;
  const variables = { disk: folder(), suite: made.suite, main: packageFile("dist/cli/main.js") };
  return withOwnMounts(`set -e\n${run}\n${script}`, variables);
}

test.each([
  ["before a trial", "size=1m", /The disk that holds .* is full/],
  [
    "in the middle of a trial",
    'nr_inodes=$(($(df --output=iused "$disk" | tail -1) + 2))',
    /The disk is full \(ENOSPC/,
  ],
])("a disk that fills %s stops the run, and the same command goes on once there is room", (_, limit, message) => {
  const { stdout, stderr } = withRunCommand(`
    mount -t tmpfs none "$disk"; run --agent oracle >&2
    mount -o remount,${limit} "$disk"; run --agent oracle --samples 3 --jobs 1 || echo "exit $?" >&2
    mount -o remount,size=99m,nr_inodes=999 "$disk"; run --agent oracle --samples 3 --json`);
  expect(stderr).toMatch(message);
  expect(stderr).toContain("exit 1");
  expect(JSON.parse(stdout)).toMatchObject({ reused: 1, rows: [{ trials: 3, errors: 0, passRate: 1 }] });
});

test("an agent whose workspace is on a full disk gets an error, not a score", () => {
  const { stdout } = withRunCommand(`
    mount -t tmpfs -o size=20m none "$BRANCHMARK_CACHE/scratch"
    run --agent command --command "cat /dev/zero > filler; printf RFLtak > final_seed" --json`);
  expect(JSON.parse(stdout)).toMatchObject({ errors: 1, rows: [{ passRate: null }] });
});
