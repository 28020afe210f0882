import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { checkBug } from "../../src/kinds/witness/making/agent/inspection.js";
import { builtInGuidance } from "../../src/kinds/witness/making/agent/specs.js";
import { BUG_TYPES } from "../../src/kinds/witness/taxonomy.js";
import type { Rewriter, Site } from "../../src/rewriting/contract.js";
import { Random } from "../../src/support/random.js";
import { bytesOf, byteView } from "../../src/support/text.js";
import { folder } from "../support/folders.js";
import { compileErrorsOf, gofmtChangesOf } from "./go-support.js";
import { fixture, REWRITERS, sectionsOf, typeErrorsOf } from "./support.js";

const stepOf = (text: string): number => (/^ {2}\S/m.test(text) ? 2 : 4);
const LAYOUTS: ((text: string) => string)[] = [
  (text) => text,
  (text) => text.replaceAll("\n", "\r\n"),
  (text) => byteView(Buffer.from(`\ufeff${text}`)),
  (text) =>
    text.replace(/^ +/gm, (margin) => "\t".repeat(margin.length / stepOf(text)) + " ".repeat(margin.length % 2)),
];

/**
 * `=== TYPE FORM: title` heads a diff that the form must be able to make.
 * `=== no TYPE: title` heads code without a site, and `=== no TYPE FORM: title` code without one of that form.
 */
function examplesOf(language: string) {
  // Every index after this line differs between bytes, code points and UTF-16.
  const banner = `${language === "python" ? "#" : "//"} Größe 𝄞 日本\n\n`;
  const side = (diff: string, other: string): string => {
    const code = diff.replace(new RegExp(`^\\${other}.*\\n`, "gm"), "").replace(/^./gm, "");
    if (language === "go") return `${banner}package sample\n\n${code}`;
    const isOnlyMembers = language === "java" && code.startsWith(" ");
    return banner + (isOnlyMembers ? `import java.util.*;\n\nclass Sample {\n${code}}\n` : code);
  };
  return sectionsOf(fixture("bugs", `${language}.diff`)).map(({ title, code }) => {
    const [, no, type, form] = /^(no )?([\w-]+) ?([\w-]*):/.exec(title);
    return { title, type, form, isNegative: no !== undefined, clean: side(code, "+"), buggy: side(code, "-") };
  });
}

const formOf = (site: Site): string => site.key.replace(/[(@].*/, "");

const allSites = (rewriter: Rewriter, text: string): Site[] => rewriter.bugTypes.flatMap((type) => type.sites(text));

const sitesOfType = (rewriter: Rewriter, type: string, text: string): Site[] =>
  rewriter.bugTypes.find(({ name }) => name === type).sites(text);

const guardSites = (rewriter: Rewriter, text: string): Site[] => sitesOfType(rewriter, "guard-inversion", text);

/** Enough seeds to draw every variant of the examples. */
const allTwins = (rewriter: Rewriter, site: Site) =>
  [...new Set(Array.from({ length: 24 }, (_, seed) => site.inject(new Random(seed))))].map(rewriter.twins);

function allBugs(language: string): string[] {
  const rewriter = REWRITERS[language];
  const sites = examplesOf(language).flatMap(({ clean }) => allSites(rewriter, clean));
  return sites.flatMap((site) => allTwins(rewriter, site)).map(({ buggy }) => buggy);
}

test("each bug type of the taxonomy is some language's, and each language's is in the taxonomy", () => {
  const names = Object.values(REWRITERS).flatMap(({ bugTypes }) => bugTypes.map(({ name }) => name));
  expect(new Set(names)).toEqual(new Set(BUG_TYPES.map(({ name }) => name)));
  const table = fixture("../../docs/bugs.md");
  expect(BUG_TYPES.filter(({ name }) => !table.includes(`| \`${name}\` |`))).toEqual([]);
});

describe.each(Object.entries(REWRITERS))("%s", (language, rewriter) => {
  const examples = examplesOf(language);
  const sitesOf = (type: string, text: string): Site[] => sitesOfType(rewriter, type, text);

  test.each(examples.filter(({ isNegative }) => !isNegative))("$title", ({ type, form, clean, buggy }) => {
    for (const layout of LAYOUTS) {
      const sites = sitesOf(type, layout(clean)).filter((site) => formOf(site) === form);
      expect(sites.flatMap((site) => allTwins(rewriter, site)).map((made) => made.buggy)).toContain(layout(buggy));
    }
  });

  test.each(examples.filter(({ isNegative }) => isNegative))("$title", ({ type, form, clean }) => {
    expect(rewriter.unreadable(clean)).toBe(0);
    const forms = sitesOf(type, clean).map(formOf);
    expect(forms.filter((found) => form === "" || found === form)).toEqual([]);
  });

  test("the fixed twin is the clean file, and the buggy one differs and shows no trace", () => {
    for (const clean of LAYOUTS.slice(0, 2).flatMap((layout) => examples.map((example) => layout(example.clean)))) {
      for (const site of allSites(rewriter, clean)) {
        for (const { buggy, fixed, location } of allTwins(rewriter, site)) {
          expect(fixed).toBe(clean);
          expect(buggy).not.toBe(clean);
          expect(buggy).not.toMatch(/__bug__|[{:]\s*\n\s*\n|[ \t]\r?\n/);
          expect(buggy).not.toMatch(clean.includes("\r") ? /[^\r]\n/ : /\r/);
          expect(rewriter.unreadable(buggy)).toBe(0);
          expect(location.line).toBeGreaterThan(2);
          if (language === "java") expect(buggy).toContain(`${location.function.split(".").at(-1)}(`);
        }
      }
    }
  });

  test("a key and a seed settle the bug", () => {
    const drawn = (clean: string) => allSites(rewriter, clean).map((site) => [site.key, site.inject(new Random(7))]);
    const cleans = examples.map(({ clean }) => clean);
    expect(cleans.map(drawn)).toEqual(cleans.map(drawn));
  });

  test("an agent that made an example's edit would not be told that it is of another type", () => {
    const path = { python: "a.py", java: "A.java", go: "a.go" }[language] ?? "a.js";
    for (const { title, type, clean, buggy } of examples.filter(({ isNegative }) => !isNegative)) {
      expect.soft(() => checkBug({ path, view: clean }, buggy, builtInGuidance(type)), title).not.toThrow();
    }
  });

  test("empty and foreign text offers no site", () => {
    const foreign =
      language === "java"
        ? "def f(x):\n  if x < 0: return 0\n"
        : "class A { int f(int n) { if (n < 0) throw new E(); } }";
    for (const text of ["", "}{", foreign]) expect(allSites(rewriter, text)).toEqual([]);
  });
});

test.each(["java", "javascript", "python", "go"])("every type of %s has an example", (language) => {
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

test("javac compiles every bug that any type puts into an example", () => {
  const files = Object.fromEntries(
    allBugs("java").map((buggy, n) => [`p${n}/Sample.java`, `package p${n};\n${buggy}`]),
  );
  const options = ["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none", "-d", "."];
  const javac = spawnSync("javac", [...options, ...Object.keys(files)], { cwd: folder(files), encoding: "utf8" });
  expect(Object.keys(files).length).toBeGreaterThan(100);
  expect(javac.status, javac.stderr).toBe(0);
});

test("Go compiles every bug that any type puts into an example, and gofmt leaves it as it is", () => {
  const programs = allBugs("go");
  expect(programs.length).toBeGreaterThan(50);
  expect(compileErrorsOf(programs)).toEqual([]);
  expect(gofmtChangesOf(programs)).toBe("");
  expect(compileErrorsOf(["package sample\n\nfunc f() { n := 1 }\n"])).toHaveLength(1);
});

test("a guard may do up to three things before it returns, in every language", () => {
  const files = {
    java: (body) =>
      `class A {\n  int f(int n) {\n    if (n < 0) {\n${body("      ")}      return 0;\n    }\n    return n;\n  }\n}\n`,
    javascript: (body) => `function f(n) {\n  if (n < 0) {\n${body("    ")}    return 0;\n  }\n  return n;\n}\n`,
    go: (body) => `package p\nfunc f(n int) int {\n\tif n < 0 {\n${body("\t\t")}\t\treturn 0\n\t}\n\treturn n\n}\n`,
    python: (body) => `def f(n):\n    if n < 0:\n${body("        ")}        return 0\n    return n\n`,
  };
  for (const [language, file] of Object.entries(files)) {
    const sitesWith = (calls) =>
      guardSites(
        REWRITERS[language],
        file((margin) => `${margin}g(n);\n`.repeat(calls)),
      );
    expect(
      [0, 2, 3].map((calls) => sitesWith(calls).length),
      language,
    ).toEqual([1, 1, 0]);
  }
});

test("two null checks that share a connective offer it once", () => {
  const text = "class A { boolean f(A a, A b) { return a != null && b != null ? a.x == b.z : false; } }";
  expect(sitesOfType(REWRITERS.java, "null-dereference", text).map(formOf)).toEqual([
    "dropped-operand",
    "connective",
    "dropped-operand",
  ]);
});

test("source in Latin-1 keeps every byte outside the bug", () => {
  const clean = bytesOf("def f(gr\xf6\xdfe):\n    if gr\xf6\xdfe < 0:\n        raise E('\xe9')\n");
  const [site] = guardSites(REWRITERS.python, byteView(clean));
  const { buggy, fixed } = REWRITERS.python.twins(site.inject(new Random(1)));
  expect([bytesOf(fixed), buggy]).toEqual([clean, byteView(clean).replace("<", ">=")]);
});

test.each([
  [
    "java",
    "class A { void f(int n) {\n  if (n < 0) throw new E();\n} }\n",
    "class B { void g(int n) {\n  if (n < 0) throw new E();\n  n = # 1;\n} }\n",
  ],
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
  ["go", "func f(n int) {\n\tif n < 0 { panic(n) }\n}\n", "func g(n int) {\n\tif n < 0 { panic(n) }\n\tn = # 1\n}\n"],
  ["python", "def f(n):\n    if n < 0:\n        raise n\n", "def g(n):\n    if n < 0:\n        raise n\n    n = $ 1\n"],
])(
  "in %s a function that does not parse is counted and offers no site, and its neighbour still does",
  (language, sound, broken) => {
    const rewriter = REWRITERS[language];
    expect([sound, sound + broken].map(rewriter.unreadable)).toEqual([0, 1]);
    expect(guardSites(rewriter, sound + broken).map((site) => site.function)).toEqual([{ first: 1, last: 3 }]);
  },
);

test("TypeScript reads both casts and tags", () => {
  expect(["let a = <T>b;", "let a = <p>{b as T}</p>;"].map(REWRITERS.typescript.unreadable)).toEqual([0, 0]);
});

test("a site names its function's lines, and the twins name the function and the bug's line", () => {
  const text =
    "class A:\n    @cache\n    def f(self, n):\n        n += 1\n        if n < 0:\n            raise n\n            # The end.\n";
  const [site] = guardSites(REWRITERS.python, text);
  expect(site.function).toEqual({ first: 2, last: 6 });
  expect(REWRITERS.python.twins(site.inject(new Random(1))).location).toEqual({ function: "A.f", line: 5 });
});

test("a Java site names the whole function that a test must enter", () => {
  const text = "class A {\n  int x;\n  @Deprecated\n  A(int n) {\n    if (n < 0) throw new Error();\n  }\n}\n";
  expect(guardSites(REWRITERS.java, text)).toMatchObject([{ key: "guard@5:9+5", function: { first: 3, last: 6 } }]);
});
