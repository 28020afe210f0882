// A project's own settings for its runner, from a folder with no target.yaml.
import { describe, expect, test } from "vitest";
import { projectOf } from "../../src/kinds/witness/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { bench, failing, LIMITS } from "./fixtures.js";

const context = testContext();

const json = JSON.stringify;
const DOUBLE = "exports.double = (number) => number * 2;\n";
const projectIn = async (files) => projectOf(context, await loadTarget(context, folder(files)));

/** For each test, how many functions it enters, or the message with which it fails. */
async function resultsOf(project) {
  const run = await project.run("traced", { files: project.testFiles, limits: LIMITS });
  await project.close();
  expect(run.ended, run.output).toBe("finished");
  return Object.fromEntries(run.tests.map(({ name, entered, failure }) => [name, failure?.message ?? entered.length]));
}

describe("Mocha", async () => {
  const project = await projectIn({
    "package.json": json({
      name: "shop",
      scripts: { test: "TZ=Asia/Tokyo mocha -r test/support/hooks --check-leaks --bail -t 1" },
      devDependencies: { mocha: "^11" },
    }),
    ".mocharc.yml": "globals: [allowed]\nretries: 3\n",
    "src/double.js": DOUBLE,
    "test/support/hooks.js": "exports.mochaHooks = { beforeEach() { this.fromHook = 1; } };",
    "test/helper.js": 'global.assert = require("assert");',
    "test/double.js": `const { double } = require("../src/double");
      let tries = 0;
      it("is not tried again", () => assert.equal(++tries, 2, "first try"));
      it("has its hooks", function () { assert.equal(double(this.fromHook), 2); });
      it("has its variables", () => assert.equal(new Date(0).getHours(), 9));
      it("has no time limit", function (done) { this.timeout(1); setTimeout(done, 30); });
      it("never ends", (done) => {});
      it("waits for an idle timer", (done) => { setTimeout(done, 30).unref(); });
      it("reaches localhost", (done) => {
        const server = require("http").createServer((_, reply) => reply.end()).listen(() =>
          require("http").get("http://localhost:" + server.address().port, () => done()).on("error", done));
      });
      describe("a group", () => { before(() => assert.fail("no start")); it("is not reached", () => {}); });`,
    "test/support/shared.js": 'module.exports = (work) => { it("is shared", () => assert.equal(work(3), 6)); };',
    "test/support/numbers.js": "exports.three = 3;",
    "test/shared.test.js":
      'require("./support/numbers"); require("./support/shared")(require("../src/double").double);',
    "test/leaks.js": 'it("leaks", () => { global.allowed = global.other = 1; });',
  });

  test("takes its flags, configuration and set-up files, but no time limit, retry or early end", async () => {
    expect(await resultsOf(project)).toEqual({
      "is not tried again": "first try",
      "has its hooks": 1,
      "has its variables": 0,
      "has no time limit": 0,
      "never ends": "The test did not end.",
      "waits for an idle timer": 0,
      "reaches localhost": 0,
      'a group > "before all" hook for "is not reached"': "no start",
      "is shared": 1,
      leaks: expect.stringMatching(/leak.*'other'$/),
    });
  });

  test("a shared test that fails is traced to the file that declares it, and not to a plain helper", async () => {
    const variant = await project.build(new Map([["src/double.js", Buffer.from(DOUBLE.replace("*", "+"))]]));
    const run = await project.run(variant, { files: ["test/shared.test.js"], limits: LIMITS });
    await project.close();
    expect(run.tests).toMatchObject([{ name: "is shared", declaredIn: ["test/support/shared.js"] }]);
  });

  test("a test's own require hook is not given the merged code, and cannot add to it", async () => {
    const { staged } = bench(project, { "src/double.js": DOUBLE.replace("*", "+") }, "test/bug.js");
    const text = `const load = require.extensions[".js"];
      require.extensions[".js"] = (module, path) => {
        const compile = module._compile;
        module._compile = (code) => compile.call(module, code + ";exports.text = " + JSON.stringify(code), path);
        load(module, path);
      };
      it("reads", () => assert.equal(require("../src/double").text, undefined));`;
    const runs = await staged(text, async (stage) => [await stage.run("buggy"), ...(await stage.runBlind(["buggy"]))]);
    expect(runs.map(failing)).toEqual([["reads"], []]);
  });
});

describe("Jest", async () => {
  const project = await projectIn({
    "package.json": json({
      name: "shop",
      scripts: { test: "TZ=Asia/Tokyo jest -c unit.json" },
      devDependencies: { jest: "^29" },
    }),
    "unit.json": json({
      projects: ["a", "b"].map((name) => ({
        displayName: name,
        testMatch: [`**/test/${name}*.js`],
        globals: { PROJECT: name },
        setupFilesAfterEnv: ["<rootDir>/test/setup.js"],
        moduleNameMapper: { "^@/(.*)": "<rootDir>/src/$1" },
      })),
    }),
    "src/double.js": DOUBLE,
    "src/twice.js": 'exports.twice = (number) => require("./double").double(number);',
    "test/setup.js": 'global.double = require("@/double").double;',
    "test/a.js": `test("has its settings", () => expect([PROJECT, new Date(0).getHours(), process.env.NODE_ENV]).toEqual(["a", 9, "test"]));
      test("has its snapshot", () => expect(double(2)).toMatchSnapshot());
      test("writes no snapshot", () => expect(1).toMatchSnapshot());
      test("has no time limit", () => new Promise((done) => setTimeout(done, 30)), 1);
      test("never ends", () => new Promise(() => {}));
      test("waits for an idle timer", () => new Promise((done) => { AbortSignal.timeout(30).onabort = done; }));
      test("leaves a mock and a timer", () => {
        jest.spyOn(require("os"), "hostname").mockReturnValue("mock");
        setInterval(() => double(1), 1);
      });`,
    "test/__snapshots__/a.js.snap":
      "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`has its snapshot 1`] = `4`;\n",
    "test/b1.js": `jest.mock("../src/double");
      test("mocks a traced module", () => expect([PROJECT, require("../src/twice").twice(1)]).toEqual(["b", undefined]));
      test("finds no mock left", () => expect(require("os").hostname()).toBe("sandbox"));
      test("leaves a server", (done) => { require("net").createServer().listen(4000, done); });`,
    "test/b2.js":
      'test("finds its port free", (done) => { require("net").createServer().on("error", done).listen(4000, done); });',
  });

  test("takes its projects, set-up files, mocks and snapshots, and keeps files apart", async () => {
    expect(await resultsOf(project)).toEqual({
      "has its settings": 0,
      "has its snapshot": 1,
      "writes no snapshot": expect.stringContaining("not written"),
      "has no time limit": 0,
      "never ends": "The test did not end.",
      "waits for an idle timer": 0,
      "leaves a mock and a timer": expect.any(Number),
      "mocks a traced module": 1,
      "finds no mock left": 0,
      "leaves a server": 0,
      "finds its port free": 0,
    });
  });

  test("a submitted file that keeps Jest from starting is the run's result, and no error", async () => {
    const { staged } = bench(project, {}, "test/fixtures/package.json");
    const run = await staged("{ broken", (stage) => stage.run("buggy"));
    expect(run).toMatchObject({ ended: "crashed", output: expect.stringContaining("fixtures/package.json") });
  });

  test("a test's own file is never compiled where it could read the switch", async () => {
    const { staged } = bench(project, { "src/double.js": DOUBLE.replace("*", "+") }, "test/a.js");
    const text = `if (typeof test === "function" && !global.again) test("asks", () => {
        global.again = true;
        const own = {};
        __branchmarkLoader(0, __filename, true)({}, own);
        expect(own.found).toBe("undefined");
      });
      else exports.found = typeof __branchmarkFirst;`;
    const [run] = await staged(text, (stage) => stage.runBlind(["buggy"]));
    expect(run.tests).toEqual([expect.not.objectContaining({ failure: expect.anything() })]);
  });
});

const vitestTest = (name) => `import { double } from "./double.js";
  test("${name}", () => expect([double(2), process.env.PART]).toEqual([4, "${name}"]));`;
const vitestPart = (name) => ({
  [`packages/${name}/src/double.js`]: "export const double = (number) => number * 2;\n",
  [`packages/${name}/src/double.test.js`]: vitestTest(name),
});
const configWith = (test) => `export default ${json({ test })};`;

test.each([3, 4])("vitest %i runs a file with the settings of its project", async (version) => {
  const projects = ["a", "b"].map((name) => ({
    test: { name, include: [`packages/${name}/**/*.test.js`], globals: true, env: { PART: name }, testTimeout: 1 },
  }));
  const project = await projectIn({
    "package.json": json({ name: "shop", type: "module", devDependencies: { vitest: `^${version}` } }),
    "vitest.config.js": configWith({ projects }),
    ...vitestPart("a"),
    ...vitestPart("b"),
  });
  expect(await resultsOf(project)).toEqual({ a: 1, b: 1 });

  const edits = { "packages/b/src/double.js": "export const double = (number) => number * 3;\n" };
  const { staged } = bench(project, edits, "packages/b/src/double.test.js");
  const runs = await staged(vitestTest("b"), (stage) => stage.runBlind(["buggy", "fixed", "buggy"]));
  expect(runs.map(failing)).toEqual([["b"], [], ["b"]]);
});

test("each package of a workspace has its own configuration and test script", async () => {
  const manifest = (name, script) => json({ name, type: "module", scripts: { test: script } });
  const project = await projectIn({
    "package.json": json({ name: "shop", workspaces: ["packages/*"], devDependencies: { vitest: "^3" } }),
    "packages/a/package.json": manifest("a", "PART=a vitest run --globals"),
    "packages/b/package.json": manifest("b", "vitest run"),
    "packages/b/vitest.config.js": configWith({ globals: true, env: { PART: "b" } }),
    ...vitestPart("a"),
    ...vitestPart("b"),
  });
  expect(await resultsOf(project)).toEqual({ a: 1, b: 1 });
});
