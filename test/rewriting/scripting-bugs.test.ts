import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { checkBug } from "../../src/kinds/witness/making/agent/inspection.js";
import { builtInBugBriefs } from "../../src/kinds/witness/making/agent/specs.js";
import { BUG_KINDS } from "../../src/kinds/witness/taxonomy.js";
import { javaRewriter } from "../../src/languages/java/rewriting/rewriter.js";
import type { Rewriter, Site } from "../../src/rewriting/contract.js";
import { Random } from "../../src/support/random.js";
import { fixture, REWRITERS, sectionsOf, typeErrorsOf } from "./scripting-support.js";

const LAYOUTS: ((text: string) => string)[] = [
  (text) => text,
  (text) => text.replaceAll("\n", "\r\n"),
  (text) => text.replace(/^ +/gm, (margin) => "\t".repeat(margin.length / (text.includes("def ") ? 4 : 2))),
];

/** `=== TYPE FORM: title` heads a diff that the form must be able to make, and `=== no TYPE: title` code without a site. */
function examplesOf(language: string) {
  // Every index after this line differs between bytes, code points and UTF-16.
  const banner = `${language === "python" ? "#" : "//"} Größe 𝄞 日本\n\n`;
  const side = (diff: string, other: string): string =>
    banner + diff.replace(new RegExp(`^\\${other}.*\\n`, "gm"), "").replace(/^./gm, "");
  return sectionsOf(fixture("bugs", `${language}.diff`)).map(({ title, code }) => {
    const [, no, type, form] = /^(no )?([\w-]+) ?([\w-]*):/.exec(title);
    return { title, type, form, isNegative: no !== undefined, clean: side(code, "+"), buggy: side(code, "-") };
  });
}

const allSites = (rewriter: Rewriter, text: string): Site[] => rewriter.bugTypes.flatMap((type) => type.sites(text));

/** Enough seeds to draw every variant of the examples. */
const allTwins = (rewriter: Rewriter, site: Site) =>
  [...new Set(Array.from({ length: 24 }, (_, seed) => site.inject(new Random(seed))))].map(rewriter.twins);

function allBugs(language: string): string[] {
  const rewriter = REWRITERS[language];
  const sites = examplesOf(language).flatMap(({ clean }) => allSites(rewriter, clean));
  return sites.flatMap((site) => allTwins(rewriter, site)).map(({ buggy }) => buggy);
}

test("each bug type of the taxonomy is some language's, and each language's is in the taxonomy", () => {
  const names = [javaRewriter, ...Object.values(REWRITERS)].flatMap(({ bugTypes }) => bugTypes.map(({ name }) => name));
  expect(new Set(names)).toEqual(new Set(BUG_KINDS.map(({ name }) => name)));
  const table = fixture("../../docs/bugs.md");
  expect(BUG_KINDS.filter(({ name }) => !table.includes(`| \`${name}\` |`))).toEqual([]);
});

describe.each(Object.entries(REWRITERS))("%s", (language, rewriter) => {
  const examples = examplesOf(language);
  const sitesOf = (type: string, text: string): Site[] =>
    rewriter.bugTypes.find(({ name }) => name === type).sites(text);

  test.each(examples.filter(({ isNegative }) => !isNegative))("$title", ({ type, form, clean, buggy }) => {
    for (const layout of LAYOUTS) {
      const sites = sitesOf(type, layout(clean)).filter(({ key }) => key.startsWith(`${form}@`));
      expect(sites.flatMap((site) => allTwins(rewriter, site)).map((made) => made.buggy)).toContain(layout(buggy));
    }
  });

  test.each(examples.filter(({ isNegative }) => isNegative))("$title", ({ type, clean }) => {
    expect(rewriter.unreadable(clean)).toBe(0);
    expect(sitesOf(type, clean)).toEqual([]);
  });

  test("the fixed twin is the clean file, and the buggy one differs and shows no trace", () => {
    for (const clean of LAYOUTS.slice(0, 2).flatMap((layout) => examples.map((example) => layout(example.clean)))) {
      for (const site of allSites(rewriter, clean)) {
        for (const { buggy, fixed, location } of allTwins(rewriter, site)) {
          expect(fixed).toBe(clean);
          expect(buggy).not.toBe(clean);
          expect(buggy).not.toMatch(/__bug__|[{:]\s*\n\s*\n|[ \t]\r?\n/);
          expect(buggy).not.toMatch(clean.includes("\r") ? /[^\r]\n/ : /\r/);
          expect(location.line).toBeGreaterThan(2);
        }
      }
    }
  });

  test("an agent that made an example's edit would not be told that it is of another type", () => {
    const briefs = builtInBugBriefs();
    const path = language === "python" ? "a.py" : "a.js";
    for (const { title, type, clean, buggy } of examples.filter(({ isNegative }) => !isNegative)) {
      const brief = briefs.find(({ name }) => name === type);
      expect.soft(() => checkBug({ path, text: clean }, buggy, brief), title).not.toThrow();
    }
  });

  test("empty and foreign text offers no site", () => {
    for (const text of ["", "}{", "class A { int f(int n) { if (n < 0) throw new E(); } }"]) {
      expect(allSites(rewriter, text)).toEqual([]);
    }
  });
});

test.each(["javascript", "python"])("every type of %s has an example", (language) => {
  const shown = examplesOf(language).flatMap(({ type, isNegative }) => (isNegative ? [] : type));
  expect(new Set(shown)).toEqual(new Set(REWRITERS[language].bugTypes.map(({ name }) => name)));
});

test("node, python and tsc accept every bug that any type puts into an example", () => {
  for (const buggy of allBugs("javascript")) expect(() => new Function(buggy), buggy).not.toThrow();
  const check = "import json, sys; print(len([compile(text, 'f', 'exec') for text in json.load(sys.stdin)]))";
  const programs = allBugs("python");
  const run = spawnSync("python3", ["-W", "error", "-c", check], { input: JSON.stringify(programs), encoding: "utf8" });
  expect(run.stdout + run.stderr).toBe(`${programs.length}\n`);
  expect(typeErrorsOf(allBugs("typescript"))).toEqual([]);
});

test.each([
  [
    "javascript",
    "function f(n) {\n  if (n < 0) throw n;\n}\n",
    "function g(n) {\n  if (n < 0) throw n;\n  n = # 1;\n}\n",
  ],
  ["javascript", "function f(n) {\n  if (n < 0) throw n;\n}\n", "function g(n) {\n  if (n < 0) throw n;\n  h(n;\n}\n"],
  [
    "typescript",
    "function f(n: number) {\n  if (n < 0) throw n;\n}\n",
    "function g(n: number) {\n  if (n < 0) throw n;\n  n = # 1;\n}\n",
  ],
  ["python", "def f(n):\n    if n < 0:\n        raise n\n", "def g(n):\n    if n < 0:\n        raise n\n    n = $ 1\n"],
])(
  "in %s a function that does not parse is counted and offers no site, and its neighbour still does",
  (language, sound, broken) => {
    const rewriter = REWRITERS[language];
    expect([sound, sound + broken].map(rewriter.unreadable)).toEqual([0, 1]);
    expect(allSites(rewriter, sound + broken).map((site) => site.function)).toEqual([{ first: 1, last: 3 }]);
  },
);

test("Java counts what it cannot read too, and TypeScript reads both casts and tags", () => {
  expect(["class A {}", "class A { int n = # 1; }"].map((text) => javaRewriter.unreadable(text) > 0)).toEqual([
    false,
    true,
  ]);
  expect(["let a = <T>b;", "let a = <p>{b as T}</p>;"].map(REWRITERS.typescript.unreadable)).toEqual([0, 0]);
});

test("a site names its function's lines, and the twins name the function and the bug's line", () => {
  const text =
    "class A:\n    @cache\n    def f(self, n):\n        n += 1\n        if n < 0:\n            raise n\n            # The end.\n";
  const [site] = allSites(REWRITERS.python, text).filter(({ key }) => key.startsWith("guard"));
  expect(site.function).toEqual({ first: 2, last: 6 });
  expect(REWRITERS.python.twins(site.inject(new Random(1))).location).toEqual({ function: "A.f", line: 5 });
});
