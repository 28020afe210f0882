// What travels between a command and its workers. The tests with a real server are in test/temporal.
import { once } from "node:events";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Jobs } from "../../src/cluster/jobs.js";
import { createContext } from "../../src/context.js";
import { readEarlier } from "../../src/runs/earlier.js";
import { runSuite } from "../../src/runs/run.js";
import { readRun } from "../../src/runs/store.js";
import { makeSuite } from "../../src/suites/make.js";
import { relayTo, scripted, serving } from "../agents/fixtures.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { REFERENCE, recordsSuite, recordsTarget, timedCorpus } from "../support/records.js";

const branchmark = library();
const context = testContext();
const { suite, tasks } = await recordsSuite(branchmark);
const newRun = () => join(folder(), "run");
const SOLVE = [{ tool: "shell", input: { command: "printf RFLtak > final_seed" } }];

/** Hands each job to `workers` workers at once, as happens when one is wrongly taken for dead. */
function dispatch({ baseUrls = [], workers = 1, edit = (job) => job } = {}) {
  const open = (signal) => createContext({ signal });
  const all = Array.from({ length: workers }, () => new Jobs(open, { jobs: 1, baseUrls }, context.signal));
  onTestFinished(() => Promise.all(all.map((jobs) => jobs.close())));
  const sent = [];
  const send = async (_, job, signal) => {
    const text = JSON.stringify(job);
    sent.push(text);
    return (await Promise.all(all.map((jobs) => jobs.perform(edit(JSON.parse(text)), signal))))[0];
  };
  return { send, sent };
}

function withKey() {
  vi.stubEnv("OPENAI_API_KEY", "fake-key-of-the-worker");
  onTestFinished(() => vi.unstubAllEnvs());
}

test("a trial that two workers get runs once, and no job holds the key or the endpoint's query", async () => {
  withKey();
  const server = await serving(relayTo(await scripted(SOLVE)));
  const workers = dispatch({ baseUrls: [`${server.url}?token=of-the-worker-1`], workers: 2 });
  const model = { name: "openai/m", baseUrl: `${server.url}?token=of-the-sender-1`, price: { input: 1, output: 1 } };
  const out = newRun();
  await runSuite(context, { suite, agents: ["builtin"], models: [model], out }, workers);
  const { trials, entrants } = await readRun(out);
  expect(trials).toMatchObject([{ grade: { passed: true } }]);
  expect(server.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual(
    Array(2).fill(["/v1/responses?token=of-the-worker-1", "Bearer fake-key-of-the-worker"]),
  );
  expect(workers.sent.join()).not.toMatch(/of-the-/);
  expect(entrants[0].versions).toMatchObject([{ clang: expect.stringContaining("19") }]);
});

test("a worker sends its key to no endpoint that its owner has not named", async () => {
  withKey();
  const server = await serving((response) => response.end());
  const request = { suite, agents: ["builtin"], models: ["openai/m"], baseUrl: server.url, out: newRun() };
  await expect(runSuite(context, request, dispatch())).rejects.toThrow(`may not call ${server.url}`);
  expect(server.requests).toEqual([]);
});

test("the run's limit in dollars counts what workers spend", async () => {
  const server = await serving(relayTo(await scripted([])));
  const model = { name: "openai-compatible/m", baseUrl: server.url, price: { input: 1e6, output: 1e6 } };
  const request = { suite, agents: ["builtin"], models: [model], samples: 5, jobs: 1, runDollars: 1, out: newRun() };
  expect(await runSuite(context, request, dispatch({ baseUrls: [server.url] }))).toHaveProperty("stopped");
  expect(server.requests).toHaveLength(1);
});

test.each([
  ["has other prompts", (job) => ({ ...job, settings: { taskPrompts: "older" } }), "taskPrompts was older"],
  ["does not see the suite", (job) => ({ ...job, suite: join(folder(), "none") }), "at the same path"],
  ["does not know the job", (job) => ({ ...job, type: "newer" }), "cannot read this job"],
])("a worker that %s stops the run, and no trial is stored", async (_, edit, problem) => {
  const out = newRun();
  await expect(runSuite(context, { suite, agents: ["nop"], out }, dispatch({ edit }))).rejects.toThrow(problem);
  expect((await readRun(out)).trials).toEqual([]);
  await expect(branchmark.run({ suite, agents: ["nop"], time: "1m", out })).rejects.toThrow("on other terms");
});

test("a suite that workers make is the one that this machine makes", async () => {
  const corpus = [timedCorpus({ RFN2: 0, RFLtab: 10, "RFL[[tab": 20, [REFERENCE]: 30 })];
  const request = { kind: "reach", targets: [recordsTarget()], out: join(folder(), "suite"), corpus, count: 1 };
  expect(await makeSuite(context, request, undefined, dispatch({ workers: 2 }))).toMatchObject({ tasks: 1 });
  expect(await branchmark.tasks(request.out)).toEqual(tasks);
});

test("workers go on from an earlier run, which they need not see", async () => {
  const run = newRun();
  await branchmark.run({ suite, agents: [{ name: "solver", command: "printf RFLtak > final_seed" }], out: run });
  const corpus = [timedCorpus({ RFN2: 0, RFLtak: 30 })];
  const request = { kind: "reach", targets: [recordsTarget()], out: join(folder(), "suite"), corpus, after: [run] };
  const edit = (job) => {
    rmSync(run, { recursive: true, force: true });
    return job;
  };
  await makeSuite(context, request, undefined, dispatch({ workers: 2, edit }), readEarlier);
  expect(await branchmark.tasks(request.out)).toMatchObject([{ function: "read_number" }]);
});

test("an agent that is an object cannot travel", async () => {
  const own = { name: "own", run: async ({ workspace }) => writeFileSync(join(workspace.dir, "x"), "") };
  await expect(runSuite(context, { suite, agents: [own], out: newRun() }, dispatch())).rejects.toThrow("cannot go");
});

test("a server that is not there, and options that need one, are refused before anything is written", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const temporal = `127.0.0.1:${server.address().port}`;
  await once(server.close(), "close");
  const request = { suite, agents: ["nop"], out: folder() };
  await expect(branchmark.run({ ...request, temporal })).rejects.toThrow(`server at ${temporal} cannot be reached`);
  await expect(branchmark.run({ ...request, temporal: "http://x" })).rejects.toThrow("expected HOST:PORT");
  await expect(branchmark.run({ ...request, queue: "mine" })).rejects.toThrow("need --temporal");
  expect(readdirSync(request.out)).toEqual([]);
});
