// Locks are written by the real package managers, against a registry that then moves on.
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { projectOf } from "../../src/kinds/witness/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { nodeProject, showing, shownBy } from "./fixtures.js";
import { startRegistry } from "./registry.js";

const run = promisify(execFile);
const notes = [];
const context = {
  ...testContext({ cacheDir: folder() }),
  progress: ({ type, text }) => type === "note" && notes.push(text),
};
const registry = await startRegistry();
const tools = folder({ "package.json": "{}" });
const TOOLS = ["pnpm7@npm:pnpm@7", "pnpm8@npm:pnpm@8", "pnpm10@npm:pnpm@10", "yarn@1", "@yarnpkg/cli-dist@4"];

beforeAll(() => run("npm", ["install", "--ignore-scripts", "--no-bin-links", ...TOOLS], { cwd: tools }));
beforeEach(() => {
  vi.stubEnv("npm_config_registry", registry.address);
  notes.length = 0;
});

const shownIn = async (dir, file = "test/a.test.js") =>
  shownBy(await projectOf(context, await loadTarget(context, dir)), file);
const single = (json, expression, more = {}) =>
  nodeProject({ "package.json": json, "src/index.js": "", "test/a.test.js": showing(expression), ...more });

const tool = (path, ...args) => [process.execPath, join(tools, "node_modules", path), ...args];
const pnpm = (version) => tool(`pnpm${version}/bin/pnpm.cjs`, "install", "--lockfile-only", "--no-frozen-lockfile");

test.each([
  ["npm", "*", ["npm", "install", "--package-lock-only"]],
  ["pnpm7", "workspace:*", pnpm(7)],
  ["pnpm8", "workspace:*", pnpm(8)],
  ["pnpm10", "workspace:*", pnpm(10)],
  ["yarn1", "*", tool("yarn/bin/yarn.js", "install", "--registry", registry.address)],
  ["yarn4", "workspace:^", tool("@yarnpkg/cli-dist/bin/yarn.js", "install", "--mode=update-lockfile")],
])("the versions in the lock of %s are installed", async (manager, ownRange, [program, ...args]) => {
  const [leaf, forced, host, plugin, user] = ["leaf", "forced", "host", "plugin", "user"].map(
    (it) => `${manager}-${it}`,
  );
  const publishAll = (minor) => {
    for (const name of [leaf, forced, host]) for (const major of [1, 2]) registry.publish(name, `${major}.${minor}.0`);
    registry.publish(plugin, `1.${minor}.0`, { peerDependencies: { [host]: "^1" } });
    registry.publish(user, `1.${minor}.0`, { dependencies: { [leaf]: "^1", [forced]: "^1" } });
  };
  publishAll(0);
  const overrides = { [forced]: "^2" };
  const dir = nodeProject({
    "package.json": {
      private: true,
      workspaces: ["packages/*"],
      devDependencies: { [leaf]: "^2", [host]: "^2" },
      ...(manager === "npm" && { overrides }),
      ...(manager.startsWith("pnpm") && { pnpm: { overrides } }),
      ...(manager.startsWith("yarn") && { resolutions: overrides }),
    },
    "pnpm-workspace.yaml": "packages: [packages/*]",
    "packages/core/package.json": { name: "core", version: "1.0.0", dependencies: { [user]: "^1" } },
    "packages/core/index.js": `module.exports = require("${user}");`,
    "packages/cart/package.json": {
      name: "cart",
      version: "1.0.0",
      dependencies: { core: ownRange, [host]: "^1", [plugin]: "^1", alias: `npm:${leaf}@^2` },
    },
    "packages/cart/index.js": "",
    "packages/cart/test/a.test.js": showing(`[require("core"), require("${plugin}"), require("alias")]`),
  });
  const forYarn = {
    YARN_NPM_REGISTRY_SERVER: registry.address,
    YARN_UNSAFE_HTTP_WHITELIST: "127.0.0.1",
    YARN_ENABLE_TELEMETRY: "0",
    YARN_ENABLE_IMMUTABLE_INSTALLS: "0",
  };
  await run(program, args, { cwd: dir, env: { ...process.env, ...forYarn } });
  publishAll(1);

  const is = (name, major) => ({ is: `published ${name}@${major}.0.0` });
  expect(await shownIn(dir, "packages/cart/test/a.test.js")).toEqual([
    { ...is(user, 1), [leaf]: is(leaf, 1), [forced]: is(forced, 2) },
    { ...is(plugin, 1), [host]: is(host, 1) },
    is(leaf, 2),
  ]);
});

describe("with no lock", () => {
  beforeAll(() => {
    for (const version of ["1.0.0", "2.0.0"]) registry.publish("host", version);
    registry.publish("plugin", "1.0.0", { peerDependencies: { host: "1" } });
    registry.publish("user", "1.0.0", { dependencies: { host: "1" } });
    registry.publish("needs-missing", "1.0.0", { dependencies: { missing: "1" } });
    registry.publish("needs-git", "1.0.0", { dependencies: { other: `git+${registry.address}/other.git` } });
    registry.publish("needs-newer-node", "1.0.0", { engines: { node: ">=99" } });
    registry.publish("only-for-macs", "1.0.0", { os: ["darwin"] });
  });

  test.each([
    ["a peer is installed", { devDependencies: { plugin: "1" } }, "plugin", "1.0.0"],
    ["a conflict of peers stops nothing", { devDependencies: { plugin: "1", host: "2" } }, "plugin", "2.0.0"],
    ["npm's overrides count", { dependencies: { user: "1" }, overrides: { user: { host: "2" } } }, "user", "2.0.0"],
    ["pnpm's count", { dependencies: { user: "1" }, pnpm: { overrides: { "user>host": "2" } } }, "user", "2.0.0"],
    ["resolutions count", { dependencies: { user: "1" }, resolutions: { "**/host": "2" } }, "user", "2.0.0"],
  ])("%s", async (_, json, name, version) => {
    expect(await shownIn(single(json, `require("${name}").host.is`))).toBe(`published host@${version}`);
  });

  test("tools that cannot be installed are left out, each with its reason", async () => {
    const registered = ["missing", "needs-missing", "needs-git", "needs-newer-node", "only-for-macs"];
    const devDependencies = {
      ...Object.fromEntries(registered.map((name) => [name, "1"])),
      host: "9",
      far: "file:../far",
    };
    const dir = single({ devDependencies }, 'require("needs-newer-node").is');
    expect(await shownIn(dir)).toBe("published needs-newer-node@1.0.0");
    expect(notes).toEqual([
      "far is not installed, since it is not from the registry.",
      expect.stringMatching(/^missing@1 cannot be installed.*404/s),
      expect.stringMatching(/^needs-missing@1 cannot be installed.*\/missing/s),
      expect.stringMatching(/^needs-git@1 cannot be installed.*git/s),
      expect.stringMatching(/^host@9 cannot be installed.*No matching version/s),
    ]);
  });

  test("one that the code imports is an error, which has npm's cause", async () => {
    const dir = single({ dependencies: { "needs-missing": "1" } }, "1", { "src/index.js": 'require("needs-missing")' });
    await expect(loadTarget(context, dir)).rejects.toThrow(/npm install failed:\n404 Not Found - GET \S+\/missing/);
  });

  test("a package that loads the project before a compiler is ready fails only if it calls it", async () => {
    registry.publish("shop", "1.0.0");
    registry.publish("eager", "1.0.0", { dependencies: { shop: "1" } }, 'exports.total = require("shop").total;');
    const call = '(() => { try { require("eager").total(); } catch (error) { return error.name; } })()';
    const json = { name: "shop", main: "dist/index.js", devDependencies: { eager: "1" } };
    const dir = single(json, `[typeof require("eager").total, ${call}]`, { "src/index.js": "const total = <p />;" });
    expect(await shownIn(dir)).toEqual(["function", "SyntaxError"]);
  });
});

test("a locked version that the registry lacks gives way to another, and a damaged lock is named", async () => {
  registry.publish("gone", "1.0.0");
  const dir = single({ dependencies: { gone: "^1" } }, 'require("gone").is');
  await run("npm", ["install", "--package-lock-only"], { cwd: dir });
  registry.publish("gone", "1.1.0");
  registry.withdraw("gone", "1.0.0");
  expect(await shownIn(dir)).toBe("published gone@1.1.0");
  expect(notes).toEqual([expect.stringContaining("package-lock.json names what the registry lacks: gone@1.0.0")]);

  const lock = join(dir, "package-lock.json");
  writeFileSync(lock, `<<<<<<< HEAD\n${readFileSync(lock, "utf8")}`);
  await expect(loadTarget(context, dir)).rejects.toThrow("dependencies: package-lock.json:");
});
