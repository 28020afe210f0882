import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadTarget } from "../../src/loading/load.js";
import { readManifest } from "../../src/loading/manifest.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();
const project = (...paths) =>
  folder(Object.fromEntries(paths.map((path) => [path, path.endsWith("json") ? "{}" : ""])));

test.each([
  ["c", "cmake", ["CMakeLists.txt", "p.c", "docs/search/a.js", "docs/search/b.js"]],
  ["c", "cmake", ["CMakeLists.txt", "p.c", "html/a.js", "html/b.js", "gen/a.py", "gen/b.py"]],
  ["c", "cmake", ["CMakeLists.txt", "package.json", "p.c", "docs/a.js", "docs/b.js", "examples/a.cpp"]],
  ["c", "none", ["p.c", "scripts/a.py", "scripts/b.py"]],
  ["python", "pip", ["pyproject.toml", "shop/a.py", "shop/static/a.js", "shop/static/b.js"]],
  ["python", "pip", ["pyproject.toml", "Makefile", "package.json", "shop/a.py", "shop/b.py", "shop/fast.c", "lint.js"]],
  ["python", "pip", ["Makefile", "package.json", "shop/a.py"]],
  ["python", "pip", ["tools/a.py"]],
  ["javascript", "npm", ["package.json", "index.js", "deps/a.c", "deps/b.c"]],
  ["java", "maven", ["pom.xml", "package.json", "src/main/java/A.java", "web/a.js", "web/b.js"]],
  ["java", "gradle", ["build.gradle.kts", "src/main/java/A.java", "web/a.js", "web/b.js"]],
])("a project is in %s, built by %s: %j", async (language, buildSystem, paths) => {
  expect(await branchmark.init(project(...paths))).toMatchObject({ language, buildSystem });
});

test("benchmarks, samples and vendored code are not production code", async () => {
  const others = ["benches", "benchmarking", "perf", "samples", "vendor", "website"].map((name) => `${name}/a.py`);
  const { path } = await branchmark.init(project("shop/a.py", "tests/test_a.py", ...others));
  expect(await readManifest(path)).toMatchObject({ production: ["shop"], tests: ["tests"] });
});

test("--language decides, within a family of languages too", async () => {
  const paths = ["CMakeLists.txt", "p.c", "shop/a.py", "tests/test_a.py", "web/a.js"];
  const initAs = (language) => cliJson(["init", project(...paths), "--language", language]);
  expect(await readManifest((await initAs("python")).path)).toMatchObject({ language: "python", production: ["shop"] });
  expect((await readManifest((await initAs("cpp")).path)).build).toMatch(/\$CXX .* harness\.cpp /);
  expect(await initAs("typescript")).toMatchObject({ language: "typescript" });

  const dir = project(...paths);
  const refused = await cli(["init", dir, "--language", "image"]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Choose from: c, cpp, java, ") });
  expect(readdirSync(dir)).not.toContain("target.yaml");
});

test("make is the next step only where nothing is left to do", async () => {
  expect((await cli(["init", project("shop/a.py", "tests/test_a.py")])).stdout).toContain("Next: branchmark doctor");
  const { stdout } = await cli(["init", project("shop/a.py")]);
  expect(stdout).toContain("To do: Name the tests' files");
  expect(stdout).not.toContain("branchmark make");
});

test("a folder with no target.yaml gives the target that init would, and is not written to", async () => {
  const dir = folder({
    "src/price.js": "exports.price = (count) => {\n  if (count < 0) throw new Error();\n  return count * 5;\n};\n",
    "test/price.test.js": `const assert = require("node:assert");
require("node:test")("price", () => assert.equal(require("../src/price.js").price(2), 10));
`,
  });
  const out = join(folder(), "suite");
  const made = await cliJson(["make", "witness", dir, "--count", "1", "--depth", "0", "--easy", "--out", out]);
  expect(made.tasks).toBe(1);
  expect(readdirSync(dir).sort()).toEqual(["src", "test"]);

  const { digest } = await loadTarget(context, dir);
  await branchmark.init(dir);
  expect((await loadTarget(context, dir)).digest).toBe(digest);
});

test("a folder that needs more than init can guess is refused, with what is missing", async () => {
  const refusal = /holds no target\.yaml.*Write harness\.c.*branchmark init/s;
  await expect(loadTarget(context, project("p.c"))).rejects.toThrow(refusal);
});
