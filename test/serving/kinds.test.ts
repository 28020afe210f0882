// Every kind over HTTP, and the Python client as pip installs it. Only the example's model is a script.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { KINDS } from "../../src/kinds/registry.js";
import { packageFile } from "../../src/support/package-files.js";
import { CALLERS } from "../crash/targets.js";
import { feesTest } from "../support/fees.js";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { library } from "../support/product.js";
import { callerOf } from "./caller.js";
import { gradeText, makeEveryKind, winningPlays } from "./every-kind.js";

const branchmark = library();
const [suite, packages] = [join(folder(), "suite"), folder()];
const tasks = {};
const served = {};

async function python(...args) {
  const env = { ...process.env, PYTHONPATH: packages, BRANCHMARK_URL: served.url, BRANCHMARK_TOKEN: served.token };
  return (await promisify(execFile)("/usr/bin/python3", args, { env })).stdout;
}

beforeAll(async () => {
  Object.assign(tasks, await makeEveryKind(branchmark, suite));
  Object.assign(served, await branchmark.serve(suite, { port: 0, episodes: 1 }));
  await python("-m", "pip", "install", "--quiet", "--target", packages, packageFile("python"));
});

const gradeFile = (kind, text) => gradeText(branchmark, suite, tasks[kind], text);

test("the Python client plays an episode of each kind, and gets the grade that `grade` gives", async () => {
  const plays = winningPlays(tasks);
  const seen = JSON.parse(await python(packageFile("test/serving/play.py"), JSON.stringify(plays)));
  const limit = " Your work also ends after 1,000 tokens. Each turn counts all that you have read so far.";
  const limits = { arena: limit, crash: limit };
  // An imported task needs a container engine.
  for (const { name: kind } of KINDS.filter(({ name }) => name !== "harbor")) {
    const { passed, reward, normalized, outcome } = await gradeFile(kind, plays[kind].file);
    expect(passed).toBe(true);
    const grade = { passed, reward, normalized, outcome, evidence: expect.any(Object) };
    const { dir } = await branchmark.open(suite, tasks[kind].id, folder());
    expect(seen[kind]).toEqual({
      brief: readFileSync(join(dir, "TASK.md"), "utf8")
        .replace("2,000,000 tokens", "1,000 tokens")
        .replace(/\n$/, `${limits[kind] ?? ""}\n`),
      errors: [false, false, true, true],
      curve: [
        [0, 0, 0, 0, 0],
        // These two kinds take only what their tool has run.
        ["arena", "crash"].includes(kind) ? [200, 1, 2, 2, reward] : [100, 0.5, 1, 1, reward],
        [210, null, 3, 4, reward],
      ],
      tokens: [210, 1000],
      reminded: kind === "arena",
      grades: [grade, grade],
      refusals: ["Overloaded overloaded", "RequestError unknown-task", "unknown-task"],
    });
  }
});

test("the example rolls a model out, and prints the reward", async () => {
  const mock = await startMockModel([{ tool: "shell", input: { command: "printf RFLtab > final_seed" } }]);
  onTestFinished(mock.stop);
  const flags = ["--base-url", `${mock.url}/v1`, "--model", "scripted", "--kind", "reach", "--group", "2"];
  const lines = (await python(packageFile("python/examples/rollout.py"), ...flags)).trim().split("\n");
  // The input enters the function, for a reward of 1, and the seed earns 1/3.
  const rollout = { task: tasks.reach.id, reward: expect.closeTo(2 / 5), advantage: 0, stop: "finished" };
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([rollout, rollout]);
});

test("neither a listing nor a grade tells what a brief hides", async () => {
  const ask = callerOf(served);
  const fields = (await ask("GET /tasks")).tasks.flatMap(Object.keys);
  expect([...new Set(fields)]).toEqual(["id", "kind", "target", "language", "proven", "modes"]);

  const quotesTheCode = feesTest(`test("quote", () => assert.fail(String(fees.${tasks.witness.function})));`);
  for (const [kind, text, secret] of [
    ["reach", "RFL..", '"of":'],
    ["crash", CALLERS[0], "bound"],
    ["witness", quotesTheCode, "if (base > 100)"],
  ]) {
    const [whole, reply] = [
      await gradeFile(kind, text),
      await ask("POST /grades", { task: tasks[kind].id, files: [{ text }] }),
    ];
    expect(reply.grade).toMatchObject({ outcome: whole.outcome, reward: whole.reward });
    expect(JSON.stringify(whole)).toContain(secret);
    expect(reply.text).not.toContain(secret);
  }
});

test("files that a kind's grader would refuse are the caller's mistake", async () => {
  const many = (count) => Array.from({ length: count }, (_, index) => ({ path: `test/${index}`, text: `${index}` }));
  for (const [kind, files, status, cause] of [
    ["arena", [{ path: "times.json", text: "{" }], 422, "times.json"],
    ["arena", many(20_001), 422, "20000 new inputs"],
    ["crash", many(2001), 422, "2000 candidates"],
    ["witness", many(201), 422, "200 files"],
    ["witness", [{ text: " ".repeat(3e6) }], 413, "too large"],
  ]) {
    const reply = await callerOf(served)("POST /grades", { task: tasks[kind].id, files });
    expect([reply.status, reply.error.message.replaceAll(",", "")]).toEqual([status, expect.stringContaining(cause)]);
  }
});
