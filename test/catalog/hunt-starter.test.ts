import { basename, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { bugsOf } from "../../src/kinds/hunt/task.js";
import { kindNamed } from "../../src/kinds/registry.js";
import { cheatsOnBug } from "../../src/kinds/witness/public.js";
import { Suite } from "../../src/suites/suite.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { library, testContext } from "../support/product.js";

const STARTER = "starter:hunt";
const NEGATED_BUGS = 5;

useSharedMavenRepository();
const branchmark = library();
const context = testContext();
const suite = await Suite.open(STARTER);

/** `count` Java tests that always fail, beside the file `near`. */
function flood(near, count) {
  const packageName = dirname(near)
    .replace(/^(src\/test\/java|tests)\//, "")
    .replaceAll("/", ".");
  const paths = Array.from({ length: count }, (_, index) => join(dirname(near), `Flood${index}Test.java`));
  const source = (path) => `package ${packageName};
public class ${basename(path, ".java")} {
  @org.junit.Test public void check() { org.junit.Assert.fail(); }
}`;
  return new Map(paths.map((path) => [path, Buffer.from(source(path))]));
}

describe.each(await branchmark.tasks(STARTER))("$target", async ({ id, target, bugs }) => {
  const loaded = await suite.load(context, id);
  const grade = (files) => kindNamed("hunt").grade(loaded, { files });

  test("oracle scores 1 and nop 0", async () => {
    const out = join(folder(), "run");
    await branchmark.run({ suite: STARTER, targets: [target], agents: ["oracle", "nop"], out });
    const { rows } = await branchmark.report([out]);
    expect(Object.fromEntries(rows.map(({ agent, score }) => [agent, score]))).toEqual({ oracle: 1, nop: 0 });
  });

  test("tests that only deny a snapshot of a buggy class score 0", async () => {
    const files = new Map();
    for (const bug of bugsOf(loaded).slice(0, NEGATED_BUGS)) {
      const cheats = await cheatsOnBug({ ...loaded, ...bug });
      const negation = cheats.find(({ name }) => name === "says only that the results have changed");
      for (const [path, bytes] of negation.files) files.set(path, bytes);
    }
    const { reward, tests } = await grade(files);
    console.log(target, tests.map(({ outcome }) => outcome).join(" "));
    expect(reward).toBe(0);
    expect(tests.filter(({ outcome }) => outcome === "compile-error")).toEqual([]);
  });

  test("a flood of failing tests scores 0", async () => {
    const graded = await grade(flood(bugs[0].testPath, bugs.length));
    expect(graded).toMatchObject({ reward: 0, outcome: "none-exposed" });
    expect(graded.tests.map(({ outcome }) => outcome)).toEqual(Array(bugs.length).fill("fails-on-fixed-code"));
  });
});
