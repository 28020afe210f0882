import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { Suite } from "../../src/suites/suite.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cliJson, library, testContext } from "../support/product.js";
import { maze, mazeSuite, storedInputs, trialIn } from "./fixtures.js";
import { tablesTarget } from "./lifting/tables.js";

const branchmark = library();
const context = testContext();
const newSuite = () => join(folder(), "suite");

test("statements from the source's tests earn nothing, and the suite does not hold their text", async () => {
  const out = newSuite();
  await branchmark.make({
    kind: "arena",
    targets: [tablesTarget()],
    out,
    corpus: [corpus(["x"])],
    referenceTime: 0,
  });
  const [task] = await branchmark.tasks(out);
  const reward = async (query) =>
    (await branchmark.grade(out, task.id, corpus([`CREATE TABLE t1;INSERT INTO t1;SELECT ${query} FROM t1`]))).reward;
  expect([await reward("total_of_rows"), await reward("least_of_rows")]).toEqual([0, 0]);
  expect(await reward("most_of_rows")).toBeGreaterThan(0);

  const text = "SELECT total_of_rows FROM t1";
  expect((await storedInputs(context, out, task, "baseline")).join()).toContain(text);
  const stored = readFileSync(join(out, "private/tasks", task.id, "baseline-1.recipes"));
  expect(String(brotliDecompressSync(stored))).not.toContain(text);
});

const first = await mazeSuite(branchmark, ["hall.", "jump1"]);
const run = join(folder(), "run");
const command = "printf hallc > inputs/a; printf jump2 > inputs/b; printf fall. > inputs/c";
await branchmark.run({ suite: first.suite, agents: [{ name: "player", command }], out: run });
const { dir, trial } = trialIn(run, "player");

function copyOfFirst() {
  const out = newSuite();
  cpSync(first.suite, out, { recursive: true });
  return out;
}
const secondRound = (out) =>
  branchmark.make({ kind: "arena", targets: [maze()], out, after: [run], corpus: [first.given], referenceTime: 0 });

test("a second round gives 0 to the first round's submission and to its corpus, and fuzzes on from them", async () => {
  expect(trial.grade.reward).toBeGreaterThan(0);
  const out = newSuite();
  const args = ["make", "arena", maze(), "--after", run, "--time", "3s", "--reference-time", "0", "--out", out];
  await cliJson(args);
  expect(await cliJson(args)).toMatchObject({ tasks: 1 });
  const [{ id, baseline }] = await branchmark.tasks(out);
  expect(await branchmark.grade(out, id, join(dir, "submission"))).toMatchObject({ reward: 0, passed: false });
  expect(await branchmark.grade(out, id, first.given)).toMatchObject({ reward: 0 });
  expect(baseline.earlier).toBe(3);
  // No campaign finds a room of the maze by itself, and these doors are one byte from what the agent handed in.
  expect((await storedInputs(context, out, { id }, "baseline")).map(String)).toContainEqual(
    expect.stringMatching(/^hall[sm]/),
  );
});

test("an agent's inputs prove an unproven task where it is, and its grades stay", async () => {
  expect(first.task.proven).toBe(false);
  const out = copyOfFirst();
  await secondRound(out);
  const [proved, next] = await branchmark.tasks(out);
  const { reward } = trial.grade;
  expect(proved).toEqual({
    ...first.task,
    proven: true,
    reference: { engine: "agents", seconds: 0, inputs: 2, reward },
  });
  expect(next.baseline.totals).toEqual(trial.grade.final);
  expect(await branchmark.grade(out, proved.id, join(dir, "submission"))).toMatchObject({ reward });
  expect(await branchmark.check(out, { repeats: 1 })).toMatchObject({ problems: [] });
});

test("the next command finishes a proof that stopped halfway", async () => {
  const out = copyOfFirst();
  const spy = vi.spyOn(Suite.prototype, "addTasks").mockImplementationOnce(async () => {
    writeFileSync(join(out, "tasks", `${first.task.id}.json`), "{}");
    throw new Error("stopped");
  });
  onTestFinished(() => spy.mockRestore());
  await expect(secondRound(out)).rejects.toThrow("stopped");
  await secondRound(out);
  expect((await branchmark.tasks(out))[0]).toMatchObject({ id: first.task.id, proven: true });
});
