import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { exec } from "../../src/sandbox/exec.js";
import { GiB } from "../../src/support/units.js";
import { folder } from "../support/folders.js";

export const JUNIT4 = "junit:junit:4.13.2";
export const JUPITER_API = "org.junit.jupiter:junit-jupiter-api:5.10.2";

export const ADDER = "package demo; public class Adder { public static int add(int a, int b) { return a + b; } }";
export const junit4Test = (name, body = "org.junit.Assert.assertEquals(3, Adder.add(1, 2));") =>
  `package demo; import org.junit.Test; public class ${name} { @Test public void works() throws Exception { ${body} } }`;
export const junit5Test = (name, body = "") =>
  `package demo; import org.junit.jupiter.api.Test; class ${name} { @Test void works() { ${body} } }`;

export function dependency(coordinate, rest = "<scope>test</scope>") {
  const [group, artifact, version] = coordinate.split(":");
  return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>${rest}</dependency>`;
}

export const plugin = (name, version, body, group = "org.apache.maven.plugins") =>
  `<plugin><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>${body}</plugin>`;

export const pom = (name, { dependencies = [], plugins = [], build = "", rest = "" } = {}) => `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>demo</groupId><artifactId>${name}</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>1.8</maven.compiler.source><maven.compiler.target>1.8</maven.compiler.target>
    <late>-Dlate=filled</late>
  </properties>
  <dependencies>${dependencies.join("")}</dependencies>
  <build>${build}<plugins>${plugins.join("")}</plugins></build>
  ${rest}
</project>`;

/** A project with its `target.yaml` inside, as `init` writes it. */
export const javaTarget = (files, manifest = {}) =>
  folder({
    "target.yaml": stringify({ name: "demo", language: "java", source: { path: "." }, ...manifest }),
    ...files,
  });

/** A small Maven project, which no cached answer fits. */
export const mavenTarget = (files) =>
  javaTarget({
    "src/main/java/demo/Adder.java": ADDER,
    "src/test/java/demo/AdderTest.java": junit4Test("AdderTest"),
    unique: randomUUID(),
    ...files,
  });

/** Until the test ends, the user has a home with these Maven settings and files, and has these variables. */
export function asUser({ settings = "", files = {}, variables = {} }) {
  const HOME = folder({ ".m2/settings.xml": `<settings>${settings}</settings>`, ...files });
  for (const [name, value] of Object.entries({ HOME, ...variables })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** Compiles sources, given by path, into a jar. */
export function jarOf(sources) {
  const dir = folder(sources);
  execFileSync("javac", ["--release", "11", "-d", "classes", ...Object.keys(sources)], { cwd: dir });
  execFileSync("jar", ["cf", "made.jar", "-C", "classes", "."], { cwd: dir });
  return join(dir, "made.jar");
}

export const names = (entries) => entries.map((entry) => entry.set ?? entry.library);

/** Compiles each set with the layout's own JDK in an agent's sandbox, and then runs `main` on a test set's classpath. */
export async function compileAndRun(context, layout, testSet, main) {
  const own = (name) => `/tmp/${name}:/resources/${name}`;
  const path = (entries) =>
    entries.map((entry) => (entry.set ? own(entry.set) : `/libraries/${entry.library}`)).join(":");
  const compile = ({ name, options, classpath, processorPath, files }) => [
    ...["javac", "-J-Xmx768m", "-nowarn", "-d", `/tmp/${name}`, ...options, "-cp", `/tmp/none:${path(classpath)}`],
    ...(processorPath ? ["-processorpath", path(processorPath)] : []),
    ...files,
  ];
  const { tests } = layout.sets.find(({ name }) => name === testSet);
  const run = ["java", "-Xmx256m", ...tests.jvmOptions, "-cp", `${own(testSet)}:${path(tests.classpath)}`, ...main];
  const lines = [...layout.sets.map(compile), run].map((words) => words.map((word) => `'${word}'`).join(" "));
  const result = await exec(context.sandbox, {
    argv: ["sh", "-ec", lines.join("\n")],
    root: "agent",
    cwd: "/project",
    mounts: [
      { host: layout.jdk.home, path: "/jdk" },
      ...["project", "resources", "libraries"].map((part) => ({ host: layout[part], path: `/${part}` })),
    ],
    env: { PATH: "/jdk/bin:/usr/bin", LD_LIBRARY_PATH: "/jdk/native" },
    limits: { wallSeconds: 200, memoryBytes: 2 * GiB, processes: 256, fileBytes: GiB },
  });
  return result.stdout.text + result.stderr.text;
}
