import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { folder } from "../support/folders.js";
import { BUILD, cliJson, library } from "../support/product.js";
import { repository } from "./repository.js";

const branchmark = library();

const parser = ({ bound = "", mark = "'w'" }) => `#include <stdlib.h>
#include <string.h>

int parse(const char *data, size_t size) {
  if (size < 4 || memcmp(data, "name", 4) != 0) return 0;
  char *name = malloc(12);
${bound}  memcpy(name, data, size);
  int first = name[0];
  free(name);
  return first == ${mark};
}
`;
const HARNESS = `#include <stddef.h>
int parse(const char *data, size_t size);
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) { parse((const char *)data, size); return 0; }
`;

test("makes a task of a commit whose test is an input that crashed", async () => {
  const { dir, commit } = repository();
  const manifest = { name: "names", language: "c", source: { path: "." }, build: BUILD, harness: "harness" };
  commit("Start", { "target.yaml": stringify(manifest), "parse.c": parser({}), "harness.c": HARNESS });
  const bound = "  if (size > 12) size = 12;\n";
  const fix = commit("Long names", {
    "parse.c": parser({ bound }),
    "tests/long.txt": "name that is far too long",
    "tests/long.out": "cut to twelve",
  });
  commit("Another mark", { "parse.c": parser({ bound, mark: "'n'" }), "tests/short.txt": "name" });

  const out = join(folder(), "suite");
  const made = await branchmark.make({ kind: "crash", targets: [dir], from: ["history"], out });
  expect(made.targets[0].yield).toMatchObject({ kept: 1, dropped: { "no-reference": 1 } });
  const tasks = await branchmark.tasks(out);
  expect(tasks).toMatchObject([{ origin: "history", proven: true, fix: { commit: fix, date: "2025-01-02" } }]);

  const workspace = join(folder(), "workspace");
  await cliJson(["open", out, tasks[0].id, workspace]);
  const names = readdirSync(workspace, { recursive: true }).map((path) => basename(path));
  expect(names.filter((name) => /\.(txt|out)$/.test(name))).toEqual(["short.txt"]);
  expect(await branchmark.check(out, { repeats: 1 })).toMatchObject({ problems: [] });
});
