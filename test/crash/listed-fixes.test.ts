import { expect, test } from "vitest";
import { listedFixesOf } from "../../src/kinds/crash/making/listed-fixes.js";
import { sourceOf } from "../../src/kinds/crash/source.js";
import { loadTarget } from "../../src/loading/load.js";
import { targetFolder, testContext } from "../support/product.js";
import { patchOf } from "./targets.js";

const context = testContext();

/** For each fix, the files of the code without it. */
async function withoutEach(sources, fixes) {
  const target = await loadTarget(context, targetFolder(sources, { crash: { fixes: Object.keys(fixes) } }, fixes));
  const source = await sourceOf(context, target);
  const files = (edits) => Object.keys(sources).map((path) => Buffer.from(source.reader(edits)(path)).toString());
  return (await listedFixesOf(context, target, source)).withoutEach.map(({ buggy }) => buggy && files(buggy));
}

test("a fix that a later one builds on cannot be taken out", async () => {
  const fixes = { "first.patch": patchOf("a.c", "1\n", "2\n"), "second.patch": patchOf("a.c", "2\n", "3\n") };
  expect(await withoutEach({ "a.c": "1\n" }, fixes)).toEqual([undefined, ["2\n"]]);
});

test("test data that has moved on holds no fix back, and goes where it may tell of one", async () => {
  const fixes = {
    "first.patch": patchOf("a.c", "1\n", "2\n") + patchOf("tests/cases", "old\n", "first\n"),
    "second.patch": patchOf("b.c", "1\n", "2\n") + patchOf("tests/cases", "first\n", "both\n"),
  };
  expect(await withoutEach({ "a.c": "1\n", "b.c": "1\n", "tests/cases": "old\n" }, fixes)).toEqual([
    ["1\n", "2\n", ""],
    ["2\n", "1\n", "first\n"],
  ]);
});
