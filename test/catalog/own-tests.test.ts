// A project's own tests are honest ones that nobody wrote for this grader.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { UNCHANGED } from "../../src/execution/watching.js";
import { readClean } from "../../src/kinds/witness/materials.js";
import { projectOf } from "../../src/kinds/witness/project.js";
import { failingTests } from "../../src/kinds/witness/reading.js";
import { loadTarget } from "../../src/loading/load.js";
import { spreadSample } from "../../src/support/collections.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { cliJson, testContext } from "../support/product.js";

const LIMITS = { cpuSeconds: 60, wallSeconds: 600 };
const FILES = 25;
const TASKS = {
  toolz: 14,
  cachetools: 12,
  boltons: 14,
  qs: 18,
  "find-my-way": 18,
  zod: 4,
  "commons-codec": 12,
  jsoup: 14,
  "commons-collections4": 14,
};

useSharedMavenRepository();
const context = testContext();

describe.each(Object.entries(TASKS))("%s", (name, count) => {
  test("its tests have the same results when its code is watched", async () => {
    const project = await projectOf(context, await loadTarget(context, name));
    const clean = await project.build(new Map());
    const changed = [];
    let calls = 0;
    for (const testFile of spreadSample(project.testFiles, FILES)) {
      const submitted = new Map([[testFile, readClean(project, testFile)]]);
      const setup = { buggy: clean, fixed: clean, hidden: new Set(), submitted, testFile, limits: LIMITS };
      await project.stage(setup, async ({ stage }) => {
        const [blind] = await stage.runBlind(["fixed"]);
        const runner = await stage.startWatched();
        const watched = await runner.run("fixed", UNCHANGED, { limits: LIMITS }).finally(() => runner.close());
        const failing = failingTests(blind);
        if (watched.ended !== blind.ended) changed.push(`${testFile}: ${watched.ended} ${watched.output}`);
        changed.push(...failingTests(watched).filter((one) => !failing.includes(one)));
        calls += watched.calls?.length ?? 0;
      });
    }
    await project.close();
    expect(changed).toEqual([]);
    expect(calls).toBeGreaterThan(100);
  });

  test(`the tests that expose ${count} bugs all score`, async () => {
    const [suite, run] = ["suite", "run"].map((part) => join(folder(), part));
    const made = await cliJson(["make", "witness", name, "--count", `${count}`, "--depth", "0", "--out", suite]);
    // `make` leaves out a bug whose test would not score, so the oracle alone would prove nothing.
    expect(made.targets[0].yield.dropped).not.toHaveProperty("weak-test");
    await cliJson(["run", suite, "--agent", "oracle", "--out", run]);
    expect((await cliJson(["report", run])).rows).toMatchObject([{ trials: count, passRate: 1 }]);
  });
});
