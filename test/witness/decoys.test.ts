import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findCopies } from "../../src/copies/finder.js";
import { filesIn } from "../../src/copies/given.js";
import { inBothTwins } from "../../src/kinds/witness/making/decoys.js";
import { javascriptRewriter } from "../../src/languages/javascript/rewriting/rewriter.js";
import { injectedPatches } from "../../src/studies/injected.js";
import { targetWith } from "../interpreted/fixtures.js";
import { folder } from "../support/folders.js";
import { library, testContext } from "../support/product.js";

describe("a refactoring of the buggy twin", () => {
  const file = (total, tax = "return sum / 5;", round = "return Math.round(sum);") =>
    `function total(sum) {\n  const all = sum + 1;\n\n  ${total}\n}\n\nfunction tax(sum) {\n  ${tax}\n}\n\nfunction round(sum) {\n  ${round}\n}\n`;
  const twins = { buggy: file("return all;"), fixed: file("return round(all) + extra;"), location: { line: 4 } };
  const merged = (buggy) => inBothTwins(javascriptRewriter, twins, buggy);

  test("goes into the fixed twin too, and moves the bug's line", () => {
    const helper = "const fifth = (sum) => sum / 5;\n\n";
    expect(merged(helper + file("return all;", "return fifth(sum);"))).toMatchObject({
      fixed: helper + file("return round(all) + extra;", "return fifth(sum);"),
      location: { line: 6 },
    });
  });

  test.each([
    ["changes the function with the bug", twins.buggy.replace("sum + 1", "1 + sum")],
    ["changes a function that the fix calls", file("return all;", undefined, "return Math.round(sum.value);")],
    ["takes a name that only the fix has", file("return all;", "const extra = 5;\n  return sum / extra;")],
  ])("is refused if it %s", (_, buggy) => expect(merged(buggy)).toBeUndefined());
});

test("a page that shows the clean function is found, however much the decoys change", () => {
  const functionOf = (name) =>
    `function ${name}(list) {\n${Array.from({ length: 24 }, (_, at) => `  list.${name}${at}(${at}, "${name}");\n`).join("")}}\n`;
  const clean = ["first", "second", "third"].map(functionOf).join("\n");
  const plain = clean.replace('  list.first12(12, "first");\n', "");
  const disguised = plain.replace(/list\.(second|third)12/g, "helper.$1");
  const [fixed, withoutDecoys, buggy] = [clean, plain, disguised].map((text) => Buffer.from(text));
  const given = filesIn(folder({ "docs/page.md": functionOf("first"), "shop.js": disguised }));
  expect([...findCopies([{ path: "shop.js", fixed, buggy, withoutDecoys }], given).keys()]).toEqual(["docs/page.md"]);
  expect(findCopies([{ path: "shop.js", fixed, buggy }], given).size).toBe(0);
});

test("other functions get the operators in both twins, and the studies see the patch without them", async () => {
  const NAMES = ["total", "postage", "deposit"];
  const priced = (name, index) => `export function ${name}(count, price) {
  const full = count * price + ${index};
  if (count >= 1${index} && price > 5) {
    return full - price;
  }
  return full;
}
`;
  const checks = NAMES.map((name, index) => {
    const cases = `[shop.${name}(2, 10), shop.${name}(20, 10), shop.${name}(20, 1)]`;
    return `test("${name}", () => assert.deepEqual(${cases}, [2${index}, 19${index}, 2${index}]));`;
  });
  const files = {
    "src/shop.mjs": NAMES.map(priced).join("\n"),
    "test/shop.test.mjs": `import { test } from "node:test";
import assert from "node:assert";
import * as shop from "../src/shop.mjs";
${checks.join("\n")}`,
  };
  const branchmark = library();
  const targets = [targetWith({ language: "javascript", runner: "node-test" }, files)];
  async function made(decoys) {
    const [out, dir] = [join(folder(), "suite"), join(folder(), "opened")];
    const options = { count: 1, bugType: ["guard-inversion"], operators: ["helper-call"], decoys, jobs: 1 };
    await branchmark.make({ kind: "witness", targets, out, ...options });
    const [{ task, ...measured }] = await injectedPatches(testContext(), out, {});
    await branchmark.open(out, task.id, dir);
    const read = (path) => readFileSync(join(dir, path), "utf8");
    const buggy = read("src/shop.mjs");
    execFileSync("git", ["apply", join(out, "private/tasks", task.id, "fix.patch")], { cwd: dir });
    return { task, measured, brief: read("TASK.md"), buggy, fixed: read("src/shop.mjs") };
  }
  const untouched = (text) => NAMES.filter((name, index) => text.includes(priced(name, index)));
  const buggyLine = ({ buggy, task }) => buggy.split("\n")[task.line - 1];

  const [plain, disguised] = [await made(0), await made(undefined)];
  expect([plain.task.decoys, untouched(plain.buggy).length]).toEqual([undefined, 2]);
  expect([disguised.task.decoys, untouched(disguised.buggy), untouched(disguised.fixed)]).toEqual([2, [], []]);
  const fixedLines = disguised.fixed.split("\n");
  const differing = disguised.buggy.split("\n").filter((line, index) => line !== fixedLines[index]);
  expect([differing, buggyLine(disguised)]).toEqual([[buggyLine(plain)], buggyLine(plain)]);
  expect(disguised.measured).toEqual(plain.measured);
  expect([plain, disguised].map(({ brief }) => brief.includes("which has no bug"))).toEqual([false, true]);
});
