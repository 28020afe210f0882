// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Maven's own placeholders
// Each module is run by the real Surefire and by Branchmark, and both must run the same tests.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { failuresOf, type Project } from "../../src/execution/project.js";
import { javaProject } from "../../src/languages/java/testing/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import { ADDER, dependency, JUNIT4, javaTarget, junit4Test, junit5Test, plugin, pom } from "./fixtures.js";

useSharedMavenRepository();
const context = testContext();

const OLDEST = "2.4.3";
const NEWEST = "3.6.0";
const CLASSES = ["AdderTest", "TestAdder", "AdderTests", "AdderTestCase", "AdderCheck", "SlowTest"];
const IN_PACKAGE = {
  "src/test/java/demo/deep/DeepTest.java": junit4Test("DeepTest", "").replace("demo;", "demo.deep;"),
};
const list = (name, ...items) => `<${name}s>${items.map((item) => `<${name}>${item}</${name}>`).join("")}</${name}s>`;

const SURROUNDINGS = {
  configuration: `<workingDirectory>data</workingDirectory>
    <environmentVariables><SHOP>\${project.artifactId}</SHOP></environmentVariables>
    <systemProperties><property><name>old</name><value>1</value></property></systemProperties>
    <systemPropertiesFile>test.properties</systemPropertiesFile>
    <additionalClasspathElements><element>\${basedir}/extra</element></additionalClasspathElements>
    <classpathDependencyExcludes><exclude>org.ow2.asm:asm</exclude></classpathDependencyExcludes>`,
  dependencies: [dependency("org.ow2.asm:asm:9.9.1")],
  files: {
    "data/here.txt": "",
    "extra/more.txt": "",
    "test.properties": "filed=2\r\n",
    "src/test/java/demo/PlaceTest.java": junit4Test(
      "PlaceTest",
      `assert new java.io.File("here.txt").exists();
       assert System.getenv("SHOP").startsWith("surroundings");
       assert (System.getProperty("old") + System.getProperty("filed") + System.getProperty("given")).equals("123");
       assert getClass().getResource("/more.txt") != null;
       assert getClass().getResource("/org/objectweb/asm/Type.class") == null;`,
    ),
  },
};

const MODULES = {
  "defaults-oldest": { version: OLDEST },
  "defaults-2.12": { version: "2.12.4" },
  "defaults-2.22": { version: "2.22.2" },
  "defaults-newest": { version: NEWEST },
  "paths-oldest": {
    version: OLDEST,
    configuration: list("include", "**/*Check.java", "*Test.java", "demo/deep/**") + list("exclude", "**/Slow*"),
  },
  // Surefire 3.6.0 runs no test at all with these patterns, though its manual allows each.
  "patterns-2.22": {
    version: "2.22.2",
    configuration: list("include", "demo.AdderCheck, *Test", "%regex[.*TestC.*]") + list("exclude", "**/deep/*.java"),
  },
  "files-newest": {
    version: NEWEST,
    configuration: "<includesFile>in.txt</includesFile><excludesFile>out.txt</excludesFile>",
    files: { "in.txt": "# AdderCheck\r\n\r\n**/Adder*.java\r\n", "out.txt": "**/*Tests.*\n" },
  },
  "named-2.22": { version: "2.22.2", configuration: "<test>Adder*#works, !AdderCheck</test>" },
  "surroundings-2.12": { version: "2.12.4", ...SURROUNDINGS },
  "surroundings-newest": { version: NEWEST, ...SURROUNDINGS },
  "in-output-newest": {
    version: NEWEST,
    configuration: "<workingDirectory>${project.build.directory}/run</workingDirectory>",
    files: {
      "src/test/java/demo/WriteTest.java": junit4Test("WriteTest", 'assert new java.io.File("new").createNewFile();'),
    },
  },
  "both-junits-newest": {
    version: NEWEST,
    dependencies: [dependency("org.junit.jupiter:junit-jupiter-engine:5.10.2")],
    files: { "src/test/java/demo/JupiterTest.java": junit5Test("JupiterTest") },
  },
};

function filesOf(name, { version, configuration = "", dependencies = [], files = {} }) {
  const own = {
    "pom.xml": pom(name, {
      dependencies: [dependency(JUNIT4), ...dependencies],
      plugins: [plugin("maven-surefire-plugin", version, `<configuration>${configuration}</configuration>`)],
    }),
    "src/main/java/demo/Adder.java": ADDER,
    ...Object.fromEntries(CLASSES.map((test) => [`src/test/java/demo/${test}.java`, junit4Test(test)])),
    ...IN_PACKAGE,
    ...files,
  };
  return Object.entries(own).map(([path, text]) => [`${name}/${path}`, text]);
}

const dir = javaTarget({
  "pom.xml": pom("parent", { rest: `<packaging>pom</packaging>${list("module", ...Object.keys(MODULES))}` }),
  ".mvn/maven.config": "-Dgiven=3",
  ...Object.fromEntries(Object.entries(MODULES).flatMap(([name, module]) => filesOf(name, module))),
});
const built = join(folder(), "copy");
let project: Project;
beforeAll(async () => {
  cpSync(dir, built, { recursive: true });
  execFileSync("mvn", ["--batch-mode", "--quiet", "test"], { cwd: built, encoding: "utf8" });
  project = await javaProject(context, await loadTarget(context, dir));
});

test.each(Object.keys(MODULES))("%s runs the tests that Surefire runs, and they pass", async (name) => {
  const reports = readdirSync(join(built, name, "target/surefire-reports"));
  const expected = reports.flatMap((report) => /^TEST-.*\.(\w+)\.xml$/.exec(report)?.[1] ?? []).sort();
  const files = project.testFiles.filter((path) => path.startsWith(`${name}/`));
  const run = await project.run("traced", { files, limits: { cpuSeconds: 30, wallSeconds: 300 } });
  expect(failuresOf(run)).toEqual([]);
  expect(run.tests.map(({ file }) => basename(file, ".java")).sort()).toEqual(expected);
  expect(files).toHaveLength(expected.length);
});
