import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { installDependencies } from "../../src/languages/interpreted/dependencies.js";
import { npm } from "../../src/languages/javascript/npm.js";
import { loadTarget } from "../../src/loading/load.js";
import { readManifest } from "../../src/loading/manifest.js";
import { sha256 } from "../../src/support/hash.js";
import { listTree } from "../../src/support/tree.js";
import { obtainSource } from "../../src/targets/source.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { PYTEST, projectWith, targetWith } from "./fixtures.js";

const branchmark = library();
const context = testContext();
const NODE = { language: "javascript", runner: "node-test" };
const FILES = { "src/a.js": "", "test/a.test.js": "" };

test.each([
  [
    { "index.js": "", "lib/a.js": "", "test/a.js": "require('tape')", "eslint.config.js": "", "dist/a.js": "" },
    { language: "javascript", production: ["index.js", "lib"], tests: ["test"], runner: "tape" },
  ],
  [
    {
      "src/a.ts": "",
      "src/a.d.ts": "",
      "src/a.test.ts": "",
      "package.json": '{ "devDependencies": { "vitest": "4" } }',
    },
    { language: "typescript", production: ["src"], tests: ["src"], runner: "vitest" },
  ],
  [
    { "a.mjs": "", "test.mjs": 'import test from "node:test";' },
    { language: "javascript", production: ["a.mjs"], tests: ["test.mjs"], runner: "node-test" },
  ],
  [
    { "shop/a.py": "", "shop/tests/test_a.py": "", "setup.py": "", "env/pyvenv.cfg": "", "env/b.py": "", "fast.c": "" },
    { language: "python", production: ["shop"], tests: ["shop/tests"], runner: "pytest" },
  ],
])("init recognises %j", async (files, fields) => {
  const { path, todo } = await branchmark.init(folder(files));
  expect(todo).toEqual([]);
  expect(await readManifest(path)).toMatchObject(fields);
});

test("init says when the runner is not one that it knows", async () => {
  const { path, todo } = await branchmark.init(folder({ "a.js": "", "test/a.js": "require('ava')" }));
  expect(todo).toEqual([expect.stringContaining("Set runner")]);
  expect(parse(readFileSync(path, "utf8")).runner).toBeUndefined();
});

test.each([
  [{ ...NODE, runner: undefined }, {}, "runner: expected node-test, vitest, tape, jest or mocha"],
  [{ language: "python", runner: "tape" }, {}, "runner: expected pytest"],
  [{ ...NODE, production: ["lib"] }, {}, "production: the source has no lib"],
  [
    { ...NODE, source: { npm: "qs@^6", sha256: "0".repeat(64) } },
    {},
    "source.npm: expected a name and an exact version",
  ],
  [{ ...NODE, source: { pypi: "toolz==1.0.0" } }, {}, "source.sha256: is required"],
  [NODE, { "package.json": "{" }, "dependencies: package.json:"],
  [
    NODE,
    { "package.json": '{ "dependencies": { "a": "file:../a" } }', "src/a.js": "require('a')" },
    "a@file:../a is not a package in the registry",
  ],
  [{ language: "python", dependencies: ["./vendor/a"] }, {}, '"./vendor/a" is not a package in the index'],
  [
    { language: "python" },
    { "pyproject.toml": '[project]\ndependencies = ["a @ file:///a"]' },
    '"a @ file:///a" is not',
  ],
  [{ language: "python" }, { "pyproject.toml": "[project" }, "pyproject.toml:"],
])("%j with %j is refused", async (manifest, files, message) => {
  await expect(loadTarget(context, targetWith(manifest, { ...FILES, ...files }))).rejects.toThrow(message);
});

test("where code and tests share a folder, a name decides, and nothing generated is kept", async () => {
  const project = await projectWith(
    context,
    { ...NODE, tests: ["src", "src/checks"] },
    {
      ...Object.fromEntries(
        ["src/a.js", "dist/a.js", "node_modules/a/index.js", "old/a.test.js"].map((path) => [path, ""]),
      ),
      "src/a.test.js": "require('./checks/data')",
      "src/checks/data.json": "1",
    },
  );
  const files = listTree(project.root).flatMap(({ path, type }) => (type === "file" ? [path] : []));
  expect(files.map((path) => [path, project.roleOf(path, "")])).toEqual([
    ["old/a.test.js", "other"],
    ["src/a.js", "production"],
    ["src/a.test.js", "test"],
    ["src/checks/data.json", "test"],
  ]);
  expect(project.unrunTestFiles).toEqual(["old/a.test.js"]);
  expect(project.testNeeds.get("src/a.test.js")).toEqual(["src/checks/data.json"]);
});

test("Python's packages are pinned by hash", async () => {
  const { bundle } = await loadTarget(context, targetWith({ language: "python", dependencies: PYTEST }, FILES));
  const pins = readFileSync(join(bundle, "dependencies/requirements.txt"), "utf8");
  expect(pins).toMatch(/^(\S+==\S+ --hash=sha256:\w{64}\n){4,}$/);
});

describe("with a registry of our own", async () => {
  const marker = join(folder(), "ran");
  const archiveOf = (name, more = {}) => {
    const scripts = Object.fromEntries(
      ["preinstall", "install", "prepare", "prepack"].map((step) => [step, `touch '${marker}'`]),
    );
    const manifest = { name, version: "1.0.0", scripts, ...more };
    const dir = folder({
      "package/package.json": JSON.stringify(manifest),
      "package/setup.py": `open("${marker}", "w")`,
      "package/src/a.js": name,
      "package/test/a.test.js": "",
    });
    return { manifest, bytes: execFileSync("tar", ["-czC", dir, "package"]) };
  };
  const archives = { shop: archiveOf("shop"), helper: archiveOf("helper", { dependencies: { shop: "1" } }) };
  const server = createServer(({ url }, response) => {
    const name = /shop|helper/.exec(url)?.[0];
    if (!name) return response.writeHead(404).end();
    const { manifest, bytes } = archives[name];
    if (/\.t(ar\.)?gz$/.test(url)) return response.end(bytes);
    if (url.startsWith("/simple")) return response.end(`<a href="../../files/${name}-1.0.0.tar.gz#sha256=0">a</a>`);
    const integrity = `sha256-${Buffer.from(sha256(bytes), "hex").toString("base64")}`;
    const dist = { tarball: `${address}/${name}/-/${name}-1.0.0.tgz`, integrity };
    return response.end(
      JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { ...manifest, dist } } }),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${server.address().port}`;
  afterAll(() => server.close());
  const fresh = testContext({ cacheDir: folder() });
  const useRegistry = () => {
    vi.stubEnv("npm_config_registry", address);
    vi.stubEnv("PIP_INDEX_URL", `${address}/simple`);
  };

  test("packages are installed without their scripts, and without a copy of the project", async () => {
    useRegistry();
    const source = { npm: "shop@1.0.0", sha256: sha256(archives.shop.bytes) };
    const target = await loadTarget(fresh, targetWith({ ...NODE, source, dependencies: ["helper@1"] }, {}));
    expect(readFileSync(join(target.bundle, "dependencies/package-lock.json"), "utf8")).not.toContain("127.0.0.1");
    const installed = await installDependencies(fresh, npm, target);
    expect(["helper", "shop"].map((name) => existsSync(join(installed, name)))).toEqual([true, false]);
    expect(existsSync(marker)).toBe(false);
  });

  test("a source archive comes from the index without being built, and must have its hash", async () => {
    useRegistry();
    const obtain = (hash) =>
      obtainSource(fresh, { name: "a", source: { type: "archive", pypi: "helper==1.0.0", sha256: hash, urls: [] } });
    await expect(obtain("0".repeat(64))).rejects.toThrow(`its sha256 is ${sha256(archives.helper.bytes)}`);
    expect(readFileSync(join(await obtain(sha256(archives.helper.bytes)), "src/a.js"), "utf8")).toBe("helper");
    expect(existsSync(marker)).toBe(false);
  });
});
