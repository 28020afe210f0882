// From a folder with no target.yaml to a task that passes `check`.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { cliJson } from "../support/product.js";

const DISCOUNT =
  "function discount(price, isMember) {\n  if (isMember) {\n    return price - 1;\n  }\n  return price;\n}\n";
const COMMON_JS = {
  "src/shop.js": `${DISCOUNT}module.exports = { discount };\n`,
  "test/shop.test.js": `const { discount } = require("../src/shop");
    describe("shop", () => it("discounts", () => require("assert").strictEqual(discount(10, true), 9)));`,
};
const MODULES = {
  "src/shop.js": `export ${DISCOUNT}`,
  // It has so few spaces that it could be taken for a minified copy of the code.
  "test/shop.test.js":
    "import {expect,test} from 'vitest';import {discount} from '../src/shop.js';test('a',()=>expect(discount(10,true)).toBe(9))",
};

test.each([
  ["vitest", "^3", "module", MODULES],
  ["jest", "^29", "commonjs", COMMON_JS],
  ["mocha", "^11", "commonjs", COMMON_JS],
])("a project with %s %s gives a task", async (runner, range, type, files) => {
  const manifest = { name: "shop", type, devDependencies: { [runner]: range } };
  const dir = folder({ "package.json": JSON.stringify(manifest), ...files });
  const suite = join(folder(), "suite");
  const made = await cliJson(["make", "witness", dir, "--easy", "--count", "1", "--jobs", "1", "--out", suite]);
  expect(made.tasks).toBe(1);
  expect(await cliJson(["check", suite, "--repeats", "1"])).toMatchObject({ problems: [] });
});

test.each(["^22", "^30"])("Jest %s runs the new test where its pattern names only a hidden file", async (range) => {
  // It is named like a test, and must stay.
  const helper = { "test/test-setup.js": "global.isSetUp = true;" };
  const jest = { testRegex: "shop\\.test\\.js$", testEnvironment: "node", setupFiles: ["./test/test-setup.js"] };
  const manifest = { name: "shop", devDependencies: { jest: range }, jest };
  const dir = folder({ "package.json": JSON.stringify(manifest), ...COMMON_JS, ...helper });
  const suite = join(folder(), "suite");
  await cliJson(["make", "witness", dir, "--easy", "--count", "1", "--jobs", "1", "--out", suite]);
  const [{ id, testPath }] = await cliJson(["tasks", suite]);
  const submission = folder({ [testPath]: COMMON_JS["test/shop.test.js"] });
  expect(await cliJson(["grade", suite, id, submission])).toMatchObject({ outcome: "exposed" });
});

describe("where Mocha loads a file with shared tests for every test", () => {
  const scripts = { test: "mocha --require ./test/common.js" };
  const own = COMMON_JS["test/shop.test.js"];
  const SHARING = 'require("./common").share();\n';
  async function make(tests) {
    const dir = folder({
      ...COMMON_JS,
      "package.json": JSON.stringify({ name: "shop", scripts, devDependencies: { mocha: "^11" } }),
      "test/common.js": 'exports.share = () => {\n  it("is shared", () => {});\n};\n',
      ...tests,
    });
    const suite = join(folder(), "suite");
    await cliJson(["make", "witness", dir, "--easy", "--count", "1", "--jobs", "1", "--out", suite]);
    return suite;
  }

  test("that file stays", async () => {
    const suite = await make({ "test/other.test.js": SHARING });
    const [{ id, testPath }] = await cliJson(["tasks", suite]);
    expect(await cliJson(["grade", suite, id, folder({ [testPath]: own })])).toMatchObject({ outcome: "exposed" });
  });

  test("a bug that it might expose is dropped", async () => {
    await expect(make({ "test/shop.test.js": SHARING + own })).rejects.toThrow("1 unconfirmed");
  });
});
