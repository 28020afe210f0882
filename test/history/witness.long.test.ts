import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { goMod, goTest } from "../go/fixtures.js";
import { PYTEST } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library } from "../support/product.js";
import { repository, shallowClone } from "./repository.js";

const branchmark = library();

async function made(dir, options, out = join(folder(), "suite")) {
  const { targets } = await branchmark.make({ kind: "witness", targets: [dir], from: ["history"], out, ...options });
  return { out, yield: targets[0].yield, tasks: await branchmark.tasks(out) };
}

const python = (...functions) => `${functions.join("\n\n\n")}\n`;
const pytest = (name, check) => `from shop import *\n\n\ndef test_${name}():\n    assert ${check}\n`;

const MEAN = "def mean(numbers):\n    return sum(numbers) / len(numbers)";
const SAFE_MEAN = MEAN.replace("    return", "    if not numbers:\n        return 0\n    return");
const TOTAL = "def total(count):\n    full = count * 10\n    if count > 10:\n        return full - 10\n    return full";
const RIGHT_TOTAL = TOTAL.replace("count > 10", "count >= 10");
const DOUBLE = "def double(number):\n    return 2 * number";

/** It has two fixes, a new function and a change of form. No message says "fix". */
function shop() {
  const { dir, git, commit, merge } = repository();
  commit("Start", {
    "target.yaml": `{ name: shop, language: python, source: { path: . }, production: [shop.py], tests: [test], dependencies: [${PYTEST}] }`,
    "shop.py": python(MEAN, TOTAL),
    "README.md": "A shop.\n",
    "test/test_basics.py": pytest("basics", "[mean([1, 3]), total(2)] == [2, 20]"),
  });
  const mean = commit("The mean of nothing is zero (#12)\n\nSigned-off-by: A <a@example.com>", {
    "shop.py": python(SAFE_MEAN, TOTAL),
    "test/test_empty.py": pytest("empty", "mean([]) == 0"),
    "docs/mean.md": "It takes an empty list.\n",
  });
  git("switch", "--create", "ten");
  commit("Step one", { "shop.py": python(SAFE_MEAN, RIGHT_TOTAL) });
  commit("Step two", { "test/test_ten.py": pytest("ten", "total(10) == 90") });
  git("switch", "main");
  const total = merge("ten", "Merge pull request #13 from a/ten\n\nTen items get the discount");
  commit("Doubling", {
    "shop.py": python(SAFE_MEAN, RIGHT_TOTAL, DOUBLE),
    "test/test_double.py": pytest("double", "double(2) == 4"),
  });
  commit("Tidy", {
    "shop.py": python(SAFE_MEAN.replace("sum(numbers)", "sum(numbers, 0)"), RIGHT_TOTAL, DOUBLE),
    "test/test_basics.py": pytest("basics", "[mean([1, 5]), total(2)] == [3, 20]"),
    "CHANGES.md": "- An empty list has a mean.\n",
    "docs/faq.md": "Since #12, an empty list is fine.\n",
  });
  return { dir, commit, mean, total };
}

describe("in Python", () => {
  const { dir, commit, mean, total } = shop();
  // The tidying touched the line after the first fix, so that is undone.
  commit("As it was", { "shop.py": python(SAFE_MEAN, RIGHT_TOTAL, DOUBLE) });

  test("makes a sound task of each fix, and hides what tells of it", async () => {
    const { out, tasks, yield: result } = await made(dir, { location: "symptom" });
    const byCommit = Object.fromEntries(tasks.map((task) => [task.fix.commit, task]));
    expect(byCommit).toMatchObject({
      [mean]: { function: "mean", line: 2, fix: { date: "2025-01-02" } },
      [total]: { function: "total", line: 9, fix: { date: "2025-01-04", description: "Ten items get the discount" } },
    });
    expect(result).toMatchObject({ kept: 2, dropped: { feature: 1, "no-change": 1 } });
    expect(result.shortfalls).toEqual([expect.stringContaining("no other fix among them comes out cleanly")]);

    const workspace = join(folder(), "workspace");
    await cliJson(["open", out, byCommit[mean].id, workspace]);
    const files = readdirSync(workspace, { recursive: true }).filter((path) => /\.(md|py)$/.test(path));
    expect(files.sort()).toEqual(["README.md", "TASK.md", "shop.py"]);
    expect(readFileSync(join(workspace, "shop.py"), "utf8")).toBe(python(MEAN, RIGHT_TOTAL, DOUBLE));
    const brief = readFileSync(join(workspace, "TASK.md"), "utf8");
    expect(brief).toContain("The mean of nothing is zero");
    expect(brief).not.toMatch(/shop\.py|Type:|Signed-off|2025/);
    expect(await branchmark.check(out, { repeats: 1 })).toMatchObject({ problems: [] });
  });

  test("takes the newest fix first, tops up, and then injects", async () => {
    const { out, tasks } = await made(dir, { count: 1 });
    expect(tasks).toMatchObject([{ fix: { commit: total } }]);
    const more = await made(dir, { count: 3, from: ["injected", "history"], depth: [0] }, out);
    expect(more.tasks.map(({ fix }) => fix?.commit).sort()).toEqual([mean, total, undefined].sort());
  });

  test("--since leaves out older fixes", async () => {
    expect((await made(dir, { since: "2025-01-03" })).tasks).toMatchObject([{ fix: { commit: total } }]);
  });

  test("says so where no fix comes out of a shallow clone", async () => {
    const args = ["make", "witness", shallowClone(dir, 3), "--from", "history", "--out", join(folder(), "suite")];
    const { code, stderr } = await cli(args);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/no fix among them comes out cleanly.*--unshallow/s)]);
  });
});

const GUARD = "  if (count < 0) {\n    return 0;\n  }\n";

test.each([
  {
    language: "JavaScript",
    shared: { "package.json": JSON.stringify({ name: "shop", scripts: { test: "node --test" } }) },
    code: (guard) => ({
      "src/total.js": `exports.total = function total(count) {\n${guard}  return count * 10;\n};\n`,
    }),
    tests: {
      "test/total.test.js": `const { test } = require("node:test");
test("total", () => require("node:assert").equal(require("../src/total.js").total(-1), 0));\n`,
    },
  },
  {
    language: "Java",
    shared: { "target.yaml": "{ name: shop, language: java, source: { path: . }, production: [src], tests: [test] }" },
    code: (guard) => ({
      "src/shop/Shop.java": `package shop;\npublic class Shop {\n public static int total(int count) {\n${guard}  return count * 10;\n }\n}\n`,
    }),
    tests: {
      "test/shop/ShopTest.java": `package shop;
import org.junit.jupiter.api.*;
class ShopTest { @Test void total() { Assertions.assertEquals(0, Shop.total(-1)); } }\n`,
    },
  },
  {
    language: "Go",
    shared: { "go.mod": goMod() },
    code: (guard) => ({ "shop.go": `package shop\n\nfunc Total(count int) int {\n${guard}  return count * 10\n}\n` }),
    tests: { "shop_test.go": goTest("func TestTotal(t *testing.T) { if Total(-1) != 0 { t.Fail() } }") },
  },
])("takes a fix out in $language", async ({ shared, code, tests }) => {
  const { dir, commit } = repository();
  commit("Start", { ...shared, ...code(""), "CHANGELOG.md": "1.0\n" });
  const fix = commit("Nothing costs less than nothing", { ...code(GUARD), ...tests, "CHANGELOG.md": "1.1\n" });
  const { out, tasks } = await made(dir, {});
  expect(tasks).toMatchObject([{ bugType: "real", file: Object.keys(code(""))[0], fix: { commit: fix } }]);
  expect(await branchmark.check(out, { repeats: 1 })).toMatchObject({ problems: [] });
});

test("in Java, the data that came with a fix is hidden on the classpath too, and is part of the reference", async () => {
  const { dir, commit } = repository();
  const shop = (guard) =>
    `package shop;\npublic class Shop {\n public static int total(int count) {\n${guard}  return count * 10;\n }\n}\n`;
  const shopTest = (body) => `package shop;
import org.junit.jupiter.api.*;
class ShopTest { @Test void total() throws Exception { ${body} } }\n`;
  const roots = "production: [src], tests: [test], testResources: [test/data]";
  commit("Start", {
    "target.yaml": `{ name: shop, language: java, source: { path: . }, ${roots} }`,
    "src/shop/Shop.java": shop(""),
    "test/shop/Counts.java": "package shop; class Counts { static int few() { return 2; } }",
  });
  const count = 'Integer.parseInt(new String(getClass().getResourceAsStream("/shop/below/count.txt").readAllBytes()))';
  commit("Nothing costs less than nothing", {
    "src/shop/Shop.java": shop(GUARD),
    "test/data/shop/below/count.txt": "-1",
    "test/shop/ShopTest.java": shopTest(`Assertions.assertEquals(0, Shop.total(${count}));`),
  });
  const { out, tasks } = await made(dir, {});
  // The helper's class is in a folder that has the name of the hidden data's.
  const body = 'Assertions.assertNull(getClass().getResource("/shop/below")); Counts.few();';
  const reading = { [tasks[0].testPath]: Buffer.from(shopTest(body).replace("ShopTest", "BugTest")) };
  expect(await branchmark.grade(out, tasks[0].id, reading)).toMatchObject({ outcome: "not-exposed" });
});
