import { chmodSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/folders.js";
import { cli } from "../support/product.js";
import { goFolder, goTest } from "./fixtures.js";

/** Stands in for a Go that is too old to fetch a newer one. */
function oldGo() {
  const dir = folder({ go: `#!/bin/sh\necho '{"GOROOT": "/usr", "GOVERSION": "go1.19.8"}'\n` });
  chmodSync(join(dir, "go"), 0o755);
  return dir;
}

test("where Go is too old, the tests run on conda-forge's, with cgo too", async () => {
  const dir = goFolder({
    "shop.go":
      'package shop\n\n// static int twice(int n) { return 2 * n; }\nimport "C"\n\nfunc Twice() int { return int(C.twice(2)) }\n',
    "price.go": "package shop\n\nfunc Price() int { return Twice() + 1 }\n",
    "shop_test.go": goTest("func TestPrice(t *testing.T) { if Price() != 5 { t.Fail() } }"),
  });
  const env = { PATH: [oldGo(), process.env.PATH].join(delimiter), BRANCHMARK_CACHE: folder() };
  const { code, stdout, stderr } = await cli(["doctor", dir], { env });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain(join(env.BRANCHMARK_CACHE, "dependencies"));
  expect(stdout).toMatch(/1 of 1 tests? pass/);
});

test("without micromamba, the error names the Go that was found", async () => {
  const PATH = oldGo();
  const programs = readdirSync("/usr/bin").filter((name) => name !== "go" && name !== "micromamba");
  for (const name of programs) symlinkSync(join("/usr/bin", name), join(PATH, name));
  const { code, stdout, stderr } = await cli(["doctor", "--go"], { env: { PATH, BRANCHMARK_CACHE: folder() } });
  expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/needs Go 1\.23.* is Go 1\.19\.8.*micromamba/s)]);
});
