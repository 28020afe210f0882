import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { copiesOfClean } from "../../src/kinds/witness/making/hiding.js";
import { projectOf } from "../../src/kinds/witness/project.js";
import { installDependencies } from "../../src/languages/interpreted/dependencies.js";
import { npm } from "../../src/languages/javascript/npm.js";
import { loadTarget } from "../../src/loading/load.js";
import { listTree } from "../../src/support/tree.js";
import { testContext } from "../support/product.js";
import { nodeProject, showing, shownBy } from "./fixtures.js";
import { startRegistry } from "./registry.js";

const context = testContext();
const registry = await startRegistry();

test("a workspace's packages get their own versions, and each other's source in place of any clean copy", async () => {
  vi.stubEnv("npm_config_registry", registry.address);
  registry.publish("core", "1.0.0");
  registry.publish("leaf", "1.0.0");
  registry.publish("leaf", "2.0.0");
  registry.publish("plugin", "1.0.0", { dependencies: { core: "1", old: "npm:core@1" } });
  const dir = nodeProject({
    "package.json": { workspaces: ["packages/*"], devDependencies: { leaf: "2", plugin: "1" } },
    "packages/core/package.json": { name: "core", exports: "./dist/index.js" },
    "packages/core/src/index.js": 'exports.is = "source"; exports.leaf = require("leaf").is;',
    "packages/core/dist/index.js": 'exports.is = "built core";',
    "packages/cart/package.json": { name: "cart", dependencies: { core: "^1.0.0", leaf: "1" } },
    "packages/cart/src/index.js": "",
    "examples/demo/test/core.js": 'require("node:test");',
    "examples/demo/test/data.js": "",
    "packages/cart/test/a.test.js": showing(
      '[require("leaf").is, require("core"), require("plugin").core.is, require("plugin").old.is]',
    ),
  });
  const target = await loadTarget(context, dir);
  const project = await projectOf(context, target);
  const edits = { "packages/core/src/index.js": 'exports.is = "buggy"; exports.leaf = require("leaf").is;' };
  expect(await shownBy(project, "packages/cart/test/a.test.js", edits)).toEqual([
    "published leaf@1.0.0",
    { is: "buggy", leaf: "published leaf@2.0.0" },
    "buggy",
    "buggy",
  ]);

  expect(project.unrunTestFiles).toEqual(["examples/demo/test/core.js"]);

  const textsIn = (root) =>
    listTree(root).flatMap(({ path, type }) => (type === "file" ? readFileSync(join(root, path), "utf8") : []));
  const readable = [project.root, await installDependencies(context, npm, target)].flatMap(textsIn).join("\n");
  expect(readable).toContain("published plugin");
  expect(readable).not.toMatch(/(published|built) core/);
});

test("no bug goes into a function that an installed package has inlined", async () => {
  vi.stubEnv("npm_config_registry", registry.address);
  const bundled =
    "function slug$1(e){return e.trim().toLowerCase().split(` `).slice(2).join(`-`)}function total(e){return e.length}";
  registry.publish("bundler", "1.0.0", {}, bundled);
  const clean = `function slug(text) {
  return text.trim().toLowerCase().split(" ").slice(2).join("-");
}
function total(items) {
  return items.filter(Boolean).map(Number).slice(3).reduce((a, b) => a + b, 0);
}
`;
  const files = { "src/index.js": clean, "test/a.test.js": showing("1") };
  const dir = nodeProject({ "package.json": { devDependencies: { bundler: "1" } }, ...files });
  const project = await projectOf(context, await loadTarget(context, dir));
  const copiesWithBugAt = (text) => {
    const edits = new Map([["src/index.js", Buffer.from(clean.replace(text, "slice(1)"))]]);
    return copiesOfClean({ project }, edits, "test/a.test.js");
  };
  await expect(copiesWithBugAt("slice(2)")).rejects.toMatchObject({
    reason: "has-copy",
    detail: "The installed bundler/index.js holds a copy of slug.",
  });
  expect(await copiesWithBugAt("slice(3)")).toEqual([]);
});
