// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Maven's own placeholders
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import type { JavaLayout } from "../../src/languages/java/build/layout.js";
import { javaLayout } from "../../src/languages/java/build/prepare.js";
import type { JavaTarget } from "../../src/languages/java/definition.js";
import { openBundle } from "../../src/loading/bundle.js";
import { loadTarget } from "../../src/loading/load.js";
import { packageFile } from "../../src/support/package-files.js";
import { digestTree, listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { testContext } from "../support/product.js";
import {
  ADDER,
  compileAndRun,
  dependency,
  JUNIT4,
  JUPITER_API,
  jarOf,
  javaTarget,
  junit4Test,
  junit5Test,
  names,
  plugin,
  pom,
} from "./fixtures.js";

useSharedMavenRepository();
// A cache of its own, so that Maven is really asked.
const context = testContext({ cacheDir: folder() });
const elsewhere = testContext({ cacheDir: folder() });

const own = (name: string): string => readFileSync(packageFile("test/java-targets/sources", name), "utf8");
const configured = (body: string): string => `<configuration>${body}</configuration>`;
const compiler = (body: string): string => plugin("maven-compiler-plugin", "3.13.0", configured(body));

const GENERATE = `<executions><execution><phase>generate-sources</phase><goals><goal>run</goal></goals>${configured(`<target>
  <echo file="target/generated-sources/ant/demo/Made.java">package demo; public class Made {}</echo>
  <echo file="\${settings.localRepository}/builds" append="true">x</echo>
</target>`)}</execution></executions>`;
const ADD_ROOT = `<executions><execution><phase>generate-sources</phase><goals><goal>add-source</goal></goals>
  ${configured("<sources><source>target/generated-sources/ant</source></sources>")}</execution></executions>`;

const FILES = {
  "pom.xml": pom("parent", {
    rest: "<packaging>pom</packaging><modules><module>app</module><module>core lib</module><module>stamp</module></modules>",
  }),
  ".mvn/maven.config": "-Dgreeting=hello",
  "stamp/pom.xml": pom("stamp", { plugins: [compiler("<proc>none</proc>")] }),
  "stamp/src/main/java/stamp/Stamper.java": own("Stamper.java"),
  "stamp/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "stamp.Stamper\n",

  // Maven's own default plugins, JUnit 4, and a processor that javac finds on the classpath.
  "core lib/pom.xml": pom("core", {
    dependencies: [
      dependency(JUNIT4),
      dependency("demo:stamp:1", "<scope>provided</scope>"),
      dependency("demo:local:1", "<scope>system</scope><systemPath>${basedir}/lib/local.jar</systemPath>"),
    ],
    build:
      "<resources><resource><directory>src/main/resources</directory><filtering>true</filtering></resource><resource><directory>src/main/java</directory></resource></resources>",
    plugins: [
      plugin("maven-antrun-plugin", "3.1.0", GENERATE),
      plugin("build-helper-maven-plugin", "3.5.0", ADD_ROOT, "org.codehaus.mojo"),
    ],
    rest: `<profiles><profile><id>discover</id><activation><jdk>[23,)</jdk></activation>
      <build><plugins>${compiler("<proc>full</proc>")}</plugins></build></profile></profiles>`,
  }),
  "core lib/lib/local.jar": readFileSync(jarOf({ "Local.java": "package local; public class Local {}" })),
  "core lib/src/main/java/demo/Adder.java": `${ADDER.replace("public class", "@Deprecated public class")}\r\n`,
  "core lib/src/main/java/demo/Uses.java": "package demo; class Uses { AdderStamp a; Made b; local.Local c; }",
  "core lib/src/main/resources/filtered.txt": "${greeting} ${project.version} ${basedir}",
  "core lib/src/test/resources/data.txt": "plain data",
  "core lib/src/test/java/demo/AdderTest.java": junit4Test(
    "AdderTest",
    'Adder.class.getResource("/data.txt").openStream();',
  ),
  "core lib/src/test/java/demo/OldTest.java":
    "package demo; public class OldTest extends junit.framework.TestCase { public void testIt() {} }",
  "core lib/src/test/java/demo/BaseTest.java": "package demo; public abstract class BaseTest {}",
  "core lib/src/test/java/demo/Helper.java": "package demo; class Helper {}",
  "core lib/target/classes/demo/Stale.class": "stale",
  "core lib/bin/demo/Adder$1.class": "from an IDE",
  "core lib/release.jar": readFileSync(jarOf({ "Adder.java": ADDER })),

  // Recent plugins, JUnit 5's API alone beside JUnit 4, and a processor path.
  "app/pom.xml": pom("app", {
    dependencies: [
      dependency("demo:core:1", ""),
      dependency("demo:stamp:1", "<scope>test</scope>"),
      dependency(JUPITER_API),
      dependency(JUNIT4),
    ],
    plugins: [
      compiler(`<release>11</release><encoding>ISO-8859-1</encoding><parameters>true</parameters>
        <excludes><exclude>**/Broken.java</exclude></excludes>
        <compilerArgs><arg>-Xlint:-processing</arg><arg>-Aout=\${project.build.directory}</arg></compilerArgs>
        <annotationProcessorPaths><path><groupId>demo</groupId><artifactId>stamp</artifactId><version>1</version></path></annotationProcessorPaths>`),
      plugin(
        "maven-surefire-plugin",
        "3.2.5",
        configured(`<excludes><exclude>**/Slow*</exclude></excludes>
        <argLine>@{late} @{unset} -javaagent:/no/agent.jar -Xss1m "-Dtwo=a b"</argLine>
        <systemPropertyVariables><data>\${basedir}/data</data><out>\${project.build.directory}</out>
          <repository>\${settings.localRepository}</repository></systemPropertyVariables>`),
      ),
    ],
  }),
  "app/src/main/java/demo/App.java": Buffer.from(
    "package demo; @Deprecated class App { AppStamp a; char c = 'é'; }",
    "latin1",
  ),
  "app/src/main/java/demo/Broken.java": "not Java",
  "app/src/test/java/demo/AppTest.java": junit5Test("AppTest", "assert new App().c == 0xe9;"),
  "app/src/test/java/demo/VintageTest.java": junit4Test("VintageTest"),
  "app/src/test/java/demo/SlowTest.java": junit5Test("SlowTest"),
  "app/src/test/java/demo/FailingTest.java": junit5Test("FailingTest", "throw new Error();"),
};

const dir = javaTarget(FILES);
symlinkSync(join(folder({ file: "" }), "file"), join(dir, "outside"));
const builds = (): number =>
  [context, elsewhere]
    .map(({ cache }) => join(cache.dir, "maven-repository/files/builds"))
    .map((marks) => (existsSync(marks) ? readFileSync(marks, "utf8") : ""))
    .join("").length;
let target: JavaTarget;
let layout: JavaLayout;
const set = (name: string) => layout.sets.find((candidate) => candidate.name === name);
beforeAll(async () => {
  target = await loadTarget(context, dir);
  layout = await javaLayout(context, target);
});

test("has a set for each compilation, after those that it needs", () => {
  expect(layout.sets.map(({ name }) => name)).toEqual(["stamp-main", "core-main", "core-test", "app-main", "app-test"]);
  expect(set("core-main")).toMatchObject({
    role: "production",
    module: "core lib",
    roots: ["core lib/src/main/java"],
    level: 8,
  });
  expect(names(set("core-main").classpath)).toEqual(["stamp-main", "local.jar"]);
  expect(set("core-main").processorPath).toBeUndefined();
  expect(set("app-main")).toMatchObject({
    files: ["app/src/main/java/demo/App.java"],
    options: ["--release", "11", "-encoding", "ISO-8859-1", "-g", "-parameters", "-Xlint:-processing"],
    encoding: "ISO-8859-1",
    level: 11,
    processorPath: [{ set: "stamp-main" }],
  });
});

test("lists what a plugin generated, and not what a processor did", () => {
  expect(set("core-main").files).toEqual([
    "core lib/src/main/java/demo/Adder.java",
    "core lib/src/main/java/demo/Uses.java",
    "core lib/generated-sources/ant/demo/Made.java",
  ]);
});

test("takes Surefire's choice of tests, and the options that hold on any machine", () => {
  expect(set("core-test").tests.files).toEqual(
    ["AdderTest", "OldTest"].map((name) => `core lib/src/test/java/demo/${name}.java`),
  );
  expect(set("app-test").tests).toMatchObject({
    files: ["AppTest", "FailingTest", "VintageTest"].map((name) => `app/src/test/java/demo/${name}.java`),
    jvmOptions: [
      "-ea",
      "-Dlate=filled",
      "-Xss1m",
      "-Dtwo=a b",
      "-Dbasedir=/project/app",
      "-Ddata=/project/app/data",
      "-Dgreeting=hello",
    ],
    command: expect.stringMatching(/^mvn test -pl app -am .*-Dtest=\{class\}$/),
  });
});

test("compiles and runs in an agent's sandbox, with the engines and launcher that Surefire would add", async () => {
  const launch = join(folder(), "project");
  cpSync(layout.project, launch, { recursive: true });
  writeFileSync(join(launch, "Launch.java"), own("Launch.java"));
  const { tests, files } = set("app-test");
  const sets = [
    ...layout.sets.slice(0, -1),
    { ...set("app-test"), classpath: tests.classpath, files: [...files, "Launch.java"] },
  ];
  const main = ["demo.Launch", "demo.AppTest", "demo.VintageTest", "demo.FailingTest"];
  expect(await compileAndRun(context, { ...layout, project: launch, sets }, "app-test", main)).toContain("2 passed");
});

test("keeps filtered resources in the bundle, and only names the others", () => {
  expect(readFileSync(join(layout.resources, "core-main/filtered.txt"), "utf8")).toBe("hello 1 /project/core lib");
  expect(readFileSync(join(layout.resources, "core-test/data.txt"), "utf8")).toBe("plain data");
  expect(readdirSync(join(layout.resources, "core-main"))).toEqual(["filtered.txt"]);
  const stored = listTree(target.bundle).filter(({ type, path }) => type === "file" && !path.startsWith("source/"));
  expect(stored.map(({ path }) => path)).toEqual([
    "generated/core lib/generated-sources/ant/demo/Made.java",
    "libraries/local.jar",
    "resources/core-main/filtered.txt",
    "target.json",
  ]);
  const definition = readFileSync(join(target.bundle, "target.json"), "utf8");
  for (const local of [homedir(), `${tmpdir()}/`]) expect(definition).not.toContain(local);
});

test("the project holds no build output, no compiled class of its own and no link that leads outside", () => {
  const paths = [layout.project, layout.resources].flatMap((root) => listTree(root).map(({ path }) => path));
  expect(paths.filter((path) => /\.(class|jar)$|(^|\/)target(\/|$)|^outside$/.test(path))).toEqual([
    "core lib/lib/local.jar",
  ]);
  expect(existsSync(join(target.bundle, "source/core lib/target"))).toBe(false);
  expect(existsSync(join(dir, "app/target"))).toBe(false);
});

async function reload(fields: string) {
  const manifest = join(dir, "target.yaml");
  const before = readFileSync(manifest, "utf8");
  writeFileSync(manifest, before + fields);
  return loadTarget(context, dir).finally(() => writeFileSync(manifest, before));
}

test("roots and excluded tests narrow the answer, and Maven is asked once", async () => {
  expect((await reload("")).digest).toBe(target.digest);
  const { project } = await reload(
    "production: [app]\ntests: [app/src/test]\nexcludeTests: [Failing*]\njvmOptions: -Da=b -Dc=d\n",
  );
  expect(project.sets.filter(({ role }) => role === "production").flatMap(({ roots }) => roots)).toEqual([
    "app/src/main/java",
  ]);
  expect(project.sets.flatMap(({ tests }) => tests?.files ?? [])).toEqual(
    ["AppTest", "VintageTest"].map((name) => `app/src/test/java/demo/${name}.java`),
  );
  expect(project.sets.at(-1).tests.jvmOptions.slice(-2)).toEqual(["-Da=b", "-Dc=d"]);
  await expect(reload("production: [docs]\n")).rejects.toThrow(
    /production: The build compiles no such code in docs.*app\/src\/main\/java/,
  );
  await expect(reload("excludeTests: [demo.NoSuchTest]\n")).rejects.toThrow("demo.NoSuchTest matches no test class");
  expect(builds()).toBe(1);
});

test("another machine lays the bundle out with one call of Maven, which runs none of the project's plugins", async () => {
  const bundle = join(folder(), "copy");
  cpSync(target.bundle, bundle, { recursive: true, verbatimSymlinks: true });
  const fetches = new Set();
  const spy = vi
    .spyOn(elsewhere, "progress")
    .mockImplementation(({ id }) => id?.startsWith("Fetching") && fetches.add(id));
  onTestFinished(() => spy.mockRestore());
  const there = await javaLayout(elsewhere, await openBundle(bundle));
  expect(there.sets).toEqual(layout.sets);
  expect(readdirSync(there.libraries)).toEqual(readdirSync(layout.libraries));
  expect(digestTree(there.project)).toBe(digestTree(layout.project));
  expect([fetches.size, builds()]).toEqual([1, 1]);
});
