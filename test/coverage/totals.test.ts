import { expect, test } from "vitest";
import { loadTarget } from "../../src/loading/load.js";
import { CXX_BUILD, corpus, fixtureTarget } from "../support/fixtures.js";
import { llvmTotals } from "../support/llvm-cov.js";
import { library, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();
const templates = fixtureTarget("templates", CXX_BUILD);

test.each([
  ["C++ with templates and macros, on the empty input", templates, [""]],
  ["C++ with templates and macros, on one instantiation", templates, ["i"]],
  ["C++ with templates and macros, with exceptions", templates, ["iiiii", "ab!"]],
  ["C++ with templates and macros, on a corpus", templates, ["", "ixxx", "dxxxxx", "a7c", "+-", "123", "bx!", "ddddd"]],
  ["C whose derived counts are wrong", fixtureTarget("longjmp"), ["c", "b", "o", "s", "t"]],
  ["C whose derived counts cancel out between inputs", fixtureTarget("longjmp"), ["t", "tt", "cc", "sx", "oo"]],
  ["C with macros", fixtureTarget("records"), ["RFL[t", "RFN2", "RFFxf", "R", "RFL[[tak"]],
])("the four totals equal llvm-cov's for %s", async (_, folder, inputs) => {
  const dir = corpus(inputs);
  const { totals } = await branchmark.cover(folder, [dir]);
  expect(totals).toEqual(await llvmTotals(context, await loadTarget(context, folder), dir));
  expect(totals.regions.covered).toBeGreaterThan(0);
  expect(totals.regions.covered).toBeLessThan(totals.regions.count);
});
