import { describe, expect, test } from "vitest";
import { crash } from "../../src/kinds/crash/kind.js";
import { footprintOf } from "../../src/kinds/witness/footprint.js";
import { projectOf } from "../../src/kinds/witness/project.js";
import { Suite } from "../../src/suites/suite.js";
import { knownBugsTarget } from "../crash/targets.js";
import { FEES, feesTarget } from "../support/fees.js";
import { corpus, fixtureTarget } from "../support/fixtures.js";
import { library, testContext } from "../support/product.js";
import { functionsOf, suiteCommands } from "./commands.js";
import { overlap } from "./overlap.js";

const branchmark = library();
const context = testContext();
const { make, split } = suiteCommands(branchmark);

describe("crash tasks", () => {
  test("a crash task is about the functions that its fixes change, or the one that it was injected into", async () => {
    const given = await make("crash", knownBugsTarget(), { from: ["given"] });
    const whole = await Suite.open(given);
    const { functions } = await crash.footprint(await whole.load(context, whole.ids[0]));
    expect(functions.map(({ name }) => name)).toEqual(["fill", "use_after_free"]);
    await expect(make("crash", knownBugsTarget(), { from: ["given", "fixes"], exclude: [given] })).rejects.toThrow(
      "No crash task could be made",
    );
    const options = {
      from: ["injected"],
      corpus: [corpus(["r1", "r4", "s0", "s2", "c:", "cx", "lx"])],
      count: 1,
      easy: true,
    };
    const ledger = fixtureTarget("ledger", { crash: { leaks: true } });
    const train = await make("crash", ledger, options);
    const made = await make("crash", ledger, { ...options, exclude: [train] });
    expect(overlap(await branchmark.tasks(train), await branchmark.tasks(made))).toEqual(["program"]);
  });
});

describe("witness tasks", () => {
  const options = { bugType: ["guard-inversion"], operators: ["helper-call"], depth: [0, 1], variants: true, jobs: 1 };

  test("a bug keeps its function when an operator moves it, in a split and for --exclude", async () => {
    const suite = await make("witness", feesTarget(), { ...options, count: 4 });
    const tasks = await branchmark.tasks(suite);
    const moved = tasks.find((task) => !FEES.includes(task.function));
    const home = tasks.find(({ family, depth }) => family === moved.family && depth === 0).function;
    const loaded = await (await Suite.open(suite)).load(context, moved.id);
    expect(footprintOf(await projectOf(context, loaded.target), loaded).functions.map(({ name }) => name)).toEqual([
      moved.function,
      home,
    ]);
    const [train, rest] = await split(suite, "family", { testShare: 0.5 });
    expect([train.length, rest.length]).toEqual([2, 2]);
    expect(overlap(train, rest)).not.toContain("family");

    const made = await make("witness", feesTarget(), { ...options, depth: [0], count: 3, exclude: [suite] });
    expect([...functionsOf(await branchmark.tasks(made))]).toEqual(
      FEES.filter((name) => !functionsOf(tasks).has(name)),
    );
  });
});
