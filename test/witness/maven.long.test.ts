// From `init` to a grade, on a Maven project whose bug is in one module and whose test is in another.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { mavenTest } from "../../bench/maven.js";
import { packageFile } from "../../src/support/package-files.js";
import { dependency, JUNIT4, plugin, pom } from "../java-targets/fixtures.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { library } from "../support/product.js";
import { STOCK, witnessSuite } from "../support/stock.js";

useSharedMavenRepository();
const branchmark = library();
const elsewhere = library({ cacheDir: folder() });

const TEST = "app/src/test/java/app/TillTest.java";
const WITNESS = `package app;
import static org.junit.Assert.assertEquals;
public class TillTest { @org.junit.Test public void charges() { assertEquals(20, Till.charge(2)); } }`;
const noProcessors = plugin("maven-compiler-plugin", "3.13.0", "<configuration><proc>none</proc></configuration>");
const discover = plugin("maven-compiler-plugin", "3.13.0", "<configuration><proc>full</proc></configuration>");
const FILES = {
  "pom.xml": pom("parent", {
    rest: "<packaging>pom</packaging><modules><module>stamp</module><module>core</module><module>app</module></modules>",
  }),
  "stamp/pom.xml": pom("stamp", { plugins: [noProcessors] }),
  "stamp/src/main/java/stamp/Stamper.java": readFileSync(packageFile("test/java-targets/sources/Stamper.java")),
  "stamp/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "stamp.Stamper\n",
  "core/pom.xml": pom("core", {
    dependencies: [dependency("demo:stamp:1", "<scope>provided</scope>")],
    plugins: [discover],
  }),
  "core/src/main/java/stock/Pricing.java": STOCK["src/stock/Pricing.java"]
    .replace("public final class", "@Deprecated\npublic final class")
    .replace("private Pricing() {}", "private Pricing(demo.PricingStamp generated) {}"),
  "app/pom.xml": pom("app", { dependencies: [dependency("demo:core:1", ""), dependency(JUNIT4)] }),
  "app/src/main/java/app/Till.java":
    "package app; class Till { static int charge(int count) { return stock.Pricing.total(count, () -> 10); } }",
  [TEST]: WITNESS,
};

test("the verdict is Maven's own on both twins, and the suite works from another cache", async () => {
  const project = folder(FILES);
  await branchmark.init(project);
  const { suite, tasks } = await witnessSuite(branchmark, { bugType: ["guard-inversion"], depth: [1] }, project);
  expect(tasks).toMatchObject([{ file: "core/src/main/java/stock/Pricing.java", contextLength: 2 }]);
  const [{ id, testPath }] = tasks;
  expect(testPath).toBe(join(dirname(TEST), "BugTest.java"));

  const dir = join(folder(), "workspace");
  await branchmark.open(suite, id, dir);
  writeFileSync(join(dir, testPath), WITNESS.replace(basename(TEST, ".java"), "BugTest"));
  const moved = join(folder(), "moved");
  cpSync(suite, moved, { recursive: true });
  expect(await elsewhere.grade(moved, id, dir)).toMatchObject({ outcome: "exposed" });

  const [, command] = /runs the test with `(.*)`/.exec(readFileSync(join(dir, "TASK.md"), "utf8"));
  const withRepository = `${command} '-Dmaven.repo.local=${join(tmpdir(), `branchmark test maven ${process.getuid()}`)}'`;
  expect(await mavenTest(dir, withRepository)).toBe("failed");
  execFileSync("git", ["apply", join(suite, "private/tasks", id, "fix.patch")], { cwd: dir });
  expect(await mavenTest(dir, withRepository)).toBe("passed");
});
