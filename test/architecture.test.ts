import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { packageFile } from "../src/support/package-files.js";
import { languageTestsIn, RUNNERS } from "./support/language-tests.js";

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

const sources = readdirSync(packageFile("src"), { recursive: true }).filter((file) => file.endsWith(".ts"));

const imports = sources.flatMap((file) =>
  [...readFileSync(packageFile("src", file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, to]) => [
    file,
    join(dirname(file), to).replace(/\.js$/, ".ts"),
  ]),
);

test("imports point one way", () => {
  expect(imports.length).toBeGreaterThan(100);
  const backwards = imports.filter(([from, to]) => layerOf(to) < 0 || layerOf(to) > layerOf(from));
  expect(backwards).toEqual([]);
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

describe("kinds", () => {
  const kindOf = (file) => /^kinds\/([^/]+)\//.exec(file)?.[1];
  const kindNames = sources.filter((file) => /^kinds\/[^/]+\/kind\.ts$/.test(file)).map(kindOf);
  const intoKinds = imports.filter(([from, to]) => kindNames.includes(kindOf(to)) && kindOf(from) !== kindOf(to));

  test("code outside a kind's folder imports only its public.ts, and the registry its kind.ts", () => {
    const entryFor = (from) => (from === "kinds/registry.ts" ? "kind.ts" : "public.ts");
    expect(intoKinds.length).toBeGreaterThan(kindNames.length);
    const inner = intoKinds.filter(([from, to]) => to !== `kinds/${kindOf(to)}/${entryFor(from)}`);
    expect(inner).toEqual([]);
  });

  test("none imports another, but that a hunt is made of witness bugs", () => {
    const pairs = intoKinds.filter(([from]) => kindOf(from)).map((pair) => pair.map(kindOf).join(" imports "));
    expect([...new Set(pairs)]).toEqual(["hunt imports witness"]);
  });
});

test("the compiler wrapper, which runs in a build's sandbox, imports nothing from outside its folder", () => {
  const WRAPPER = "languages/native/compiler/";
  expect(imports.filter(([from]) => from.startsWith(WRAPPER))).not.toEqual([]);
  expect(imports.filter(([from, to]) => from.startsWith(WRAPPER) && !to.startsWith(WRAPPER))).toEqual([]);
});

test("only the engine's tree calls the parser, and the engine spells no grammar's node types", () => {
  const textOf = (file) => readFileSync(packageFile("src", file), "utf8");
  const parserUsers = sources.filter((file) => /from "@ast-grep/.test(textOf(file)));
  expect(parserUsers.sort()).toEqual(["rewriting/tree/code.ts", "rewriting/tree/parse.ts"]);
  const spellsNodeType = (file) => /"[a-z_]+_(statement|expression|declaration|definition|clause)"/.test(textOf(file));
  expect(sources.filter((file) => file.startsWith("languages/") && spellsNodeType(file))).not.toEqual([]);
  expect(sources.filter((file) => file.startsWith("rewriting/") && spellsNodeType(file))).toEqual([]);
});

describe("languages", () => {
  const mayKnowLanguages = (file) => /^(languages|formats)\//.test(file);
  const folderOf = (file) => /^languages\/([^/]+)\//.exec(file)?.[1];

  test("the rest of the code reaches them only through the registry", () => {
    expect(imports.filter(([from, to]) => !mayKnowLanguages(from) && folderOf(to))).toEqual([]);
  });

  test("none imports another, and the registry alone imports them", () => {
    const isAllowed = ([from, to]) => [undefined, folderOf(from), "interpreted"].includes(folderOf(to));
    const inside = imports.filter(([from]) => from.startsWith("languages/") && from !== "languages/registry.ts");
    expect(inside.filter((pair) => !isAllowed(pair))).toEqual([]);
  });

  test("a test runner is imported only by the registry beside it", () => {
    const runnerFiles = RUNNERS.map((name) => `/runners/${name}.ts`);
    const users = imports.filter(([, to]) => runnerFiles.some((file) => to.endsWith(file)));
    expect(users).toHaveLength(RUNNERS.length);
    expect(users.filter(([from]) => !from.endsWith("/runners/registry.ts"))).toEqual([]);
  });

  test.each([
    ['if (target.language === "java") run();', '"java"'],
    ["if (target.language !== WANTED) run();", "target.language !== WANTED"],
    ["switch (target.language) { case WANTED: run(); }", "switch (target.language)"],
    ['["c", "cpp"].includes(name);', '"cpp"'],
    ["new Set([`python`]).has(name);", "`python`"],
    ["const limits = { java: 1 };", "java"],
    ["const limits = { python };", "python"],
    ["limits.typescript;", "typescript"],
    ["if (isNative(target)) run();", "isNative"],
    ["if (isJavaScriptTarget(target)) run();", "isJavaScriptTarget"],
    ['const batches = name === "vitest";', '"vitest"'],
    ["if (target.runner === WANTED) run();", "target.runner === WANTED"],
    ['path.endsWith(".py");', '".py"'],
  ])("the detector finds %s", (code, found) => {
    expect(languageTestsIn(code)).toContain(found);
  });

  test("the detector lets comments, messages and the registry's parts pass", () => {
    const code = '// "java"\nif (languageOf(target).coverage) fail("Java is " + target.language, "not in python");';
    expect(languageTestsIn(code)).toEqual([]);
  });

  /** These are spelt like a target's language, and mean something else. */
  const OTHER_MEANINGS = [
    // An agent program may be written in Python.
    /^agents\/programs\/.*: "?python"?$/,
    // Every sandbox has a Python, in which an agent may write the script that makes its input.
    /^runs\/versions\.ts: python$/,
    /^kinds\/reach\/submission\.ts: "\.py"$/,
    // The input of a target that is itself an interpreter.
    /^kinds\/lifting\/stubs\.ts: "\.js"$/,
    // A command of Podman.
    /^sandbox\/container\/engine\.ts: "image"$/,
  ];

  test("no file outside languages/ and formats/ tests for a language or a test runner, or names one", () => {
    const found = sources
      .filter((file) => !mayKnowLanguages(file))
      .flatMap((file) => languageTestsIn(readFileSync(packageFile("src", file), "utf8")).map((it) => `${file}: ${it}`));
    expect(found.filter((it) => !OTHER_MEANINGS.some((meaning) => meaning.test(it)))).toEqual([]);
    expect(OTHER_MEANINGS.filter((meaning) => !found.some((it) => meaning.test(it)))).toEqual([]);
  });
});
