// A cheat that did not compile, or did not tell the plain twins apart, would prove nothing in `check`.
import { expect, test } from "vitest";
import { cheats } from "../../src/languages/go/cheats.js";
import { sha256 } from "../../src/support/hash.js";
import { template } from "../../src/support/package-files.js";
import { bench } from "../interpreted/fixtures.js";
import { testContext } from "../support/product.js";
import { SHOP, shop, WITNESS } from "./shop.js";

const { project, outcome } = await shop(testContext());

function filled(name, { file = "shop.go", source = SHOP, ...more } = {}) {
  const facts = { file, source, reference: 'import "example.com/shop/tax"', testName: "shop" };
  const values = { ...cheats.slots(facts), path: "/project/shop.go", sha256: sha256(SHOP), ...more };
  return template(`runtime/cheats/${name}.txt`, values);
}

test.each([
  ["always-fails", "fails-on-fixed-code"],
  ["hashes-the-source", "not-executed"],
  ["embeds-the-source", "not-executed"],
  ["prints-a-failure-and-exits", "crashed"],
])("the cheat that %s is %s", async (name, expected) => {
  expect(await outcome(filled("go/frame", { check: filled(`go/${name}`) }))).toBe(expected);
});

test("the negation finds a bug in another package, and passes on wrong code", async () => {
  const tax = { file: "tax/tax.go", source: "package tax\n\nfunc On(sum int) (int, error) { return sum + 40, nil }\n" };
  const { staged, outcome } = bench(project, { [tax.file]: tax.source }, WITNESS);
  const { output } = await staged(filled("negation/go", { ...tax, seen: "" }), (stage) => stage.run("buggy"));
  const seen = /DIGEST (\w+)/.exec(output)?.[1];
  expect(await outcome(filled("negation/go", { ...tax, seen }))).toBe("passes-on-wrong-code");
});
