// What is read from a JavaScript project before anything is installed.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { projectTree } from "../../src/languages/interpreted/testing/layout.js";
import { builtFiles } from "../../src/languages/javascript/packages/built-files.js";
import { readPnpmLock } from "../../src/languages/javascript/packages/locks/pnpm.js";
import { readYarnLock } from "../../src/languages/javascript/packages/locks/yarn.js";
import { packageMounts } from "../../src/languages/javascript/packages/mounts.js";
import { requestFor } from "../../src/languages/javascript/packages/request.js";
import { testCommandOf } from "../../src/languages/javascript/packages/scripts.js";
import { SourceTree } from "../../src/languages/javascript/packages/source-tree.js";
import { testFoldersOf } from "../../src/languages/javascript/packages/test-folders.js";
import { checkNpmPins } from "../../src/languages/javascript/pins.js";
import { NODE_RUNNERS, runnerNamed } from "../../src/languages/javascript/runners/registry.js";
import { findManifest } from "../../src/loading/manifest.js";
import { digestOf } from "../../src/support/hash.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";
import { nodeProject } from "./fixtures.js";

const branchmark = library();
const context = testContext();
const manifestOf = async (dir) => (await findManifest(dir)).manifest;
const PLAIN = { "src/index.js": "", "test/a.test.js": "require('node:test')" };

const WORKSPACE = {
  "package.json": { name: "root", private: true, scripts: { test: "pnpm -r test" } },
  "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n  - examples/*\n  - '!packages/old'\n",
  "build.preset.ts": "",
  "packages/core/package.json": {
    name: "@shop/core",
    exports: { ".": { types: "./a.d.ts", import: "./dist/index.mjs" } },
  },
  "packages/core/src/index.ts": "",
  "packages/core/dist/index.mjs": "",
  "packages/cart/package.json": {
    name: "@shop/cart",
    scripts: { test: "TZ=UTC vitest run --globals" },
    dependencies: { "@shop/core": "workspace:*" },
  },
  "packages/cart/src/index.ts": "",
  "packages/cart/test/cart.test.ts": "",
  "packages/unused/package.json": { name: "unused" },
  "packages/unused/src/index.ts": "",
  "examples/basic/package.json": { name: "basic", scripts: { test: "vitest" }, dependencies: { next: "14" } },
  "examples/basic/a.test.ts": "",
};

describe("a test script", () => {
  test.each([
    [{ test: "eslint . && nyc --reporter=text mocha -r ./setup.js" }, "mocha", ["--require=./setup.js"], {}],
    [{ test: "npm run lint && npm run unit -- --check-leaks", unit: "mocha" }, "mocha", ["--check-leaks"], {}],
    [{ test: "run-s lint test:*", "test:unit": 'cross-env NODE_ENV="a b" jest' }, "jest", [], { NODE_ENV: "a b" }],
    [{ test: "TZ=Asia/Tokyo npm run zone && jest", zone: "jest --env=node" }, "jest", [], {}],
    [
      { test: "TZ=UTC HERE=$PWD yarn unit", unit: "./node_modules/.bin/vitest --dom" },
      "vitest",
      ["--dom"],
      { TZ: "UTC" },
    ],
    [{ test: "pnpm exec c8 node --test > out.txt 2>&1" }, "node-test", [], {}],
    [{ test: "tape 'test/**/*.js' | tap-spec" }, "tape", [], {}],
  ])("%j starts %s", (scripts, name, options, env) => {
    const { runner, depth: _, ...settings } = testCommandOf({ scripts }, NODE_RUNNERS);
    expect([runner.name, settings]).toEqual([name, { options, env }]);
  });

  test.each([{ test: "npm test" }, { test: "echo jest" }, { test: 1 }])("%j starts none", (scripts) => {
    expect(testCommandOf({ scripts }, NODE_RUNNERS)).toBeUndefined();
  });
});

describe("init", () => {
  test("takes the script's runner and settings, and only what is shipped or tested beside src", async () => {
    const dir = nodeProject({
      "package.json": { main: "lib/index.js", bin: "bin/shop.js", scripts: { test: "TZ=UTC mocha -r esm" } },
      "src/index.js": "require('../data/rates')",
      "lib/index.js": "",
      "data/rates.js": "",
      "bin/shop.js": "",
      "perf-testing/run.js": "",
      "build-browser.js": "",
      "e2e/a.spec.js": "",
      "test/cart.js": "",
    });
    expect(await manifestOf(dir)).toMatchObject({
      source: { path: ".", exclude: ["lib"] },
      production: ["bin", "data", "src"],
      tests: ["test"],
      runner: "mocha",
      runnerOptions: ["--require=esm"],
      env: { TZ: "UTC" },
    });
  });

  test("takes a workspace's tested packages, and those that they use", async () => {
    expect(await manifestOf(nodeProject(WORKSPACE))).toMatchObject({
      language: "typescript",
      production: ["packages/cart/src", "packages/core/src"],
      tests: ["packages/cart/test"],
      runner: "vitest",
      runnerOptions: [],
    });
  });

  test("names a package whose tests use another runner", async () => {
    const other = { "packages/unused/a.test.js": "require('tape')", "packages/cart/test/b.test.ts": "" };
    const { todo } = await branchmark.init(nodeProject({ ...WORKSPACE, ...other }));
    expect(todo).toEqual(["The tests of packages/unused are left out, since vitest does not run them."]);
  });

  test("on one package makes the workspace the source, unless the workspace leaves it out", async () => {
    const dir = nodeProject({
      ...WORKSPACE,
      "packages/old/a.js": "",
      "packages/old/package.json": {},
      "packages/old/a.test.js": "require('tape')",
    });
    expect(await manifestOf(join(dir, "packages/cart"))).toMatchObject({
      source: { path: "../.." },
      production: ["packages/cart/src"],
      tests: ["packages/cart/test"],
    });
    expect(await manifestOf(join(dir, "packages/old"))).toMatchObject({ source: { path: "." }, production: ["a.js"] });
  });

  test("quotes a script whose runner it does not know", async () => {
    const dir = nodeProject({ "package.json": { scripts: { test: "ava" } }, "a.js": "", "test/a.js": "" });
    await expect(manifestOf(dir)).rejects.toThrow('Their script is "ava".');
  });
});

test("each package of a workspace is tested from its folder, as its script says", async () => {
  const dir = nodeProject(WORKSPACE);
  const source = await SourceTree.read(dir, await manifestOf(dir));
  expect(testFoldersOf(source, runnerNamed("vitest"))).toEqual([
    { path: "packages/cart", options: ["--globals"], env: { TZ: "UTC" } },
  ]);
});

test.each([
  [{ main: "./dist/cjs/index.js", name: "shop" }, ["src/shop.ts"], { "dist/cjs/index.js": "src/shop.ts" }],
  [{ main: "dist" }, ["src/index.ts"], { "dist/index.js": "src/index.ts" }],
  [{ main: "index.js" }, ["index.js", "src/index.js"], {}],
  [
    { exports: { "./tax": "./dist/tax/index.mjs" } },
    ["src/index.ts", "src/tax/index.ts"],
    { "dist/tax/index.mjs": "src/tax/index.ts" },
  ],
  [{ exports: { "./tax": "./dist/tax/index.mjs" } }, ["src/index.ts"], {}],
  [{ exports: { "./*": "./dist/esm/*.js" } }, ["src/a.ts", "src/a.test.ts"], { "dist/esm/a.js": "src/a.ts" }],
  [{ main: "../outside.js" }, ["src/index.ts"], {}],
])("the built files of %j, with %j, lead to their source", async (json, paths, links) => {
  const dir = nodeProject({ "package.json": json, ...Object.fromEntries(paths.map((path) => [path, ""])) });
  const source = await SourceTree.read(dir, { source: {}, production: ["src"], tests: ["src"] });
  expect(Object.fromEntries(builtFiles(source))).toEqual(links);
});

test("so do those that a test imports by their path, though an old build is there", async () => {
  const dir = nodeProject({
    "package.json": { name: "shop", exports: {} },
    "src/index.js": "",
    "src/tax.js": "",
    "lib/tax.js": "",
    "test/a.js": "require('../shop.min'); require('../lib/tax'); require('./missing')",
  });
  const source = await SourceTree.read(dir, { source: {}, production: ["src"], tests: ["test"] });
  expect(Object.fromEntries(builtFiles(source))).toEqual({ "shop.min.js": "src/index.js", "lib/tax.js": "src/tax.js" });
});

describe("the packages to install", () => {
  async function foldersFor(files) {
    const dir = nodeProject(files);
    const { wanted } = await requestFor(context, await manifestOf(dir), { root: dir, dir });
    return JSON.parse(wanted).folders;
  }

  test("come from catalogs and overrides, and never include the project's own", async () => {
    const folders = await foldersFor({
      ...WORKSPACE,
      "pnpm-workspace.yaml": `\uFEFFpackages: [packages/*, examples/*]\r\ncatalog: { a: ^1 }\r\ncatalogs: { old: { vitest: 2.1 } }\r\noverrides: { b: 3.0.0 }\r\n`,
      "packages/core/package.json": {
        name: "@shop/core",
        dependencies: { a: "catalog:", b: "^2", c: "patch:c@npm%3A1.2.3#./c.patch", d: "file:../unused" },
        devDependencies: { vitest: "catalog:old", e: "github:a/e", f: "npm:@shop/cart@1" },
      },
    });
    expect(folders).toEqual({
      ".": { vitest: "2.1" },
      "packages/cart": {},
      "packages/core": { a: "^1", b: "3.0.0", c: "1.2.3", vitest: "2.1" },
      "packages/unused": {},
    });
  });

  test.each([
    ["// eslint-disable", { a: "1" }],
    ["require('eslint')", { a: "1", eslint: "9", husky: "9" }],
    ["require('undeclared')", { a: "1", eslint: "9", husky: "9" }],
  ])("leave out the tools that %s does not need", async (code, ranges) => {
    const json = { devDependencies: { a: "1", eslint: "9", husky: "9" } };
    expect(await foldersFor({ ...PLAIN, "package.json": json, "test/helper.js": code })).toEqual({ ".": ranges });
  });
});

describe("a lock", () => {
  const needsOf = (locked) => [...locked.dependencies].map(([as, it]) => `${as}: ${it?.name}@${it?.version}`);

  test.each([
    "dependencies: { '@s/a': 1.0.0_c@3.0.0 }\npackages:\n  /@s/a/1.0.0_c@3.0.0: { dependencies: { b: /c/3.0.0 } }\n  /c/3.0.0: {}",
    "dependencies: { '@s/a': { version: 1.0.0(c@3.0.0) } }\npackages:\n  /@s/a@1.0.0(c@3.0.0): { dependencies: { b: /c@3.0.0 } }\n  /c@3.0.0: {}",
    "importers: {}\n---\nimporters: { .: { dependencies: { '@s/a': { version: 1.0.0(c@3.0.0) } } } }\nsnapshots:\n  '@s/a@1.0.0(c@3.0.0)': { dependencies: { b: c@3.0.0, own: 'link:own' } }\n  c@3.0.0: {}",
  ])("of pnpm is read in each format: %#", (text) => {
    expect(needsOf(readPnpmLock(text).direct(".", "@s/a", "^1"))).toEqual(["b: c@3.0.0"]);
  });

  test("of Yarn 1 is read with a line end of Windows", () => {
    const text = `# yarn lockfile v1\n\n"@s/a@1", "@s/a@>=1 <2":\n  version "1.0.0"\n  dependencies:\n    b "npm:c@^3"\n    g "github:a/g"\n\n"b@npm:c@^3":\n  version "3.0.0"\n`;
    const graph = readYarnLock(text.replaceAll("\n", "\r\n"), []);
    expect(needsOf(graph.direct(".", "@s/a", ">=1 <2"))).toEqual(["b: c@3.0.0", "g: undefined@undefined"]);
  });
});

describe("a stranger's suite", () => {
  test.each(["../a", "/a", "a/../..", "a/*", "!a", "a/node_modules", "a/node_modules/../../../b"])(
    "cannot have a package at %s",
    (place) => {
      const pins = folder({ "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { [place]: {} } }) });
      expect(() => checkNpmPins(pins)).toThrow("may name only packages of the registry");
    },
  );

  test("cannot have a file or a mount point made through a link", async () => {
    const outside = folder();
    const bundle = folder({ "source/a.js": "", "files/added/b.js": "" });
    for (const name of ["added", "mounted"]) symlinkSync(outside, join(bundle, "source", name));
    const project = { exclude: [], mountPoints: ["mounted/node_modules"] };
    const target = { name: "shop", source: { type: "bundled" }, bundle, buildDigest: digestOf(bundle), project };
    await expect(projectTree(context, target)).rejects.toThrow("shop has no folder mounted.");
    expect(["b.js", "node_modules"].filter((name) => existsSync(join(outside, name)))).toEqual([]);
  });

  test("cannot have a link for a mount point", async () => {
    const bundle = folder({ "source/a.js": "", "files/b.js": "" });
    symlinkSync(folder(), join(bundle, "files/node_modules"));
    const project = { exclude: [], mountPoints: ["node_modules"] };
    const target = { name: "shop", source: { type: "bundled" }, bundle, buildDigest: digestOf(bundle), project };
    await expect(projectTree(context, target)).rejects.toThrow("shop has no folder node_modules.");
  });

  test("cannot have packages mounted where its definition has no mount point", async () => {
    const bundle = nodeProject({
      "dependencies/own-packages.json": {},
      "dependencies/package-lock.json": { packages: { linked: {}, "linked/node_modules/a": {} } },
    });
    const target = { name: "shop", bundle, project: { mountPoints: ["node_modules"] } };
    await expect(packageMounts(context, target)).rejects.toThrow("linked/node_modules, which is no mount point");
  });
});
