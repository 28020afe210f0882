import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../src/support/package-files.js";

// A folder imports only from those before it. "." is the library's own files at the top of src/.
const LAYERS = [
  "support",
  "core",
  "setup",
  "sandbox",
  "targets",
  "execution",
  "rewriting",
  "languages",
  "loading",
  "copies",
  "kinds",
  "suites",
  "agents",
  "runs",
  "cluster",
  "serving",
  "report",
  "audit",
  "formats",
  "studies",
  ".",
  "cli",
];
const layerOf = (file) => LAYERS.indexOf(file.includes("/") ? file.split("/")[0] : ".");

const imports = readdirSync(packageFile("src"), { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) =>
    [...readFileSync(packageFile("src", file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, to]) => [
      file,
      join(dirname(file), to).replace(/\.js$/, ".ts"),
    ]),
  );

test("imports point one way", () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(([from, to]) => layerOf(to) < 0 || layerOf(to) > layerOf(from))).toEqual([]);
});

test("no file imports itself through others", () => {
  let left = imports;
  for (let before = 0; left.length !== before; ) {
    before = left.length;
    const [importers, imported] = [0, 1].map((end) => new Set(left.map((pair) => pair[end])));
    left = left.filter(([from, to]) => importers.has(to) && imported.has(from));
  }
  expect(left).toEqual([]);
});

test("every exported value is used by another file", () => {
  const texts = ["src", "viewer/src", "test", "bench", "scripts"].flatMap((dir) =>
    readdirSync(packageFile(dir), { recursive: true })
      .filter((file) => /\.(tsx?|js)$/.test(file))
      .map((file) => [join(dir, file), readFileSync(packageFile(dir, file), "utf8")]),
  );
  const users = new Map();
  for (const [, text] of texts)
    for (const word of new Set(text.match(/\w+/g))) users.set(word, (users.get(word) ?? 0) + 1);
  const unused = texts
    .filter(([file]) => /^(src|viewer)\//.test(file))
    .flatMap(([file, text]) =>
      [...text.matchAll(/^export (?:async )?(?:function\*?|const|class) (\w+)/gm)]
        .filter(([, name]) => users.get(name) === 1)
        .map(([, name]) => `${file}: ${name}`),
    );
  expect(unused).toEqual([]);
});

test("the runner, the store, the agents and the reports know no kind", () => {
  expect(
    imports.filter(
      ([from, to]) => /^(suites|agents|runs|serving|report|audit)\//.test(from) && /^kinds\/.*\//.test(to),
    ),
  ).toEqual([]);
});

test("the compiler wrapper, which runs in a build's sandbox, imports nothing from outside its folder", () => {
  expect(
    imports.filter(([from, to]) => from.startsWith("targets/compiler/") && !to.startsWith("targets/compiler/")),
  ).toEqual([]);
});
