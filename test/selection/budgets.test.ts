import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { readRecord } from "../../src/runs/store.js";
import { callerOf } from "../serving/caller.js";
import { fresh } from "../splits/commands.js";
import { cli, cliJson, library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";

const branchmark = library();
const { suite: plain, task } = await recordsSuite(branchmark, 50);
const limited = fresh();
const LIMITS = { seconds: 420, turns: 13, queries: 7, tokens: 1000 };
const flags = ["--time", "7m", "--turns", "13", "--queries", "7", "--tokens", "1000"];
const made = await cliJson(["merge", plain, "--out", limited, ...flags]);

const indexOf = (suite) => JSON.parse(readFileSync(join(suite, "suite.json"), "utf8"));

test("only a suite with a budget has the format version that an earlier release refuses", () => {
  expect(made.budgets).toEqual({ reach: LIMITS });
  expect(indexOf(limited)).toMatchObject({ version: 2, budgets: { reach: LIMITS } });
  expect(indexOf(plain).version).toBe(1);
});

test("a run takes each limit that the user does not give, and a baseline none on tokens", async () => {
  const allowances = [];
  const spender = {
    name: "spender",
    settings: {},
    async run({ allowance }) {
      allowances.push(allowance().tokens);
      return "finished";
    },
  };
  const request = { suite: limited, agents: [spender, "oracle"], tasks: [task], turns: 5, out: fresh() };
  const expected = [
    { ...LIMITS, turns: 5 },
    { seconds: 420, turns: 5, queries: 7 },
  ];
  expect((await branchmark.dryRun(request)).trials.map(({ budget }) => budget)).toEqual(expected);
  expect(await branchmark.run(request)).toMatchObject({ errors: 0 });
  expect((await readRecord(request.out)).entrants.map(({ budget }) => budget)).toEqual(expected);
  await branchmark.run({ ...request, agents: [spender], tokens: 5000, out: fresh() });
  expect(allowances).toEqual([1000, 5000]);
});

test("open, mcp and serve give the suite's budget", async () => {
  const { dir } = await branchmark.open(limited, task, fresh());
  expect(readFileSync(join(dir, "TASK.md"), "utf8")).toMatch(/\b13\b/);

  const [input, output] = [new PassThrough(), new PassThrough()];
  const graded = branchmark.mcp(limited, task, { mode: "feedback", input, output });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  input.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  const reply = await new Promise((resolve) => output.once("data", resolve));
  input.end();
  await graded;
  expect(JSON.parse(reply).result.instructions).toMatch(/\b13\b/);

  const send = callerOf(await branchmark.serve(limited, { port: 0 }));
  const { budget } = await send("POST /episodes", { task, budget: { queries: 2 } });
  expect(budget).toEqual({ ...LIMITS, queries: 2 });
});

test("split and merge keep budgets, each for its own kind", async () => {
  const { train } = await branchmark.split({ suite: limited, by: "function", out: fresh() });
  expect(indexOf(train.suite).budgets).toEqual({ reach: LIMITS });
  const { budgets } = await branchmark.merge({ suites: ["starter:crash", train.suite], out: fresh() });
  expect(budgets).toEqual({ reach: LIMITS });
});

test("merge refuses budgets that differ until an option settles it, and writes nothing", async () => {
  const other = (await branchmark.merge({ suites: [plain], out: fresh(), tokens: 9 })).suite;
  const out = fresh();
  expect(await cli(["merge", plain, other, "--out", out])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/differ in tokens: .* sets none, and .* sets 9\. Choose one with --tokens/),
  });
  expect(existsSync(out)).toBe(false);
  const before = indexOf(other);
  await expect(branchmark.merge({ suites: [plain], out: other })).rejects.toThrow("differ in tokens");
  expect(indexOf(other)).toEqual(before);
  await branchmark.merge({ suites: [plain], out: other, tokens: 20 });
  expect(indexOf(other)).toEqual({ ...before, budgets: { reach: { tokens: 20 } } });
});

test.each([
  [{ reach: { token: 5 } }, 'unknown field "token"'],
  [{ reach: { tokens: 0 } }, "budgets.reach.tokens"],
  [{ reach: { seconds: 1e9 } }, "14 days or less"],
  [{ raech: { tokens: 5 } }, "no kind of task"],
])("a suite with the budgets %j is refused", async (budgets, message) => {
  const { suite } = await branchmark.merge({ suites: [plain], out: fresh() });
  writeFileSync(join(suite, "suite.json"), JSON.stringify({ ...indexOf(suite), version: 2, budgets }));
  await expect(branchmark.tasks(suite)).rejects.toThrow(message);
});
