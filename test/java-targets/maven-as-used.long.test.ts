// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Maven's own placeholders
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { javaProject } from "../../src/languages/java/testing/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { ADDER, dependency, JUNIT4, junit4Test, mavenTarget, plugin, pom } from "./fixtures.js";

useSharedMavenRepository();
const context = testContext();

const MAIN = "src/main/java/demo/Adder.java";
const LIMITS = { cpuSeconds: 30, wallSeconds: 300 };
const compiler = (body) => plugin("maven-compiler-plugin", "3.13.0", `<configuration>${body}</configuration>`);

/** The notes and activities from now until the test ends. */
function events() {
  const seen = [];
  const spy = vi.spyOn(context, "progress").mockImplementation((event) => seen.push(event.text ?? event.id));
  onTestFinished(() => spy.mockRestore());
  return seen;
}

function module(name, { dependencies = [], plugins = [], files = {}, rest = "" } = {}) {
  const own = {
    "pom.xml": pom(name, { dependencies: [dependency(JUNIT4), ...dependencies], plugins, rest }),
    [MAIN]: ADDER,
    "src/test/java/demo/AdderTest.java": junit4Test("AdderTest"),
    ...files,
  };
  return Object.fromEntries(Object.entries(own).map(([path, text]) => [`${name}/${path}`, text]));
}

function reactor(modules) {
  const names = Object.keys(modules).map((name) => `<module>${name}</module>`);
  const files = Object.entries(modules).flatMap(([name, parts]) => Object.entries(module(name, parts)));
  return mavenTarget({
    "pom.xml": pom("parent", { rest: `<packaging>pom</packaging><modules>${names.join("")}</modules>` }),
    ...Object.fromEntries(files),
  });
}

test("modules that cannot be built are left out with a note, and their tests are hidden", async () => {
  const dir = reactor({
    broken: { files: { [MAIN]: ADDER.replace("a + b", "a + c") } },
    user: { dependencies: [dependency("demo:broken:1", "")] },
    // Maven builds this one, with an option that names a path, which is lost.
    odd: {
      plugins: [compiler("<compilerArgs><arg>-sourcepath</arg><arg>${basedir}/more</arg></compilerArgs>")],
      files: { "more/demo/More.java": "package demo; class More {}", [MAIN]: `${ADDER} class Uses { More more; }` },
    },
    sound: {
      files: {
        "here.txt": "",
        "src/test/java/demo/AdderTest.java": junit4Test("AdderTest", 'assert new java.io.File("here.txt").exists();'),
      },
    },
  });
  await loadTarget(context, dir);
  const seen = events();
  const project = await javaProject(context, await loadTarget(context, dir));
  expect(seen).not.toContain("Asking Maven about demo");
  expect(seen.filter((text) => /left out/.test(text))).toEqual([
    expect.stringMatching(
      /^The module broken is left out.*broken\/src\/main\/java\/demo\/Adder\.java.*cannot find symbol/s,
    ),
    "Maven then skipped these modules, which are left out too: user.",
    expect.stringMatching(/^The source set odd-main is left out.*error: cannot find symbol/s),
    "The source set odd-test is left out, since it needs odd-main.",
  ]);
  const testOf = (name) => `${name}/src/test/java/demo/AdderTest.java`;
  expect(project.productionFiles).toEqual([`sound/${MAIN}`]);
  expect(project.testFiles).toEqual([testOf("sound")]);
  // The root's own test belongs to no module.
  const inModules = project.unrunTestFiles.filter((path) => !path.startsWith("src/"));
  expect(inModules).toEqual(["broken", "odd", "user"].map(testOf));
  const run = await project.run("traced", { files: project.testFiles, limits: LIMITS });
  expect([run.tests.length, failuresOf(run)]).toEqual([1, []]);
});

test("an edit that only earns a warning compiles under -Werror, and so does a very long expression", async () => {
  const strict =
    "<failOnWarning>true</failOnWarning><compilerArgs><arg>-Werror</arg><arg>-Xlint:all,-options</arg></compilerArgs>";
  const sum = Array(1500).fill("a").join(" + ");
  const dir = mavenTarget({
    "pom.xml": pom("demo", { dependencies: [dependency(JUNIT4)], plugins: [compiler(strict)] }),
    "src/main/java/demo/Sum.java": `package demo; class Sum { int of(int a) { return ${sum}; } }`,
  });
  const project = await javaProject(context, await loadTarget(context, dir));
  const edited = (text) => project.build(new Map([[MAIN, Buffer.from(text)]]));
  const withWarning = ADDER.replace("a + b", "(int) a - b");
  expect(await edited(withWarning)).not.toHaveProperty("diagnostics");
  const { diagnostics } = await edited(`${withWarning}\nclass Later { int wrong = ""; }`);
  expect(diagnostics).toMatch(/^src\/main\/java\/demo\/Adder\.java:2: error: incompatible types.*warning: \[cast\]/s);
});

test("a build that refuses every Maven but a recent one gets it, with no mvnw", async () => {
  const rule = "<rules><requireMavenVersion><version>[3.9.11]</version></requireMavenVersion></rules>";
  const execution = `<execution><goals><goal>enforce</goal></goals><configuration>${rule}</configuration></execution>`;
  const enforcer = plugin("maven-enforcer-plugin", "3.6.3", `<executions>${execution}</executions>`);
  const dir = mavenTarget({ "pom.xml": pom("demo", { dependencies: [dependency(JUNIT4)], plugins: [enforcer] }) });
  const { project } = await loadTarget(context, dir);
  expect(project.sets.map(({ name }) => name)).toEqual(["demo-main", "demo-test"]);
});

const wrapped = (version, more = "") =>
  mavenTarget({
    "pom.xml": pom("demo", {
      dependencies: [dependency(JUNIT4)],
      build: "<resources><resource><directory>text</directory><filtering>true</filtering></resource></resources>",
    }),
    "text/maven.txt": "${maven.version}",
    ".mvn/wrapper/maven-wrapper.properties": `distributionUrl=https\\://maven.invalid/apache-maven-${version}-bin.zip\r\n${more}`,
  });
const versionUsed = ({ bundle }) => readFileSync(join(bundle, "resources/demo-main/maven.txt"), "utf8");

test.each(["3.3.9", "3.9.11"])("Maven %s is asked where mvnw names it", async (version) => {
  expect(versionUsed(await loadTarget(context, wrapped(version)))).toBe(version);
});

test("the installed Maven is asked, with a note, where mvnw's is not the one that it pins", async () => {
  const seen = events();
  const target = await loadTarget(context, wrapped("3.3.9", `distributionSha256Sum=${"0".repeat(64)}`));
  expect(versionUsed(target)).not.toBe("3.3.9");
  expect(seen).toContainEqual(expect.stringMatching(/^mvnw names Maven 3\.3\.9, .*hash.*The installed Maven is asked/));
});
