import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS } from "../../src/kinds/registry.js";
import { describeKind } from "../../src/report/reading/kinds.js";
import { TaskReader } from "../../src/report/reading/tasks.js";
import { fieldsOf } from "../../src/suites/fields.js";
import { Suite } from "../../src/suites/suite.js";
import { callerOf } from "../serving/caller.js";
import { fresh } from "../splits/commands.js";
import { folder } from "../support/folders.js";
import { cliJson, library, startCli } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { madeUpRun } from "./fixtures.js";

const branchmark = library();
const { suite, tasks } = await recordsSuite(branchmark, 50);
const [never, sometimes, always, unrated] = tasks.map(({ id }) => id);
await branchmark.calibrate(suite, [await madeUpRun(suite, { [never]: [0], [sometimes]: [0, 1], [always]: [1] })]);

const chosen = async (name, filters) => (await branchmark.tasks(name, filters)).map(({ id }) => id);

test("the command writes a sound suite, with its tasks' answers and rates and no others", async () => {
  const out = fresh();
  const filters = ["--where", "program=records", "--solved", "0..0.5", "--tokens", "500"];
  expect(await cliJson(["select", suite, "--out", out, ...filters])).toMatchObject({
    ids: [never, sometimes],
    of: tasks.length,
    budgets: { reach: { tokens: 500 } },
    warnings: [expect.stringContaining(`left out ${tasks.length - 3} task`)],
  });
  expect(await branchmark.tasks(out)).toMatchObject([{ solveRate: 0 }, { solveRate: 0.5 }]);
  expect(readdirSync(join(out, "private"))).toEqual(["tasks"]);
  expect(readdirSync(join(out, "private/tasks"))).toEqual([never, sometimes].sort());
  expect(await branchmark.check(out)).toMatchObject({ sound: true, checked: 2 });
  const again = await branchmark.select({ suite: out, out: fresh(), turns: 9 });
  expect(again.budgets).toEqual({ reach: { tokens: 500, turns: 9 } });
});

describe("filters", () => {
  test("a task passes all of them, with any value of each field", async () => {
    expect(await chosen(suite, { solved: "0..0" })).toEqual([never]);
    expect(await chosen(suite, { tasks: [always, unrated, never], solved: "0.5..1" })).toEqual([always]);
    const where = { program: ["lua", "cjson"], kind: ["reach"] };
    expect(await chosen("starter:reach", { where })).toHaveLength(30);
  });

  test("a count is drawn by its seed, last, and a larger one holds the smaller", async () => {
    const draw = (count, seed) => chosen("starter:crash", { where: { program: ["cjson", "expat"] }, count, seed });
    const three = await draw(3, 1);
    expect(three).toEqual(Array(3).fill(expect.stringMatching(/^(cjson|expat)-/)));
    expect(await draw(3, 1)).toEqual(three);
    expect(await draw(3, 2)).not.toEqual(three);
    expect(await draw(5, 1)).toEqual(expect.arrayContaining(three));
    const all = await branchmark.select({ suite, out: fresh(), count: 1000 });
    expect(all).toMatchObject({ tasks: tasks.length, warnings: [expect.stringContaining("--count is 1000")] });
  });

  test.each(["arena", "crash", "reach", "witness"])("the fields of %s tasks are a report's", async (kind) => {
    const starter = await Suite.open(`starter:${kind}`);
    const task = await starter.task(starter.ids[0]);
    const fields = await fieldsOf(starter, [task]);
    const { facets } = describeKind(KINDS.find(({ name }) => name === kind));
    expect(fields.names).toEqual(expect.arrayContaining(facets.map(({ key }) => key)));
    const reader = new TaskReader();
    await reader.read(starter, [task.id]);
    const own = Object.fromEntries(fields.names.map((name) => [name, fields.valueOf(task, name)]));
    expect(own).toMatchObject(reader.factsOf(task.id).facets);
  });

  test("a starter is selected from by the rates of its runs, which the subset keeps", async () => {
    const [solved, missed] = await chosen("starter:witness", {});
    const run = await madeUpRun("starter:witness", { [solved]: [1], [missed]: [0] });
    const { suite: out } = await cliJson([
      "select",
      "starter:witness",
      "--rates-from",
      run,
      "--solved",
      "0..0",
      "--out",
      fresh(),
    ]);
    expect(await branchmark.tasks(out)).toMatchObject([{ id: missed, solveRate: 0 }]);
  });
});

describe("a refusal names its cause, and nothing is written", () => {
  test.each([
    [{ solved: "0.6..0.9" }, /^--solved 0.6..0.9 selects nothing .* from 0 to 1\.$/],
    [{ tasks: [unrated], solved: "0..1" }, /^--solved 0..1 selects nothing from the 1 task left by --task\. None/],
    [{ tasks: [never], where: { task: [always] } }, /^--where task=\S+ selects nothing/],
    [{ where: { program: ["records", "lau"] } }, /^--where program=lau matches no task .* Choose from: records\.$/],
    [{ where: { constructor: ["x"] } }, 'Unknown field "constructor"'],
    [{ tasks: [never, "absent"] }, 'no task "absent"'],
    [{ tasks: [] }, "must name a task"],
    [{ solved: "20..80" }, "from 0 to 1"],
    [{ solved: "0.5" }, "expected LOW..HIGH"],
    [{ solved: "0.8..0.2" }, "LOW must not be above HIGH"],
    [{ count: 0 }, "count: must be 1 or more"],
    [{ seed: 1 }, "--seed is for --count"],
    [{ suite: "starter:arena", solved: "0..1" }, "starter:arena has none"],
    [{ out: "starter:arena" }, "cannot be changed"],
    [{ out: "" }, "out: must not be empty"],
    [{ out: suite }, "already holds something"],
  ])("%j", async (request, message) => {
    const parent = folder();
    await expect(branchmark.select({ suite, out: join(parent, "out"), ...request })).rejects.toThrow(message);
    expect(readdirSync(parent)).toEqual([]);
  });

  test("an answer that is missing", async () => {
    const { suite: damaged } = await branchmark.select({ suite, out: fresh() });
    rmSync(join(damaged, "private/tasks", always, "reference"));
    const out = fresh();
    await expect(branchmark.select({ suite: damaged, out })).rejects.toThrow("is missing");
    expect(readdirSync(dirname(out))).toEqual([]);
  });
});

test("serve neither lists, starts nor grades a task outside its filters", async () => {
  const { child, done } = startCli([
    "serve",
    suite,
    "--port",
    "0",
    "--json",
    "--task",
    `${sometimes},${always}`,
    "--solved",
    "0.1..0.9",
  ]);
  try {
    const listening = new Promise((resolve) => child.stdout.once("data", resolve));
    const send = callerOf(JSON.parse(await Promise.race([listening, done.then(({ stderr }) => stderr)])));
    expect(await send("GET /tasks")).toMatchObject({ total: 1, tasks: [{ id: sometimes, solveRate: 0.5 }] });
    expect(await send("POST /grades", { task: sometimes, files: [{ text: "RF" }] })).toMatchObject({ status: 200 });
    const refused = [
      await send(`GET /tasks/${always}`),
      await send("POST /episodes", { task: always }),
      await send("POST /grades", { task: never, files: [{ text: "RF" }] }),
    ];
    expect(refused.map(({ status }) => status)).toEqual([404, 404, 404]);
  } finally {
    child.kill("SIGINT");
    await done;
  }
  await expect(branchmark.serve(suite, { port: 0, solved: "0.6..0.9" })).rejects.toThrow("selects nothing");
});
