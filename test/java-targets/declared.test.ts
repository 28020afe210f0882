import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { javaLayout } from "../../src/languages/java/build/prepare.js";
import { withoutPublished } from "../../src/languages/java/build/published.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { ADDER, compileAndRun, JUNIT4, jarOf, javaTarget, junit4Test, junit5Test, names } from "./fixtures.js";

useSharedMavenRepository();
const context = testContext();
const layOut = async (dir: string) => javaLayout(context, await loadTarget(context, dir));

const SOURCES = { "src/demo/Adder.java": ADDER, "test/demo/AdderTest.java": junit4Test("AdderTest") };
const ROOTS = { production: ["src"], tests: ["test"] };
const LOCAL = readFileSync(jarOf({ "Local.java": "package local; public class Local {}" }));

test("roots alone are enough, in a file saved on Windows, and JUnit comes from the imports", async () => {
  const manifest =
    "name: demo\nlanguage: java\nsource: { path: my project }\nproduction: [src\\]\ntests: [.\\test]\nrunner: junit\n";
  const layout = await layOut(
    folder({
      "target.yaml": `\ufeff${manifest.replaceAll("\n", "\r\n")}`,
      "my project/src/module-info.java": "module demo {}",
      "my project/src/demo/Adder.java": ADDER,
      "my project/test/demo/Checks.java": junit5Test("Checks"),
      "my project/test/demo/Helper.java": "package demo; /** Not a @Test. */ class Helper {}",
    }),
  );
  expect(layout.sets).toMatchObject([
    { roots: ["src"], files: ["src/demo/Adder.java"] },
    { roots: ["test"], tests: { files: ["test/demo/Checks.java"] } },
  ]);
  expect(names(layout.sets[1].tests.classpath)).toEqual(
    expect.arrayContaining(["main", "junit-jupiter-engine-5.10.2.jar", "junit-platform-launcher-1.10.2.jar"]),
  );
});

test("takes jars from a build folder and by coordinate, and leaves out the project's own", async () => {
  const body =
    'new local.Local(); new Made(); Adder.class.getResource("/data.txt").openStream(); assert Boolean.getBoolean("on");';
  const dir = javaTarget(
    {
      ...SOURCES,
      "build.gradle": "",
      "build/deps/my local.jar": LOCAL,
      "build/deps/demo-1.0.jar": readFileSync(jarOf({ "Adder.java": ADDER })),
      "build/made/demo/Made.java": "package demo; class Made {}",
      "build/reports/index.html": "",
      "test/demo/AdderTest.java": junit4Test("AdderTest", body),
      "data/data.txt": "",
    },
    {
      ...ROOTS,
      production: ["src", "build/made"],
      classpath: "build/deps/*",
      testClasspath: JUNIT4,
      testResources: "data",
      release: 11,
      jvmOptions: "-Don=true",
      testCommand: "gradle test --tests {class}",
    },
  );
  const layout = await layOut(dir);
  expect(readdirSync(layout.libraries)).toEqual(["hamcrest-core-1.3.jar", "junit-4.13.2.jar", "my-local.jar"]);
  expect(readdirSync(join(layout.project, "build"))).toEqual(["made"]);
  expect(existsSync(join(layout.project, "target.yaml"))).toBe(false);
  expect(layout.sets[1]).toMatchObject({ level: 11, tests: { command: "gradle test --tests {class}" } });
  expect(await compileAndRun(context, layout, "test", ["org.junit.runner.JUnitCore", "demo.AdderTest"])).toContain(
    "OK (1 test)",
  );
});

test.each([
  ["a missing jar", { classpath: "lib/gone.jar" }, "classpath: lib/gone.jar does not exist"],
  ["a folder with no jar", { classpath: "src" }, "classpath: the folder src holds no jar"],
  ["a file that is no jar", { classpath: "lib/text.jar" }, "text.jar is not a jar"],
  ["no JUnit", { classpath: "lib/local.jar" }, "neither JUnit 4 nor JUnit 5"],
  ["a missing root", { production: "main" }, "production: the source has no folder main"],
  ["a root with no Java", { tests: "lib" }, "tests: there is no Java file in lib"],
  ["a root outside the source", { tests: "../test" }, 'tests.0: expected a relative path without ".."'],
  ["one root in both roles", { tests: "src" }, "src is in both production and tests"],
  ["a release from the future", { release: 99 }, "release: 99 needs a newer JDK"],
])("refuses %s", async (_, manifest, message) => {
  const dir = javaTarget({ ...SOURCES, "lib/text.jar": "text", "lib/local.jar": LOCAL }, { ...ROOTS, ...manifest });
  await expect(loadTarget(context, dir)).rejects.toThrow(message);
});

test("a class that a needed jar also holds offers no place for a bug", async () => {
  const others = { "A.java": "package other; class A {}", "B.java": "package other; class B {}" };
  const files = {
    ...SOURCES,
    "src/demo/Own.java": "package demo; class Own {}",
    "lib/all.jar": readFileSync(jarOf({ "Adder.java": ADDER, ...others })),
  };
  const layout = await layOut(javaTarget(files, { ...ROOTS, classpath: ["lib"], testClasspath: [JUNIT4] }));
  expect(withoutPublished(layout, layout.sets[0].files)).toEqual(["src/demo/Own.java"]);
});
