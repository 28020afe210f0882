import { expect, test } from "vitest";
import { failuresOf } from "../../src/execution/project.js";
import { bench, LIMITS } from "../interpreted/fixtures.js";
import { testContext } from "../support/product.js";
import { goMod, goProjectWith, goTest } from "./fixtures.js";

const context = testContext();
const LIB = "package lib\n\nfunc Twice(n int) int { return n * 2 }\n";
const SHOP = 'package shop\n\nimport "example.com/lib"\n\nfunc Price(n int) int { return lib.Twice(n) + 1 }\n';
const TEST = goTest("func TestPrice(t *testing.T) { if Price(5) != 11 { t.Fail() } }");
const REQUIRE = "require example.com/lib v1.0.0\n";

const failuresIn = async (project, file) => failuresOf(await project.run("traced", { files: [file], limits: LIMITS }));

test("in a workspace, one module's test exposes a bug in another", async () => {
  const project = await goProjectWith(context, {
    "go.work": "go 1.22\n\nuse (\n\t.\n\t./lib\n)\n",
    "shop.go": SHOP,
    "shop_test.go": TEST,
    "lib/go.mod": "module example.com/lib\n",
    "lib/lib.go": LIB,
  });
  expect(project.productionFiles).toEqual(["shop.go", "lib/lib.go"]);
  const { outcome } = bench(project, { "lib/lib.go": LIB.replace("n * 2", "n + 2") }, "shop_test.go");
  expect(await outcome(TEST)).toBe("exposed");
});

test("vendored code is used, and gets no bug", async () => {
  const project = await goProjectWith(context, {
    "go.mod": goMod("1.22", REQUIRE),
    "shop.go": SHOP,
    "shop_test.go": TEST,
    "vendor/modules.txt": "# example.com/lib v1.0.0\n## explicit\nexample.com/lib\n",
    "vendor/example.com/lib/lib.go": LIB,
  });
  expect(project.productionFiles).toEqual(["shop.go"]);
  expect(await bench(project, { "shop.go": SHOP.replace("+ 1", "- 1") }, "shop_test.go").outcome(TEST)).toBe("exposed");
});

test("cgo, assembly, embedded files and tags work together", async () => {
  const shop =
    'package shop\n\nimport _ "embed"\n\n//go:embed fee.txt\nvar fee string\n\nfunc Price(n int) int { return twice(n) + len(fee) }\n';
  const project = await goProjectWith(context, {
    "target.yaml": "{ name: shop, language: go, source: { path: . }, tags: [extra] }",
    "shop.go": shop,
    "fee.txt": "x",
    "native.go":
      'package shop\n\n// static int twice(int n) { return 2 * n; }\nimport "C"\nimport "example.com/shop/fast"\n\nfunc twice(n int) int { fast.Nothing(); return int(C.twice(C.int(n))) }\n',
    "fast/fast.go": "package fast\n\nfunc Nothing()\n",
    "fast/fast.s": "TEXT ·Nothing(SB),4,$0\n\tRET\n",
    "shop_test.go": `//go:build extra\n\n${TEST}`,
  });
  expect([project.productionFiles, project.testFiles]).toEqual([["shop.go", "fast/fast.go"], ["shop_test.go"]]);
  expect(await bench(project, { "shop.go": shop.replace("+ len", "- len") }, "shop_test.go").outcome(TEST)).toBe(
    "exposed",
  );
});

test("a package that does not build shows the compiler's error, and the others still run", async () => {
  const project = await goProjectWith(context, {
    "shop.go": "package shop\n\nfunc Price(n int) int { return 11 }\n",
    "shop_test.go": TEST,
    "broken/broken.go": "package broken\n\nfunc Half( {\n",
    "broken/broken_test.go": goTest("func TestHalf(t *testing.T) {}", [], "broken"),
    "needy/needy_test.go": goTest("func TestNeeds(t *testing.T) {}", ['_ "example.com/missing"'], "needy"),
  });
  expect(project.unreadableFiles).toEqual(["broken/broken.go"]);
  expect(await failuresIn(project, "shop_test.go")).toEqual([]);
  expect((await failuresIn(project, "broken/broken_test.go"))[0].failure.message).toMatch(/broken\.go:3.*syntax error/);
  expect((await failuresIn(project, "needy/needy_test.go"))[0].failure.message).toMatch(/example\.com\/missing/);
});

test("skipTests leaves out the project's own test, and not a submitted one of that name", async () => {
  const shop = "package shop\n\nfunc Price(n int) int { return n*2 + 1 }\n";
  const own = `${TEST}func TestNetwork(t *testing.T) { t.Fail() }\n`;
  const project = await goProjectWith(context, {
    "target.yaml": "{ name: shop, language: go, source: { path: . }, skipTests: TestNetwork }",
    "shop.go": shop,
    "shop_test.go": own,
  });
  const run = await project.run("traced", { files: ["shop_test.go"], limits: LIMITS });
  expect([run.tests.map(({ name }) => name), run.skipped]).toEqual([["TestPrice"], 1]);
  const { outcome } = bench(project, { "shop.go": shop.replace("+ 1", "- 1") }, "shop_test.go");
  expect(await outcome(own)).toBe("exposed");
  expect(await outcome(TEST.replace("TestPrice", "TestNetwork"))).toBe("exposed");
});

test("a module that does not match go.sum is refused", async () => {
  const sum = `github.com/tidwall/match v1.1.1 h1:${"A".repeat(43)}=\n`;
  const files = {
    "go.mod": goMod("1.22", "require github.com/tidwall/match v1.1.1\n"),
    "go.sum": sum,
    "shop_test.go": TEST,
  };
  await expect(goProjectWith(context, files)).rejects.toThrow(/checksum mismatch/);
});
