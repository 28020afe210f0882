// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Gradle's own placeholders
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { javaLayout } from "../../src/languages/java/build/prepare.js";
import { loadTarget } from "../../src/loading/load.js";
import { cli, cliJson, testContext } from "../support/product.js";
import { ADDER, javaTarget, junit4Test, names } from "./fixtures.js";

const notes = [];
const context = testContext({ onProgress: (event) => event.type === "note" && notes.push(event.text) });

const jupiter = (name, body, heading = "") =>
  `package demo; import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*; ${heading} class ${name} { ${body} }`;
const FAILS = 'throw new Error("The build leaves this test out.");';

const BUILD = {
  gradlew: "",
  "settings.gradle.kts": `rootProject.name = "demo"
    include("core", "app", "maker", "legacy", "broken")
    dependencyResolutionManagement { repositories { mavenCentral() } }`,
  "gradle.properties": "org.gradle.configuration-cache=true\norg.gradle.caching=true\norg.gradle.parallel=true\n",
  "gradle/libs.versions.toml": '[libraries]\njupiter = "org.junit.jupiter:junit-jupiter:5.10.2"\n',
  "buildSrc/src/main/java/Words.java": 'public class Words { public static final String HELLO = "hello"; }',
  "build.gradle": `subprojects { apply plugin: 'java-library'; version = '1.2' }
    project(':broken') { dependencies { testImplementation 'junit:junit:4.13.2' } }`,

  "core/build.gradle": `plugins { id 'java-test-fixtures'; id 'jacoco' }
    java.toolchain.languageVersion = JavaLanguageVersion.of(9)
    def generate = tasks.register('generate') {
      def folder = layout.buildDirectory.dir('made')
      outputs.dir folder
      doLast { folder.get().file('Greeting.java').asFile.text = "package demo; class Greeting { static String TEXT = \\"\${Words.HELLO}\\"; }" }
    }
    sourceSets.main.java.srcDir generate
    compileJava.options.compilerArgs += ['-parameters', '-Werror']
    processResources { expand(version: version) }
    dependencies { testImplementation libs.jupiter }
    test {
      useJUnitPlatform { excludeTags 'slow' }
      exclude '**/*ByPath*'
      filter.excludeTestsMatching '*.byName'
      systemProperties System.properties
      systemProperty 'data', file('data').path
      doFirst { jvmArgs '-Dlate=yes' }
      environment 'MODE', 'strict'
      workingDir 'data'
      doLast { throw new GradleException('No test has run.') }
      finalizedBy jacocoTestReport
    }`,
  "core/data/here.txt": "",
  "core/src/main/java/demo/Adder.java": ADDER,
  "core/src/main/resources/version.txt": "${version}",
  "core/src/testFixtures/java/demo/Numbers.java": "package demo; public class Numbers { public static int TWO = 2; }",
  "core/src/test/java/demo/Base.java": jupiter(
    "Base",
    "@Test void adds() { assertEquals(3, Adder.add(1, Numbers.TWO)); }",
    "abstract",
  ),
  "core/src/test/java/demo/Inherits.java": "package demo; class Inherits extends Base {}",
  "core/src/test/java/demo/ByPathTest.java": jupiter("ByPathTest", `@Test void no() { ${FAILS} }`),
  "core/src/test/java/demo/SlowTest.java": jupiter("SlowTest", `@Test void no() { ${FAILS} }`, '@Tag("slow")'),
  "core/src/test/java/demo/SettingsTest.java": jupiter(
    "SettingsTest",
    `@Test void hasThem() throws Exception {
      assertEquals("hello", Greeting.TEXT);
      assertEquals("1.2", new String(Adder.class.getResourceAsStream("/version.txt").readAllBytes()));
      assertEquals("yes strict", System.getProperty("late") + " " + System.getenv("MODE"));
      assertTrue(new java.io.File("here.txt").exists() && new java.io.File(System.getProperty("data"), "here.txt").exists());
    }
    @Test @Tag("slow") void byTag() { ${FAILS} }
    @Test void byName() { ${FAILS} }`,
  ),

  "maker/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "maker.Maker",
  "maker/src/main/java/maker/Maker.java": `package maker; import javax.annotation.processing.*;
    @SupportedAnnotationTypes("*") public class Maker extends AbstractProcessor {
      boolean done;
      public boolean process(java.util.Set<? extends javax.lang.model.element.TypeElement> types, RoundEnvironment round) {
        if (!done) try (java.io.Writer out = processingEnv.getFiler().createSourceFile("demo.Made").openWriter()) {
          out.write("package demo; class Made { static int FOUR = 4; }");
        } catch (java.io.IOException error) { throw new Error(error); }
        done = true;
        return false;
      }
    }`,
  "app/build.gradle.kts": `dependencies {
      implementation(project(":core"))
      annotationProcessor(project(":maker"))
      testImplementation(testFixtures(project(":core")))
      testImplementation(libs.jupiter)
    }
    tasks.test { useJUnitPlatform() }`,
  "app/src/main/java/demo/App.java":
    "package demo; class App { static int more(int n) { return Adder.add(n, Made.FOUR); } }",
  "app/src/test/java/demo/AppTest.java": jupiter(
    "AppTest",
    "@Test void more() { assertEquals(6, App.more(Numbers.TWO)); }",
  ),

  "legacy/build.gradle": `dependencies { testImplementation project(':core'), 'junit:junit:4.13.2' }
    test.useJUnit { excludeCategories 'demo.Slow' }`,
  "legacy/src/test/java/demo/Slow.java": "package demo; public interface Slow {}",
  "legacy/src/test/java/demo/Old.java": `package demo; import org.junit.Test; public class Old {
      @Test @org.junit.experimental.categories.Category(Slow.class) public void no() { ${FAILS} }
      @Test public void adds() { org.junit.Assert.assertEquals(2, Adder.add(1, 1)); }
    }`,

  "broken/src/main/java/demo/Broken.java": "package demo; class Broken { Missing field; }",
  "broken/src/test/java/demo/BrokenTest.java": junit4Test("BrokenTest", ""),
};

test("a build of several projects is laid out as Gradle runs it, and its tests pass", async () => {
  const dir = javaTarget(BUILD);
  const target = await loadTarget(context, dir);
  const layout = await javaLayout(context, target);
  const sets = Object.fromEntries(layout.sets.map((set) => [set.name, set]));
  const all = ["app-main", "app-test", "core-main", "core-test", "core-testFixtures", "legacy-test", "maker-main"];
  expect(Object.keys(sets).sort()).toEqual(all);
  expect(sets["core-main"]).toMatchObject({
    level: 9,
    roots: ["core/src/main/java"],
    files: expect.arrayContaining(["core/generated-sources/made/Greeting.java"]),
    options: expect.arrayContaining(["-parameters", "-proc:none"]),
  });
  expect(sets["core-testFixtures"].role).toBe("test");
  expect(names(sets["app-main"].processorPath)).toEqual(["maker-main"]);
  expect(names(sets["app-test"].tests.classpath)).toEqual(expect.arrayContaining(["core-main", "core-testFixtures"]));
  expect(sets["core-test"].tests).toMatchObject({
    files: ["core/src/test/java/demo/Inherits.java", "core/src/test/java/demo/SettingsTest.java"],
    skipped: ["demo.SettingsTest#byName", "demo.SettingsTest#byTag"],
    command: "./gradlew :core:test --tests {class}",
  });
  expect(JSON.stringify(target.project)).not.toMatch(/\/gradle\/|scratch|jacoco|-Dos\./);
  expect(target.project.libraries.filter(({ coordinate }) => !coordinate)).toEqual([]);
  expect(existsSync(join(layout.project, "core/build"))).toBe(false);
  expect(readFileSync(join(layout.resources, "core-main/version.txt"), "utf8")).toBe("1.2");
  expect(notes.join("\n")).toMatch(/left out.*:broken:compileJava.*Broken\.java:1: error: cannot find symbol/s);

  const { checks } = await cliJson(["doctor", dir]);
  expect(checks.at(-1).detail).toContain("4 of 4 tests pass");
});

const single = (script, files = {}) =>
  javaTarget({
    "build.gradle": `apply plugin: 'java'\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n${script}`,
    "src/main/java/demo/Adder.java": ADDER,
    "src/test/java/demo/AdderTest.java": junit4Test("AdderTest"),
    unique: randomUUID(),
    ...files,
  });

test("a script's error is shown with its place, after any number of warnings", async () => {
  const dir = single("100.times { logger.warn('warning: noise') }\nnoSuchCall()");
  const { code, stdout, stderr } = await cli(["doctor", dir]);
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(
    /does not build with Gradle.*'build\.gradle' line: 5.*Could not find method noSuchCall/s,
  );
  expect(stdout + stderr).not.toContain("noise");
});

test("a build that takes its version from git gets a history", async () => {
  const dir = single("version = providers.exec { commandLine 'git', 'describe' }.standardOutput.asText.get().trim()");
  const { project } = await loadTarget(context, dir);
  expect(project.sets[1].tests.command).toBe("gradle :test --tests {class}");
});

test("doctor checks Gradle when it is asked to", async () => {
  const { checks } = await cliJson(["doctor", "--gradle"]);
  expect(checks.at(-1)).toMatchObject({ name: "gradle", ok: true, detail: expect.stringMatching(/^Gradle \d/) });
});
