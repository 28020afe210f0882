import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Branchmark, FatalError } from "../../src/index.js";
import { reach } from "../../src/kinds/reach/kind.js";
import { AttemptClock } from "../../src/runs/clock.js";
import { readRun } from "../../src/runs/store.js";
import { runTrial } from "../../src/runs/trial.js";
import { Suite } from "../../src/suites/suite.js";
import { folder } from "../support/folders.js";
import { cliJson, library, startCli, testContext } from "../support/product.js";
import { REFERENCE, recordsSuite } from "../support/records.js";

const branchmark = library();
const context = testContext();
const made = await recordsSuite(branchmark, 4);

const newRun = () => join(folder(), "my run");
const agent = (name, run) => ({ name, run });
const USAGE = { inputTokens: 100, cacheReadTokens: 40, cacheWriteTokens: 0, outputTokens: 10, dollars: 0.5 };

test("the baselines run with samples, and each trial keeps its transcript, submission and grade", async () => {
  const out = newRun();
  expect(
    await branchmark.run({ suite: made.suite, agents: ["nop", "oracle"], samples: 2, jobs: 3, out }),
  ).toMatchObject({ trials: 16, reused: 0 });
  await branchmark.run({ suite: made.suite, agents: ["fuzzer"], time: "2m", out });
  const { rows } = await branchmark.report([out]);
  expect(rows.map(({ agent, trials, passRate, score }) => [agent, trials, passRate, score])).toEqual([
    ["oracle", 8, 1, 1],
    ["fuzzer", 4, 1, 1],
    ["nop", 8, 0, 0],
  ]);

  const { id } = (await readRun(out)).trials.find((trial) => trial.agent === "oracle" && trial.task === made.task);
  expect(readdirSync(join(out, "trials", id)).sort()).toEqual(["submission", "transcript.jsonl", "trial.json"]);
  expect(readFileSync(join(out, "trials", id, "submission/final_seed"), "utf8")).toBe(REFERENCE);
});

test("jobs is how many trials run at once", async () => {
  let [running, most] = [0, 0];
  const waiter = agent("waiter", async () => {
    most = Math.max(most, ++running);
    await vi.waitFor(() => expect(most).toBeGreaterThanOrEqual(3), { timeout: 60_000 });
    await sleep(20);
    running--;
    return "finished";
  });
  await branchmark.run({ suite: made.suite, agents: [waiter], samples: 3, jobs: 3, out: newRun() });
  expect(most).toBe(3);
});

test("more samples add to a run, and other settings or another suite do not mix with it", async () => {
  const request = { suite: made.suite, agents: ["nop"], out: newRun() };
  await branchmark.run(request);
  expect(await branchmark.run({ ...request, samples: 3 })).toMatchObject({ trials: 12, reused: 4 });
  await expect(branchmark.run({ ...request, time: "1m" })).rejects.toThrow("seconds was 1800, and is now 60");
  await expect(branchmark.run({ ...request, suite: (await recordsSuite(branchmark)).suite })).rejects.toThrow(
    "another suite",
  );
  expect((await branchmark.report([request.out])).rows).toMatchObject([{ trials: 12, pending: 0 }]);
});

test("an error is no score, the same request tries it again, and both tries are paid for", async () => {
  let broken = true;
  const flaky = agent("flaky", async ({ brief, record, baselines }) => {
    record({ type: "usage", usage: USAGE });
    if (broken && brief.includes("`read_text`")) throw new Error("the provider is down");
    await baselines.placeReference();
    return "finished";
  });
  const request = { suite: made.suite, agents: [flaky], out: newRun() };
  expect(await branchmark.run(request)).toMatchObject({ errors: 1 });
  expect(await branchmark.report([request.out])).toMatchObject({
    rows: [{ trials: 4, errors: 1, passRate: 1 }],
    warnings: [expect.stringContaining("ended in an error")],
  });
  broken = false;
  expect(await branchmark.run(request)).toMatchObject({ reused: 3, errors: 0 });
  expect((await branchmark.report([request.out])).rows).toMatchObject([
    { trials: 4, errors: 0, usage: { inputTokens: 500, cacheReadTokens: 200, dollars: 2.5 } },
  ]);
});

test("a sandbox that fails while grading gives an error, and the same submission is graded later", async () => {
  const spawn = (command) =>
    command.env?.BRANCHMARK_SERVE ? Promise.reject(new Error("no more namespaces")) : context.sandbox.spawn(command);
  const out = newRun();
  const failing = new Branchmark({ sandbox: { name: "failing", spawn } });
  await failing.run({ suite: made.suite, agents: ["oracle"], out }).finally(() => failing.close());
  expect((await branchmark.report([out])).rows).toMatchObject([{ errors: 4, passRate: null, score: null }]);
  const unused = agent("oracle", () => Promise.reject(new Error("it ran again")));
  await branchmark.run({ suite: made.suite, agents: [unused], out });
  expect((await branchmark.report([out])).rows).toMatchObject([{ errors: 0, passRate: 1 }]);
});

test("a fatal error stops the run", async () => {
  const run = vi.fn(() => Promise.reject(new FatalError("wrong key")));
  await expect(
    branchmark.run({ suite: made.suite, agents: [agent("locked-out", run)], jobs: 1, out: newRun() }),
  ).rejects.toThrow("wrong key");
  expect(run).toHaveBeenCalledTimes(1);
});

test.each(["SIGKILL", "SIGINT"])("after %s, the same command loses and repeats no finished trial", async (signal) => {
  const out = newRun();
  const args = ["run", made.suite, "--agent", "oracle,nop", "--samples", "20", "--out", out];
  const first = startCli(args);
  await vi.waitFor(async () => expect((await readRun(out)).trials.length).toBeGreaterThan(5), {
    timeout: 60_000,
    interval: 20,
  });
  first.child.kill(signal);
  await first.done;
  const before = await readRun(out);
  expect(before.damaged).toEqual([]);
  expect(before.trials.length).toBeLessThan(160);
  expect((await branchmark.report([out])).warnings.join()).toContain("not finished");

  const resumed = await cliJson(args);
  expect(resumed).toMatchObject({
    reused: before.trials.length,
    rows: [
      { trials: 80, passRate: 1 },
      { trials: 80, passRate: 0 },
    ],
    warnings: [],
  });
  expect((await readRun(out)).trials).toEqual(expect.arrayContaining(before.trials));
});

test("a damaged trial is named in the report, and run again", async () => {
  const request = { suite: made.suite, agents: ["oracle"], out: newRun() };
  await branchmark.run(request);
  const path = join(request.out, "trials", (await readRun(request.out)).trials[0].id, "trial.json");
  writeFileSync(path, "{");
  expect(await branchmark.report([request.out])).toMatchObject({
    rows: [{ trials: 3, pending: 1 }],
    warnings: expect.arrayContaining([expect.stringContaining(path)]),
  });
  expect(await branchmark.run(request)).toMatchObject({ reused: 3, trials: 4 });
});

test("a kind's attempts each start clean and end at the first pass, and an error redraws no earlier one", async () => {
  const loaded = await (await Suite.open(made.suite)).load(context, made.task);
  const inputs = ["RFLtab", undefined, "RFLtak", "unused"];
  const allowances = [];
  const second = agent("second", async ({ workspace, record, allowance }) => {
    allowances.push(allowance().tokens);
    record({ type: "usage", usage: USAGE });
    record({ type: "usage", usage: USAGE, failed: true });
    expect(existsSync(join(workspace.dir, "final_seed"))).toBe(false);
    writeFileSync(join(workspace.dir, "final_seed"), inputs.shift());
    return "finished";
  });
  const contestant = { agent: "second", model: null, kind: "reach", mode: "open-loop" };
  const budget = { ...reach.budget, tokens: 1000 };
  const plan = { id: "a/b", kind: { ...reach, attempts: 3 }, agent: second, contestant, budget, sample: 1 };
  const out = newRun();
  expect(await runTrial(loaded, plan, out)).toMatchObject({ status: "error" });
  expect(await runTrial(loaded, plan, out)).toMatchObject({
    attempts: [{ grade: { reward: 1 } }, { grade: { reward: 2 } }],
    grade: { reward: 2 },
    usage: { dollars: 3 },
  });
  expect(allowances).toEqual([1000, 890, 890]);
  const transcript = readFileSync(join(out, "trials/a/b/transcript.jsonl"), "utf8");
  expect(transcript.match(/"attempt":\d/g)).toEqual(['"attempt":1', '"attempt":2']);
});

test("paused work is not the agent's time", async () => {
  vi.useFakeTimers();
  try {
    const clock = new AttemptClock(10, new AbortController().signal);
    vi.advanceTimersByTime(4000);
    await clock.paused(async () => vi.advanceTimersByTime(60_000));
    expect([clock.secondsLeft(), clock.signal.aborted]).toEqual([6, false]);
    vi.advanceTimersByTime(6000);
    expect(clock.signal.aborted).toBe(true);
  } finally {
    vi.useRealTimers();
  }
});
