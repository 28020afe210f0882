import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readManifest } from "../../src/loading/manifest.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library } from "../support/product.js";
import { ADDER, junit5Test, pom } from "./fixtures.js";

const branchmark = library();

test("recognises a Maven project, and never overwrites its file", async () => {
  const dir = join(folder({ "My App/pom.xml": pom("app") }), "My App");
  const path = join(dir, "target.yaml");
  expect(await cliJson(["init", dir])).toEqual({
    path,
    name: "My-App",
    language: "java",
    buildSystem: "maven",
    todo: [],
  });
  const written = "name: My-App\nlanguage: java\nsource:\n  path: .\n";
  expect(readFileSync(path, "utf8")).toBe(written);
  expect(await cli(["init", dir])).toMatchObject({ code: 1, stderr: expect.stringContaining("exists already") });
});

test.each(["build.gradle", "settings.gradle.kts"])("a project with %s needs no more fields", async (script) => {
  const dir = folder({ [script]: "", "lib/src/main/java/demo/Adder.java": ADDER });
  const { path, ...result } = await branchmark.init(dir);
  expect(result).toMatchObject({ language: "java", buildSystem: "gradle", todo: [] });
  expect(readFileSync(path, "utf8")).toMatch(/^name: .*\nlanguage: java\nsource:\n {2}path: \.\n$/);
});

test.each([
  ["bazel", { "MODULE.bazel": "" }, "java", "javatests"],
  ["none", {}, "code", "checks"],
])("finds the roots of a Java project whose build system is %s", async (buildSystem, files, main, tests) => {
  const dir = folder({ ...files, [`${main}/demo/Adder.java`]: ADDER, [`${tests}/demo/A.java`]: junit5Test("A") });
  const { path, ...result } = await branchmark.init(dir);
  expect(result).toMatchObject({ buildSystem, todo: [expect.stringContaining("classpath")] });
  expect(await readManifest(path)).toMatchObject({ production: [main], tests: [tests] });
});

const HARNESS =
  "int twice(int);\nint LLVMFuzzerTestOneInput(const char *data, long size) { return twice(size) < 0; }\n";

test.each([
  ["none", {}],
  ["make", { Makefile: "lib.a: lib.o\n\tar rc $@ $^\n" }],
])("writes a file that builds a C project whose build system is %s", async (buildSystem, files) => {
  const dir = folder({ ...files, "fuzz it.c": HARNESS, "lib.c": "int twice(int n) { return 2 * n; }\n" });
  expect(await branchmark.init(dir)).toMatchObject({ language: "c", buildSystem });
  expect((await branchmark.cover(dir, [corpus(["a"])])).totals.functions).toEqual({ covered: 2, count: 2 });
});

test("writes nothing for a folder that it cannot place", async () => {
  const dir = folder({ "notes.txt": "" });
  await expect(branchmark.init(dir)).rejects.toThrow("holds no target.yaml, and no source in C, C++, Java");
  expect(existsSync(join(dir, "target.yaml"))).toBe(false);
  await expect(branchmark.init(join(dir, "notes.txt"))).rejects.toThrow("is not a folder");
});
