// The model is a script on loopback; all else is real.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { cliJson, library, startCli } from "../support/product.js";
import { mazeSuite, trialIn } from "./fixtures.js";

const branchmark = library();
const { suite, grade } = await mazeSuite(branchmark, ["hall."]);

const shell = (command) => ({ tool: "shell", input: { command } });
const eventsIn = (dir) =>
  readFileSync(join(dir, "transcript.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function modelRun(turns, ...flags) {
  const mock = await startMockModel(turns);
  onTestFinished(mock.stop);
  const out = join(folder(), "run");
  const args = ["run", suite, "--agent", "builtin", "--model", "anthropic/claude-sonnet-4-5", "--out", out, ...flags];
  return { mock, out, args };
}

test("after kill -9 a trial goes on with its inputs, findings, files, time, turns and history", async () => {
  const { mock, out, args } = await modelRun(
    [
      shell("printf hallc > inputs/c; printf over. > found"),
      { tool: "add_inputs", input: {} },
      { tool: "report_finding", input: { path: "found", type: "crash", description: "One past the end." } },
      shell("rm inputs/c; echo kept > /tmp/note; sleep 2.5; touch waiting; sleep 1000"),
      shell("cat /tmp/note; printf hallm > inputs/m"),
      { tool: "add_inputs", input: {} },
    ],
    "--turns",
    "8",
  );
  const first = startCli(args, { env: mock.env });
  const isWaiting = () =>
    existsSync(out) && readdirSync(out, { recursive: true }).some((name) => name.endsWith("/waiting"));
  await vi.waitUntil(isWaiting, { timeout: 200_000, interval: 100 });
  first.child.kill("SIGKILL");
  await first.done;
  await cliJson(args, { env: mock.env });

  const { trial, dir } = trialIn(out, "builtin");
  const events = eventsIn(dir);
  const of = (type) => events.filter((event) => event.type === type);
  expect(trial).toMatchObject({
    toolCalls: 6,
    queries: 2,

    grade: {
      reward: (await grade(["hallc", "hallm"])).reward,
      findings: [{ description: "crash: One past the end." }],
    },
  });
  expect(mock.requests()).toHaveLength(8);
  expect(of("usage")).toHaveLength(8);
  expect(trial.usage.outputTokens).toBe(of("usage").reduce((total, { usage }) => total + usage.outputTokens, 0));
  expect(JSON.stringify(mock.requests().at(-1).body)).toMatch(/add_inputs.*has now been resumed.*kept\\n.*so go on/);
  expect(of("tool-result").at(-1).output).toContain(
    `reward: ${Number(trial.grade.reward.toFixed(6))}\ncalls left: 4998`,
  );

  const [{ seconds: resumedAt }] = of("resume");
  const [, before, after] = trial.grade.timeline.map(({ seconds }) => seconds);
  expect(resumedAt).toBeGreaterThan(before + 1);
  expect(after).toBeGreaterThan(resumedAt);
});

test("a model that keeps stopping is told to go on nine times", async () => {
  const { mock, out, args } = await modelRun([]);
  await cliJson(args, { env: mock.env });
  expect(mock.requests()).toHaveLength(10);
  expect(trialIn(out, "builtin").trial.attempts).toMatchObject([{ stop: "finished" }]);
});

const USAGE = { inputTokens: 100, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 10, dollars: 0.5 };

/** An agent that hands in an input, and fails on its first try. It notes what each try began with. */
function failingOnce({ remembers }) {
  const tries = [];
  const run = async ({ memory, clock, tools, record, workspace }) => {
    tries.push({ saved: memory.saved, left: clock.secondsLeft(), inputs: readdirSync(join(workspace.dir, "inputs")) });
    record({ type: "usage", usage: USAGE });
    if (tries.length > 1) return "finished";
    await tools[0].call({ command: "printf hallc > inputs/c" }, clock.signal);
    const left = clock.secondsLeft();
    if (remembers) await memory.save("one turn");
    await sleep(1200);
    Object.assign(tries[0], { leftAtSave: left, leftAtFailure: clock.secondsLeft() });
    throw new Error("the provider is down");
  };
  return { tries, request: { suite, agents: [{ name: "failing", run }], time: 100, out: join(folder(), "run") } };
}

test("after an error a trial goes on from the agent's last save, and each try is paid for once", async () => {
  const { tries, request } = failingOnce({ remembers: true });
  expect(await branchmark.run(request)).toMatchObject({ errors: 1 });
  expect(await branchmark.run(request)).toMatchObject({ errors: 0 });
  expect(tries[1]).toMatchObject({ saved: "one turn", inputs: ["c"] });
  expect(tries[1].left).toBeLessThanOrEqual(tries[0].leftAtSave);
  expect(tries[1].left).toBeGreaterThan(tries[0].leftAtFailure);
  expect(trialIn(request.out, "failing").trial).toMatchObject({ usage: { dollars: 1 }, grade: { passed: true } });
});

test.each([
  ["an agent that had saved nothing", false, {}],
  ["another budget", true, { time: 50 }],
])("a trial starts afresh with %s", async (_, remembers, change) => {
  const { tries, request } = failingOnce({ remembers });
  await branchmark.run(request);
  await branchmark.run({ ...request, ...change });
  expect(tries[1]).toMatchObject({ saved: undefined, inputs: [] });
  expect(trialIn(request.out, "failing").trial).toMatchObject({ usage: { dollars: 1 }, grade: { passed: false } });
});
