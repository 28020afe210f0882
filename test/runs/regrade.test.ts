import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { cli, library } from "../support/product.js";
import { recordsSuite } from "../support/records.js";
import { storedTrials } from "../support/trials.js";

const branchmark = library();
const { suite } = await recordsSuite(branchmark);
const first = join(folder(), "run");
await branchmark.run({ suite, agents: ["oracle", "nop"], out: first });

/** A copy of the run, with the folder of each trial. */
async function copyOfRun() {
  const run = join(folder(), "run");
  cpSync(first, run, { recursive: true });
  const trials = await storedTrials(run);
  const [oracle, nop] = ["oracle", "nop"].map((name) => trials.find(({ trial }) => trial.agent === name).dir);
  return { run, oracle, nop, regrade: (options = {}) => branchmark.regrade(run, { suite, ...options }) };
}

const recordIn = (dir) => JSON.parse(readFileSync(join(dir, "trial.json"), "utf8"));

function edit(dir, change) {
  const trial = recordIn(dir);
  change(trial);
  writeFileSync(join(dir, "trial.json"), JSON.stringify(trial));
}

const toVersion1 = (dir) =>
  edit(dir, (trial) => {
    trial.version = 1;
    delete trial.attempts[0].submission;
  });

const giveGrade = (dir, grade) =>
  edit(dir, (trial) => {
    trial.grade = grade;
    trial.attempts[0].grade = grade;
  });

const LOSSES = {
  "its file is lost": (dir) => rmSync(join(dir, "submission/final_seed")),
  "its folder is lost": (dir) => rmSync(join(dir, "submission"), { recursive: true }),
  "its file has changed": (dir) => writeFileSync(join(dir, "submission/final_seed"), "RFL"),
};

test.each([
  ["its file is lost", 2, "has 0 files, and had 1"],
  ["its folder is lost", 2, "is missing"],
  ["its file has changed", 2, "has changed since"],
  ["its file is lost", 1, "has lost its files"],
  ["its folder is lost", 1, "is missing"],
  ["its file has changed", 1, "would fall from 2 to"],
])("a trial keeps its grade when %s, in version %i", async (loss, version, message) => {
  const { oracle, nop, regrade } = await copyOfRun();
  if (version === 1) [oracle, nop].forEach(toVersion1);
  const before = recordIn(oracle);
  LOSSES[loss](oracle);
  // Git keeps no empty folder.
  rmSync(join(nop, "submission"), { recursive: true });
  expect(await regrade()).toMatchObject({ regraded: 1, changed: [], failures: [expect.stringContaining(message)] });
  expect(recordIn(oracle)).toEqual(before);
});

test("--trust-files lets a reward of version 1 fall, unless nothing is left or there is a digest", async () => {
  const { run, oracle, regrade } = await copyOfRun();
  LOSSES["its file has changed"](oracle);
  expect((await regrade({ trustFiles: true })).failures).toHaveLength(1);
  toVersion1(oracle);
  expect(await cli(["regrade", run, "--suite", suite])).toMatchObject({ code: 1 });
  expect(await cli(["regrade", run, "--suite", suite, "--trust-files"])).toMatchObject({ code: 0 });
  expect(recordIn(oracle)).toMatchObject({ grade: { passed: false }, replaced: [{ grade: { reward: 2 } }] });

  const other = await copyOfRun();
  toVersion1(other.oracle);
  LOSSES["its file is lost"](other.oracle);
  expect((await other.regrade({ trustFiles: true })).failures).toHaveLength(1);
});

test("each grade that a regrade replaces is kept, and one that stays adds nothing", async () => {
  const { oracle, nop, regrade } = await copyOfRun();
  const wrong = [0, 1].map((reward) => ({ passed: false, reward, normalized: 0, outcome: "constraint-failure" }));
  for (const grade of wrong) {
    giveGrade(oracle, grade);
    expect((await regrade()).changed).toMatchObject([{ before: { reward: grade.reward }, after: { reward: 2 } }]);
  }
  await regrade();
  expect(recordIn(oracle).replaced).toMatchObject(wrong.map((grade) => ({ grade, attempts: [grade] })));
  expect(recordIn(nop)).not.toHaveProperty("replaced");
});
