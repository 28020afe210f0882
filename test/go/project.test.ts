import { expect, test } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { hiddenTests } from "../../src/kinds/witness/hidden.js";
import { referenceOf } from "../../src/kinds/witness/materials.js";
import { failing, LIMITS } from "../interpreted/fixtures.js";
import { testContext } from "../support/product.js";
import { asFiles, SHOP, shop } from "./shop.js";

const { project } = await shop(testContext());
const run = (code, files, only = undefined) => project.run(code, { files, only, limits: LIMITS });
const edited = (right, wrong) => project.build(asFiles({ "shop.go": SHOP.replace(right, wrong) }));

test("files are sorted as the go command sorts them", () => {
  expect(project.productionFiles).toEqual(["shop.go", "tax/tax.go"]);
  expect(project.testFiles).toEqual(["endings_test.go", "outer_test.go", "shop_test.go", "specs/suite_test.go"]);
  expect(project.unrunTestFiles).toEqual(["generator/main_test.go", "slow_test.go"]);
  const paths = ["new.go", "tax/table.go", "new_test.go", "testdata/a.txt", "old.go", "go.mod"];
  const roles = paths.map((path) => project.roleOf(path, "shop_test.go"));
  expect(roles).toEqual(["production", "production", "test", "test", "other", "other"]);
});

test("a test file needs those that declare its names, and the methods of its types", () => {
  expect(Object.fromEntries(project.testNeeds)).toMatchObject({
    "shop_test.go": ["helper_test.go", "method_test.go"],
    "outer_test.go": ["export_test.go"],
    "export_test.go": ["helper_test.go"],
  });
});

test("cases that a file registers are hidden with the test that runs them, and are part of its reference", () => {
  const hidden = hiddenTests(project, ["specs/suite_test.go"]);
  expect(hidden).toContain("specs/add_test.go");
  expect(hidden).not.toContain("shop_test.go");
  const reference = [...referenceOf(project, "specs/suite_test.go", hidden).keys()];
  expect(reference.sort()).toEqual(["specs/add_test.go", "specs/registry_test.go", "specs/suite_test.go"]);
});

test("a trace has each test's functions, in the order of first entry", async () => {
  const { tests } = await run("traced", ["shop_test.go"]);
  const linesOf = ({ entered }) => entered.map((index) => project.functions[index]).map((f) => `${f.name}:${f.line}`);
  expect(tests.map(linesOf)).toEqual([["Cart.Total:7", "each:18", "Cart.Total:8", "On:5"], ["Discount:24"]]);
  const alone = await run("traced", ["shop_test.go"], "TestDiscount");
  expect(alone.tests.map(({ name }) => name)).toEqual(["TestDiscount"]);
});

test("a panic fails its own test, the others still run, and printed text decides nothing", async () => {
  const ran = await run("traced", ["endings_test.go"]);
  const passed = ran.tests.filter(({ failure }) => !failure).map(({ name }) => name);
  expect([passed.sort(), ran.skipped]).toEqual([["TestPrints", "TestWaits"], 1]);
  expect(Object.fromEntries(failuresOf(ran).map(({ name, failure }) => [name, failure]))).toMatchObject({
    TestPanics: { type: "panic", cause: "null", stack: expect.stringContaining("/project/shop.go:8") },
    TestSubtestPanics: { cause: "bounds", message: "runtime error: index out of range [2] with length 2" },
    TestGoroutinePanics: { type: "panic", message: "lost" },
    TestFailsLate: { type: "test failure", message: expect.stringContaining("too late") },
    FuzzSeeds: { message: expect.stringContaining("seed") },
    ExampleDiscount: { message: expect.stringContaining("want:\n5") },
  });
});

test("an edit is checked, and then run", async () => {
  expect((await edited("sum + added, nil", "sum, nil")).diagnostics).toMatch(/shop\.go:11:2: .*added/);
  expect((await edited("func Discount", "func discount")).changesApi).toBe(true);
  const variant = await edited("sum + added", "sum - added");
  expect(variant.changesApi).toBe(false);
  const ran = await run(variant, ["outer_test.go", "shop_test.go"]);
  expect(failing(ran)).toEqual(["ExampleCart_Total", "TestTotal"]);
  expect(failuresOf(ran)[1].failure.message).toBe("shop_test.go:5: got 27");
});
