import { chmodSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { closestJdk, defaultJdk } from "../../src/languages/java/build/installed.js";
import { portableJdk } from "../../src/languages/java/build/jdk.js";
import { javaLayout } from "../../src/languages/java/build/prepare.js";
import { listIfPresent } from "../../src/support/files.js";
import { isExecutable } from "../../src/support/host-command.js";
import { listTree } from "../../src/support/tree.js";
import { folder } from "../support/folders.js";
import { cli, testContext } from "../support/product.js";

const notes: string[] = [];
const context = testContext({ onProgress: (event) => event.type === "note" && notes.push(event.text) });
afterEach(() => vi.unstubAllEnvs());

const usual = await defaultJdk();
const homes = new Set([usual.home]);
for (const name of await listIfPresent("/usr/lib/jvm")) {
  const home = join("/usr/lib/jvm", name);
  if (await isExecutable(join(home, "bin/jshell"))) homes.add(realpathSync(home));
}

function fakeJdk(version: string): string {
  const home = folder({ release: `JAVA_VERSION="${version}"\n`, "bin/javac": "" });
  chmodSync(join(home, "bin/javac"), 0o755);
  return home;
}

test.each([...homes])("doctor finds that %s works in an agent's sandbox and with Maven", async (home) => {
  const { code, stdout } = await cli(["doctor", "jsoup"], { env: { JAVA_HOME: home } });
  expect(stdout).toContain(`, from ${home}\nok     maven: Maven `);
  expect(stdout).not.toContain("clang");
  expect(code).toBe(0);
});

test("the copy of a JDK has no link, and nothing that only packaging needs", async () => {
  const { home } = await portableJdk(context, usual);
  expect(readdirSync(home)).not.toContain("jmods");
  const entries = listTree(home);
  expect(entries.filter(({ type, path }) => type === "link" || path.endsWith("src.zip"))).toEqual([]);
  expect(entries.map(({ path }) => path)).toEqual(
    expect.arrayContaining(["lib/ct.sym", "conf/security/java.security"]),
  );
});

test("says when JAVA_HOME is too old, or is no JDK", async () => {
  vi.stubEnv("JAVA_HOME", fakeJdk("1.8.0_402"));
  await expect(defaultJdk()).rejects.toThrow("is JDK 8, and Branchmark needs 11 or later");
  const bare = folder({ "bin/javac": "#!/bin/sh\necho javac 10.0.2" });
  chmodSync(join(bare, "bin/javac"), 0o755);
  vi.stubEnv("JAVA_HOME", bare);
  await expect(defaultJdk()).rejects.toThrow("is JDK 10");
  vi.stubEnv("JAVA_HOME", folder());
  await expect(defaultJdk()).rejects.toThrow(/JAVA_HOME is .*, which is not a JDK/);
});

test("prefers the JDK that a target was made with, and warns when there is none", async () => {
  const bundle = folder({ "source/README": "" });
  const project = { jdk: 98, libraries: [], sets: [] };
  await javaLayout(context, { name: "demo", bundle, source: { type: "bundled" }, buildDigest: "empty", project });
  expect(notes).toContainEqual(expect.stringContaining(`made with JDK 98, and this machine has JDK ${usual.feature}`));

  vi.stubEnv("JAVA_HOME", fakeJdk("99.0.1"));
  expect((await closestJdk(98)).feature).toBe(99);
  expect((await closestJdk(usual.feature)).feature).toBe(usual.home.startsWith("/usr/lib/jvm/") ? usual.feature : 99);
});
