import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { isNative } from "../../src/languages/native/definition.js";
import { loadTarget } from "../../src/loading/load.js";
import { catalogManifests } from "../../src/loading/manifest.js";
import { publishedReward, storedInputs, trialIn } from "../arena/fixtures.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { llvmTotals } from "../support/llvm-cov.js";
import { library, testContext } from "../support/product.js";

const VARIATION_RUNS = 10;

const branchmark = library();
const context = testContext();
const native = (await catalogManifests()).filter(isNative).map(({ name }) => name);

describe.each(native)("arena: %s", (name) => {
  const [suite, run] = [join(folder(), "suite"), join(folder(), "run")];
  const made = {};
  // A short campaign leaves the reference something to find.
  beforeAll(async () => {
    await branchmark.make({ kind: "arena", targets: [name], out: suite, time: "500ms", referenceTime: "15s" });
    const [task] = await branchmark.tasks(suite);
    expect(task.proven).toBe(true);
    const baseline = await storedInputs(context, suite, task, "baseline");
    const reference = await storedInputs(context, suite, task, "reference");
    Object.assign(made, { task, baseline, reference });
  });

  test("oracle and fuzzer gain, and nop does not", async () => {
    await branchmark.run({ suite, agents: ["oracle", "nop", "fuzzer"], time: "15s", out: run });
    expect(["oracle", "nop", "fuzzer"].map((agent) => trialIn(run, agent).trial.grade?.passed)).toEqual([
      true,
      false,
      true,
    ]);
  });

  test("the reward is the one that llvm-cov gives for the same files", async () => {
    const { task, baseline, reference } = made;
    const grade = await branchmark.grade(suite, task.id, corpus(reference));
    expect(grade.failed).toBe(0);
    const target = await loadTarget(context, name);
    const [before, after] = [corpus(baseline), corpus([...baseline, ...reference])];

    // Where coverage depends on addresses or the clock, llvm-cov's own figures vary, and ours must lie among them.
    const runs = { before: [], after: [] };
    const rewards = () => runs.before.flatMap((first) => runs.after.map((second) => publishedReward(first, second)));
    const range = () => [Math.min(...rewards()), Math.max(...rewards())];
    const matches = () => range()[0] - 1e-12 <= grade.reward && grade.reward <= range()[1] + 1e-12;
    do {
      runs.before.push(await llvmTotals(context, target, before));
      runs.after.push(await llvmTotals(context, target, after));
    } while (!matches() && runs.before.length < VARIATION_RUNS);

    const theirs = `llvm-cov ${[...new Set(range())].join(" to ")} in ${runs.before.length} runs`;
    console.log(`${name}, ${baseline.length} + ${reference.length} inputs: reward ${grade.reward} (${theirs})`);
    expect(matches()).toBe(true);
  });

  test("resubmitting the corpus scores 0, and so does the campaign that it was minimised from", async () => {
    const { task, baseline } = made;
    const campaign = join(suite, "private/work", name, "arena/libfuzzer-seed-0-campaign-1/inputs");
    for (const inputs of [corpus(baseline), corpus([...baseline, ...baseline].reverse()), campaign])
      expect(await branchmark.grade(suite, task.id, inputs)).toMatchObject({ reward: 0, passed: false });
  });
});
