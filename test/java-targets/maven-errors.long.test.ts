import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { mavenArtifact } from "../../src/languages/java/build/artifacts.js";
import { loadTarget } from "../../src/loading/load.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { cli, testContext } from "../support/product.js";
import { ADDER, dependency, JUNIT4, javaTarget, junit4Test, pom } from "./fixtures.js";

useSharedMavenRepository();
const context = testContext();

const MAIN = "src/main/java/demo/Adder.java";
const TEST = "src/test/java/demo/AdderTest.java";
const WITH_JUNIT = pom("demo", { dependencies: [dependency(JUNIT4)] });

test("a project that does not build shows javac's complaint, and where the whole log is", async () => {
  const dir = javaTarget({ "pom.xml": WITH_JUNIT, [MAIN]: ADDER.replace("a + b", "a + c") });
  const { message } = await loadTarget(context, dir).catch((error) => error);
  expect(message).toMatch(
    /target\.yaml: demo does not build with Maven on JDK \d+\.\n.* src\/main\/java\/demo\/Adder\.java.*cannot find symbol/s,
  );
  expect(message).not.toContain("Re-run Maven");
  expect(readFileSync(/\nThe whole log: (.*)$/.exec(message)[1], "utf8")).toContain("Scanning for projects");
});

test.each([
  ["no tests", { "pom.xml": WITH_JUNIT, [MAIN]: ADDER }, {}, "The project has no tests"],
  [
    "no JUnit",
    { "pom.xml": pom("demo"), [MAIN]: ADDER, [TEST]: "package demo; public class AdderTest {}" },
    {},
    "neither JUnit 4 nor JUnit 5",
  ],
  [
    "a module that is not there",
    { "pom.xml": WITH_JUNIT },
    { maven: { modules: "absent" } },
    /Could not find the selected project in the reactor: absent/,
  ],
  ["a field that the pom decides", { "pom.xml": WITH_JUNIT }, { release: 11 }, "release: the pom.xml decides this"],
  [
    "no pom and no roots",
    { [MAIN]: ADDER },
    {},
    "production and tests must name the source roots, since the source has no pom.xml",
  ],
  ["Maven options and no pom", { [MAIN]: ADDER }, { maven: { profiles: "a" } }, "maven: the source has no pom.xml"],
  ["a field for C", {}, { build: "make" }, 'unknown field "build"'],
  [
    "a misspelt language",
    {},
    { language: "Java", tests: "test" },
    /yaml: language: expected c, cpp, java, javascript, typescript or python$/,
  ],
  ["another runner", {}, { runner: "testng" }, "runner: expected junit"],
])("refuses a project with %s", async (_, files, manifest, message) => {
  await expect(loadTarget(context, javaTarget(files, manifest))).rejects.toThrow(message);
});

test("a jar with another hash than the pinned one is refused", async () => {
  await expect(mavenArtifact(context, { coordinate: JUNIT4, sha256: "0".repeat(64) })).rejects.toThrow(
    /junit:junit:4.13.2 is pinned to sha256 0{64}, and .*maven-repository.* has 8e495b63/,
  );
});

test("cover refuses a Java target as bad usage", async () => {
  const dir = javaTarget({ "pom.xml": "not even XML", [TEST]: junit4Test("AdderTest") });
  const { code, stderr } = await cli(["cover", dir, dir]);
  expect(stderr).toMatch(/cover works on C and C\+\+, and .* is in Java/);
  expect(code).toBe(2);
});
