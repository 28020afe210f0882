import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";
import { goFolder, goTest } from "./fixtures.js";

const guarded = (name) =>
  `func ${name}(count int) int {\n\tif count >= 10 {\n\t\treturn count - 1\n\t}\n\treturn count\n}\n`;

test("the helpers that are shown do not depend on which of them a failure names", async () => {
  const target = goFolder({
    "shop.go": `package shop\n\n${guarded("Total")}\n${guarded("Postage")}`,
    "checks_test.go": goTest("func same(t *testing.T, a, b int) { if a != b { t.Error(a, b) } }"),
    "must_test.go": "package shop\n\nfunc must(holds bool) { if !holds { panic(holds) } }\n",
    "total_test.go": goTest("func TestTotal(t *testing.T) { same(t, Total(2), 2); same(t, Total(10), 9) }"),
    "postage_test.go": goTest("func TestPostage(t *testing.T) { must(Postage(2) == 2); must(Postage(10) == 9) }"),
  });
  const branchmark = library();
  const out = join(folder(), "suite");
  await branchmark.make({ kind: "witness", targets: [target], out, count: 2, bugType: ["guard-inversion"], jobs: 1 });
  const shown = {};
  for (const task of await branchmark.tasks(out)) {
    const dir = join(folder(), "opened");
    await branchmark.open(out, task.id, dir);
    shown[task.function] = readdirSync(dir).filter((name) => name.endsWith("_test.go"));
  }
  expect(shown).toEqual({ Total: ["must_test.go"], Postage: ["must_test.go"] });
});
