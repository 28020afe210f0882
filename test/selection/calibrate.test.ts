import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fresh } from "../splits/commands.js";
import { cli, library } from "../support/product.js";
import { recordsSuite, recordsTarget, timedCorpus } from "../support/records.js";
import { madeUpRun, winner } from "./fixtures.js";

const branchmark = library();
const original = await recordsSuite(branchmark, 50);
const [a, b, c] = original.tasks.map(({ id }) => id);

const copy = async (suite = original.suite, filters = {}) =>
  (await branchmark.select({ suite, out: fresh(), ...filters })).suite;
const play = async (suite, agents, tasks, more = {}) =>
  (await branchmark.run({ suite, agents, tasks, out: fresh(), jobs: 1, ...more })).run;
const indexOf = (suite) => readFileSync(join(suite, "suite.json"), "utf8");

async function ratesOf(suite) {
  const rated = (await branchmark.tasks(suite)).filter(({ ratedOn }) => ratedOn);
  return Object.fromEntries(rated.map(({ id, solveRate }) => [id, solveRate]));
}

describe("solve rates", () => {
  test("each contestant weighs the same, and baselines, errors and copies of a trial count for nothing", async () => {
    const suite = await copy();
    const broken = { name: "often", run: () => Promise.reject(new Error("The provider is down.")) };
    const often = await play(suite, [winner("often", 3)], [a], { samples: 4 });
    const others = await play(suite, [winner("never", 0), broken, "oracle", "nop"], [a, b]);
    const baselines = await play(suite, ["oracle"], [c]);
    const twin = fresh();
    cpSync(often, twin, { recursive: true });
    const before = indexOf(suite);

    const { code, stdout } = await cli(["calibrate", suite, often, often, twin, others, baselines]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("of 2 tasks, from 6 trials")]);
    expect(await ratesOf(suite)).toEqual({ [a]: (0.75 + 0) / 2, [b]: 0 });
    expect((await cli(["tasks", suite])).stdout).toMatch(new RegExp(`${a} +reach +0.375 +5 .*${c} +reach +- +0 `, "s"));
    expect(indexOf(suite)).toBe(before);

    await branchmark.calibrate(suite, [often, others], { where: { agent: ["often"] }, replace: true });
    expect(await ratesOf(suite)).toEqual({ [a]: 0.75 });
    await expect(branchmark.calibrate(suite, [baselines], { replace: true })).rejects.toThrow("do not count");
    await expect(branchmark.calibrate(suite, [often], { where: { model: ["x"] } })).rejects.toThrow(
      "model=x matches no",
    );
    await expect(branchmark.calibrate(suite, [often], { where: { size: ["x"] } })).rejects.toThrow('field "size"');
    expect(await ratesOf(suite)).toEqual({ [a]: 0.75 });
  });

  test("two runs of one command both count, and a later calibration replaces the rates that it covers", async () => {
    const suite = await copy();
    const runs = [await play(suite, [winner("model", 0)], [a, b]), await play(suite, [winner("model")], [a])];
    await branchmark.calibrate(suite, runs);
    expect(await ratesOf(suite)).toEqual({ [a]: 0.5, [b]: 0 });
    expect(await branchmark.calibrate(suite, runs.slice(1))).toMatchObject({ kept: 1 });
    expect(await ratesOf(suite)).toEqual({ [a]: 1, [b]: 0 });
  });

  test("a run of another suite counts for the same tasks, and a moved suite can be named", async () => {
    const [whole, part] = [await copy(), await copy(original.suite, { tasks: [a, b] })];
    const [ofWhole, ofPart] = [
      await play(whole, [winner("model")], [a, c]),
      await play(part, [winner("model", 0)], [a]),
    ];
    await branchmark.calibrate(part, [ofWhole, ofPart]);
    expect(await ratesOf(part)).toEqual({ [a]: 0.5 });

    renameSync(part, `${part} moved`);
    await expect(branchmark.calibrate(whole, [ofPart])).rejects.toThrow("--suite");
    await branchmark.calibrate(whole, [ofPart], { suites: [`${part} moved`] });
    expect(await ratesOf(whole)).toEqual({ [a]: 0 });
  });

  test("a target's name does not matter, and its definition does", async () => {
    const corpus = [timedCorpus({ RFN2: 0, RFLtab: 10, "RFL[[tab": 20, "RFL[[tak": 30 })];
    const mine = async (manifest) =>
      (await branchmark.make({ kind: "reach", targets: [recordsTarget(manifest)], out: fresh(), corpus, count: 1 }))
        .suite;
    const run = await play(original.suite, [winner("model")], [a]);
    const renamed = await branchmark.calibrate(await mine({ name: "renamed" }), [run]);
    expect(Object.keys(renamed.solveRates)).toEqual([expect.stringMatching(/^renamed-/)]);
    const hinted = await mine({ inputFormat: "RFL[[tak is a good start." });
    await expect(branchmark.calibrate(hinted, [run])).rejects.toThrow("has no trial of a task that");
  });

  test("merge and split keep them", async () => {
    const suite = await copy();
    await branchmark.calibrate(suite, [await play(suite, [winner("model", 1)], [a, b])]);
    const merged = await branchmark.merge({ suites: [original.suite, suite], out: fresh() });
    const { train, test: held } = await branchmark.split({ suite: merged.suite, by: "function", out: fresh() });
    expect({ ...(await ratesOf(train.suite)), ...(await ratesOf(held.suite)) }).toEqual({ [a]: 1, [b]: 0 });
  });

  test("an arena task has its mean reward, though any gain passes", async () => {
    const [{ id }] = await branchmark.tasks("starter:arena");
    const ratesFrom = [await madeUpRun("starter:arena", { [id]: [0.1, 0.2] })];
    const rated = await branchmark.tasks("starter:arena", { ratesFrom, solved: "0.15..0.15" });
    expect(rated).toMatchObject([{ id, solveRate: 0.15 }]);
  });

  test("a damaged file of rates is named, and --replace mends it", async () => {
    const suite = await copy();
    writeFileSync(join(suite, "solve-rates.json"), "{");
    await expect(branchmark.tasks(suite)).rejects.toThrow("solve-rates.json is damaged");
    await branchmark.calibrate(suite, [await play(suite, [winner("model")], [a])], { replace: true });
    expect(await ratesOf(suite)).toEqual({ [a]: 1 });
  });
});

test("only a whole panel that was asked for changes a score", async () => {
  const { suite, ids } = await branchmark.select({ suite: "starter:crash", count: 2, out: fresh() });
  const [easy, hard] = ids;
  const partial = await madeUpRun(suite, { [easy]: [0] });
  const whole = await madeUpRun(suite, { [easy]: [1], [hard]: [0] });
  const ofStarter = await madeUpRun("starter:crash", { [easy]: [1], [hard]: [1] });
  const score = async () => (await branchmark.report([whole])).rows[0].score;

  expect((await branchmark.calibrate(suite, [partial])).warnings).toEqual([
    expect.stringContaining("no grade for 1 task"),
  ]);
  await branchmark.calibrate(suite, [ofStarter]);
  await branchmark.calibrate(suite, [whole], { ratesOnly: true });
  expect([await score(), await ratesOf(suite)]).toEqual([1 / 2, { [easy]: 1, [hard]: 0 }]);

  expect((await cli(["calibrate", suite, whole])).stdout).toContain("now weight the scores");
  expect(await score()).toBe(1 / 6);
  const later = await madeUpRun(suite, { [easy]: [1], [hard]: [1] });
  expect(await branchmark.calibrate(suite, [later])).toMatchObject({ frozePanel: false, difficulty: { [hard]: 5 } });
  await expect(branchmark.calibrate(suite, [partial], { replace: true })).rejects.toThrow("cannot replace the panel");
  expect([await score(), await ratesOf(suite)]).toEqual([1 / 6, { [easy]: 1, [hard]: 1 }]);

  const hardest = await copy(suite, { where: { difficulty: ["5"] } });
  expect(JSON.parse(indexOf(hardest)).panel.difficulty).toEqual({ [hard]: 5 });
  await branchmark.calibrate(suite, [later], { replace: true });
  expect(await score()).toBe(1 / 2);
});
