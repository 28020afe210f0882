import { expect, test } from "vitest";
import { subjectOf } from "../../src/kinds/subjects.js";
import { javaLayout } from "../../src/languages/java/build/prepare.js";
import { loadTarget } from "../../src/loading/load.js";
import { catalogManifests } from "../../src/loading/manifest.js";
import { withRunner } from "../crash/jvm-targets.js";
import { compileAndRun } from "../java-targets/fixtures.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";

useSharedMavenRepository();
const context = testContext();
const manifests = (await catalogManifests()).filter(({ language }) => language === "java");
const names = manifests.map(({ name }) => name);

test.each(names)("%s compiles in an agent's sandbox from its layout alone", async (name) => {
  const target = await loadTarget(context, name);
  expect(target.project.libraries.filter(({ coordinate }) => !coordinate)).toEqual([]);
  const layout = await javaLayout(context, target);
  expect(await compileAndRun(context, layout, `${name}-test`, ["-version"])).toContain("Runtime Environment");
});

test.each(manifests.filter(({ harness }) => harness))("the seeds of $name run clean", async ({ name }) => {
  const subject = await subjectOf(context, await loadTarget(context, name));
  expect(subject.seeds.length).toBeGreaterThan(0);
  await withRunner(subject, async (runner) => {
    for (const seed of subject.seeds) {
      const { ended, output } = await runner.run(seed.bytes, 0);
      expect(ended, `${seed.name}: ${output.stderr}`).toBe("clean");
    }
  });
});
