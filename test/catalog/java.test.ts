import { expect, test } from "vitest";
import { catalogManifests } from "../../src/targets/catalog.js";
import { javaLayout } from "../../src/targets/java/prepare.js";
import { loadTarget } from "../../src/targets/load.js";
import { compileAndRun } from "../java-targets/fixtures.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";

useSharedMavenRepository();
const context = testContext();
const names = (await catalogManifests()).flatMap(({ name, language }) => (language === "java" ? [name] : []));

test.each(names)("%s compiles in an agent's sandbox from its layout alone", async (name) => {
  const target = await loadTarget(context, name);
  expect(target.project.libraries.filter(({ coordinate }) => !coordinate)).toEqual([]);
  const layout = await javaLayout(context, target);
  expect(await compileAndRun(context, layout, `${name}-test`, ["-version"])).toContain("Runtime Environment");
});
