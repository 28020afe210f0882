import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { zipSync } from "fflate";
import { expect, test, vi } from "vitest";
import { chooseGradle } from "../../src/languages/java/build/gradle/choose.js";
import { formatProperties, readProperties } from "../../src/languages/java/build/gradle/properties.js";
import { selectTests } from "../../src/languages/java/build/gradle/selection.js";
import { readSettings } from "../../src/languages/java/build/gradle/settings.js";
import { runsOn } from "../../src/languages/java/build/gradle/versions.js";
import { defaultJdk } from "../../src/languages/java/build/installed.js";
import { withoutOutput } from "../../src/languages/java/build/project-tree.js";
import { loadTarget } from "../../src/loading/load.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { ADDER, javaTarget } from "./fixtures.js";
import { asGradleUser, serve } from "./gradle-fixtures.js";

const context = testContext();

const propertiesIn = (text) => readProperties(join(folder({ file: text }), "file"));

test("reads properties as people save them", async () => {
  const text =
    "\uFEFF# not=this \\\r\nurl=https\\://a/b\r\n  ! nor this\r\nlong : one \\\r\n   two\r\nbare\r\nb\\ c \\u00e9\\\\\r\n";
  expect(Object.fromEntries(await propertiesIn(text))).toEqual({
    url: "https://a/b",
    long: "one two",
    bare: "",
    "b c": "é\\",
  });
});

test("reads back any properties that it writes", async () => {
  const text = (minLength) => fc.string({ unit: "binary", minLength });
  const roundTrip = fc.asyncProperty(fc.array(fc.tuple(text(1), text(0))), async (entries) => {
    expect(await propertiesIn(formatProperties(entries))).toEqual(new Map(entries));
  });
  await fc.assert(roundTrip, { seed: 1, numRuns: 30 });
});

test("scripts see a mirror's address, and only placeholders for what is private", async () => {
  asGradleUser(
    {
      "init.d/mirror.gradle": "maven { url mirror; credentials { username who; password System.getenv('ODD_NAME') } }",
      "gradle.properties":
        "mirror=file:///srv/mirror\nwho=PRIVATE-1\nrepoToken=PRIVATE-2\nsigning.password=PRIVATE-3\nother=PRIVATE-4\nsystemProp.https.proxyPort=3128",
    },
    { ODD_NAME: "PRIVATE-5", UNUSED_TOKEN: "PRIVATE-6", ORG_GRADLE_PROJECT_ownUsername: "PRIVATE-7" },
  );
  const { visible, hidden, network, folders } = await readSettings();
  expect([...visible.properties.keys()]).toEqual(["mirror", "who", "repoToken", "signing.password", "ownUsername"]);
  expect([...visible.variables.keys()]).toEqual(["ODD_NAME"]);
  expect(
    Object.values(visible)
      .flatMap((values) => [...values.values()])
      .join(),
  ).not.toContain("PRIVATE");
  expect([...hidden.values()].filter(Boolean)).toEqual(["PRIVATE-1", "PRIVATE-2", "PRIVATE-7", "PRIVATE-5"]);
  expect(folders).toEqual(["/srv/mirror"]);
  expect([...network]).toEqual([["https.proxyPort", "3128"]]);
});

const TESTS = ["a.OneTest#fast", "a.OneTest#slow", "a.OneTest$Inner#deep", "a.b.TwoIT#whole"];

test.each([
  [{}, ["a/OneTest", "a/b/TwoIT"], []],
  [{ exclude: ["*IT"] }, ["a/OneTest"], []],
  [{ include: ["OneTest"] }, ["a/OneTest"], []],
  [{ include: ["a.b"] }, [], []],
  [{ include: ["a.b.*"] }, ["a/b/TwoIT"], []],
  [{ include: ["a.OneTest.fast"] }, ["a/OneTest"], ["a.OneTest#slow", "a.OneTest$Inner#deep"]],
  [{ exclude: ["*slow"] }, ["a/OneTest", "a/b/TwoIT"], ["a.OneTest#slow"]],
])("the filter %j selects classes and skips methods", (filter, classes, skipped) => {
  const found = TESTS.map((name) => ({ candidate: name.split("#")[0], name, isSelected: true }));
  expect(selectTests(found, { include: [], exclude: [], ...filter })).toEqual({ classes: new Set(classes), skipped });
});

test.each([
  ["7.2", 17, false],
  ["7.3", 17, true],
  ["8.10.2", 23, true],
  ["8.9", 23, false],
  ["9.0.0", 11, false],
  ["4.4.1", 11, false],
])("Gradle %s runs on JDK %i: %s", (version, jdk, expected) => {
  expect(runsOn(version, jdk)).toBe(expected);
});

test("leaves out the output of a project that has no script of its own, and keeps a package called build", () => {
  const kept = ["core/src/main/java/build/A.java", "settings.gradle"];
  const output = ["core/build/classes/java/main/A.class", "core/build/reports/A.java.html"];
  const dir = folder(Object.fromEntries([...kept, ...output].map((path) => [path, ""])));
  const files = listTree(dir, withoutOutput(dir)).filter(({ type }) => type === "file");
  expect(files.map(({ path }) => path)).toEqual(kept);
});

const launcher = (version) => `gradle-${version}/lib/gradle-launcher-${version}.jar`;
const unpacked = (version) => ({ [`wrapper/dists/gradle-${version}-bin/hash/${launcher(version)}`]: "" });

/** Chooses for a wrapper with these properties, on a machine with no Gradle and no micromamba on `PATH`. */
async function choose(wrapper) {
  const jdk = await defaultJdk();
  const dir = folder({ gradlew: "", "gradle/wrapper/gradle-wrapper.properties": wrapper });
  const PATH = folder();
  const programs = readdirSync("/usr/bin").filter((name) => name !== "gradle" && name !== "micromamba");
  for (const name of programs) symlinkSync(join("/usr/bin", name), join(PATH, name));
  vi.stubEnv("PATH", PATH);
  vi.stubEnv("JAVA_HOME", jdk.home);
  return chooseGradle(context, dir, await readSettings(), jdk);
}

test("takes the wrapper's version where the user has it, and downloads nothing", async () => {
  asGradleUser({ ...unpacked("9.5"), ...unpacked("9.6") });
  const { url, requests } = await serve({});
  expect(await choose(`distributionUrl=${url}/gradle-9.5-bin.zip`)).toMatchObject({ version: "9.5" });
  expect(requests).toEqual([]);
});

test("says what to do where the wrapper's download is not what it pins, and there is no other Gradle", async () => {
  const zip = zipSync({ [launcher("9.5")]: new Uint8Array(), "gradle-9.5/bin/gradle": new Uint8Array() });
  asGradleUser({ ...unpacked("4.4"), "gradle.properties": "systemProp.gradle.wrapperUser=me" });
  const { url } = await serve({ "/gradle-9.5-bin.zip": zip }, "me:");
  await expect(choose(`distributionUrl=${url}/gradle-9.5-bin.zip\ndistributionSha256Sum=00`)).rejects.toThrow(
    /the wrapper pins 00\n.*Gradle 4\.4 in .* does not fit.*gradlew --version.*GRADLE_HOME.*micromamba/s,
  );
});

test.each([
  [{ "build.gradle": "" }, { release: 11 }, "release: the Gradle script decides this"],
  [{ "build.gradle": "" }, { gradle: {}, classpath: "lib" }, "gradle: Gradle is not asked when a classpath is given"],
  [{ "pom.xml": "" }, { gradle: {} }, "gradle: the source has no Gradle script at its root"],
  [{ "pom.xml": "", "build.gradle": "" }, { gradle: {}, maven: {} }, "give only one of them"],
])("with %j, refuses %j", async (files, manifest, message) => {
  const dir = javaTarget({ ...files, "src/main/java/demo/Adder.java": ADDER }, manifest);
  await expect(loadTarget(context, dir)).rejects.toThrow(message);
});
