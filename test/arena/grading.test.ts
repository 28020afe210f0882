import { mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rewardOf } from "../../src/kinds/arena/reward.js";
import { loadTarget } from "../../src/loading/load.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { llvmTotals } from "../support/llvm-cov.js";
import { cliJson, library, testContext } from "../support/product.js";
import { maze, mazeSuite, publishedReward, storedInputs } from "./fixtures.js";

const branchmark = library();
const context = testContext();
const target = await loadTarget(context, maze());
const llvm = (inputs) => llvmTotals(context, target, corpus(inputs));

const GIVEN = ["", "hall.", "hall..", "halls", "hall. but longer"];
const { suite, task, given, grade } = await mazeSuite(branchmark, GIVEN);

test("the reward is the published formula over llvm-cov's totals for the same files", async () => {
  const baseline = await storedInputs(context, suite, task, "baseline");
  const added = ["hallc", "jump2", "hall?"];
  const [before, after] = [await llvm(baseline), await llvm([...baseline, ...added])];
  const result = await cliJson(["grade", suite, task.id, corpus(added)]);
  expect(result).toMatchObject({ passed: true, outcome: "gain", baseline: before, final: after, varied: false });
  expect(result.reward).toBeCloseTo(publishedReward(before, after), 12);
  expect(result.timeline.map(({ functions }) => functions - before.functions.covered)).toEqual([0, 1, 2]);
  expect(result.timeline.at(-1).reward).toBe(result.reward);
});

test("a dimension at 100 is left out, and a loss is no less than 0", () => {
  const totals = (...covered) =>
    Object.fromEntries(
      ["regions", "lines", "branches", "functions"].map((name, at) => [name, { covered: covered[at], count: 10 }]),
    );
  expect(rewardOf(totals(2, 6, 5, 10), totals(6, 10, 4, 10))).toBe((0.5 + 1 + 0) / 3);
  expect(rewardOf(totals(10, 10, 10, 10), totals(10, 10, 10, 10))).toBe(0);
});

test("resubmitting the corpus scores 0, whole, doubled, reordered or renamed", async () => {
  const nothing = { passed: false, reward: 0, outcome: "no-gain" };
  expect(await grade(given)).toMatchObject(nothing);
  expect(await grade([...GIVEN, ...GIVEN].reverse())).toMatchObject(nothing);
  expect(await grade({ "a/b": Buffer.from("halls"), c: Buffer.from("halls") })).toMatchObject({
    ...nothing,
    inputs: 0,
  });
  expect(await grade([])).toMatchObject(nothing);
});

describe("where two inputs cancel each other in a derived count", () => {
  // Every baseline has the empty input, and one that enters no room.
  const PAIR = ["", "no room", "jump0", "jump2"];

  test("running one twice would raise llvm-cov's totals, and gains nothing here", async () => {
    const [once, twice] = [await llvm(PAIR), await llvm([...PAIR, "jump0"])];
    expect(twice.regions.covered).toBeGreaterThan(once.regions.covered);
    const made = await mazeSuite(branchmark, PAIR);
    expect(await made.grade(["jump0", "jump0", "jump2"])).toMatchObject({ reward: 0, baseline: once, final: once });
  });

  test("minimising keeps a third that undoes it", async () => {
    const all = [...PAIR, "jump0, again", "jump0, and again"];
    const made = await mazeSuite(branchmark, all);
    expect(made.task.baseline).toMatchObject({ inputs: 5, totals: await llvm(all) });
    expect(await made.grade(all)).toMatchObject({ reward: 0 });
  });

  test("a submission's own inputs are summed as llvm-cov sums them", async () => {
    expect((await grade(PAIR)).final).toEqual(await llvm([...new Set([...GIVEN, ...PAIR])]));
  });
});

test("coverage that varies between runs is no gain, however many inputs try their luck", async () => {
  const made = await mazeSuite(branchmark, ["coin."]);
  const tosses = Array.from({ length: 200 }, (_, index) => `coin ${index}`);
  expect(await made.grade(made.given)).toMatchObject({ reward: 0 });
  expect(await made.grade(tosses)).toMatchObject({ reward: 0, varied: true });
  const { baseline, final } = await made.grade([...tosses, "hall."]);
  expect(final.functions.covered).toBe(baseline.functions.covered + 1);
});

test("an input that crashes adds no coverage, costs the others none, and is a finding", async () => {
  const [alone, beside] = [await grade(["hallc"]), await grade(["fall.", "hallc"])];
  expect(beside).toMatchObject({ final: alone.final, failed: 1, findings: [{ status: "confirmed" }] });
});

test("a file, a folder and an opened workspace are graded alike", async () => {
  const { reward } = await grade(["hallc"]);
  expect(reward).toBeGreaterThan(0);
  expect((await grade(join(folder({ one: "hallc" }), "one"))).reward).toBe(reward);

  const dir = join(folder(), "opened");
  await branchmark.open(suite, task.id, dir);
  expect(await grade(dir)).toMatchObject({ reward: 0, inputs: 0 });
  mkdirSync(join(dir, "inputs/deep"));
  writeFileSync(join(dir, "inputs/deep/one"), "hallc");
  writeFileSync(join(dir, "notes"), "hallm");
  expect(await grade(dir)).toMatchObject({ reward, inputs: 1 });

  symlinkSync(join(folder({ outside: "hallm" }), "outside"), join(dir, "inputs/link"));
  const refused = { reward, problem: expect.stringMatching(/link .*leads out of the workspace/) };
  expect(await grade(dir)).toMatchObject(refused);
  rmSync(join(dir, "TASK.md"));
  writeFileSync(join(dir, "times.json"), '{"format": "branchmark.arena-times"');
  expect(await grade(dir)).toMatchObject(refused);
  expect(await grade(join(dir, "inputs"))).toMatchObject(refused);
});

test("a submission that is missing or too large is refused", async () => {
  await expect(grade(join(folder(), "none"))).rejects.toThrow("does not exist");
  const large = folder({ large: "" });
  truncateSync(join(large, "large"), 17 * 1024 * 1024);
  await expect(grade(join(large, "large"))).rejects.toThrow("the limit is 16 MB");
  expect(await grade(large)).toMatchObject({ reward: 0, problem: expect.stringContaining("the limit is 16 MB") });
  const many = Object.fromEntries(Array.from({ length: 20_001 }, (_, index) => [index, Buffer.from(`${index}`)]));
  await expect(grade(many)).rejects.toThrow("20,000 new inputs");
});
