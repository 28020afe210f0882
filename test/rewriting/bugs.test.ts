import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { BUG_TYPES } from "../../src/languages/java/rewriting/bugs/registry.js";
import { findKinds, parseJava } from "../../src/languages/java/rewriting/syntax.js";
import { Random } from "../../src/support/random.js";
import { folder } from "../support/folders.js";
import { allTwins, EXAMPLES, formOf } from "./bug-examples.js";

const LAYOUTS: Record<string, (text: string) => string> = {
  spaces: (text) => text,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  tabs: (text) => text.replaceAll("    ", "\t"),
};
const POSITIVES = EXAMPLES.filter((example) => !example.isNegative);

test("the ten types have their published names", () => {
  expect(BUG_TYPES.map((type) => type.name).join(" ")).toBe(
    "identical-comparison equals-typo hashcode-typo missing-hashcode inconsistent-hashcode " +
      "null-dereference null-element guard-inversion skipped-counter misrouted-element",
  );
});

describe.each(BUG_TYPES)("$name", (type) => {
  const own = EXAMPLES.filter((example) => example.type === type);

  test.each(own.filter((example) => !example.isNegative))("$form: $title", ({ form, clean, buggy }) => {
    for (const layout of Object.values(LAYOUTS)) {
      const sites = type.sites(layout(clean)).filter((site) => formOf(site) === form);
      expect(sites.flatMap(allTwins).map((made) => made.buggy)).toContain(layout(buggy));
    }
  });

  test.each(own.filter((example) => example.isNegative))("no $form: $title", ({ form, clean }) => {
    expect(findKinds(parseJava(clean), "ERROR")).toEqual([]);
    expect(
      type
        .sites(clean)
        .map(formOf)
        .filter((found) => form === "site" || found === form),
    ).toEqual([]);
  });

  test("a function that does not parse offers no site, and its neighbours still do", () => {
    for (const { clean } of own.filter((example) => !example.isNegative)) {
      const sites = type.sites(clean);
      expect(type.sites(`${clean}class Broken { void g() { int = # ; } }\n`)).toHaveLength(sites.length);

      const lines = clean.split("\n");
      const { first, last } = sites[0].function;
      lines[last - 1] = lines[last - 1].replace(/\}$/, "# }");
      expect(type.sites(lines.join("\n")).filter((site) => site.function.first === first)).toEqual([]);
    }
  });

  test("empty and foreign text offers no site", () => {
    for (const text of ["", "}{", "def f(x):\n  if x == None: return 0\n"]) expect(type.sites(text)).toEqual([]);
  });
});

describe.each(Object.entries(LAYOUTS))("the laws of every type on every example, with %s", (_, layout) => {
  const found = EXAMPLES.flatMap((example) => {
    const clean = layout(example.clean);
    return BUG_TYPES.map((type) => ({ clean, type, sites: type.sites(clean) }));
  });

  test("the fixed twin is the clean file, and the buggy one differs, parses and shows no trace", () => {
    for (const { clean, sites } of found) {
      for (const { buggy, fixed, location } of sites.flatMap(allTwins)) {
        expect(fixed).toBe(clean);
        expect(buggy).not.toBe(clean);
        expect(findKinds(parseJava(buggy), "ERROR")).toEqual([]);
        expect(buggy).not.toMatch(/\$|\n\s*\n\s*\n|\{\s*\n\s*[\n}]|[ \t]\r?\n/);
        expect(layout(buggy.replaceAll("\r", "").replaceAll("\t", "    "))).toBe(buggy);
        expect(buggy).toContain(`${location.function.split(".").at(-1)}(`);
      }
    }
  });

  test("keys are distinct, and a key and a seed settle the bug", () => {
    for (const { clean, type, sites } of found) {
      const again = type.sites(clean);
      expect(new Set(sites.map((site) => site.key)).size).toBe(sites.length);
      expect(again.map((site) => [site.key, site.inject(new Random(7))])).toEqual(
        sites.map((site) => [site.key, site.inject(new Random(7))]),
      );
    }
  });
});

test("two null checks that share a connective offer it once", () => {
  const text = "class A { boolean f(A a, A b) { return a != null && b != null ? a.x == b.y : false; } }";
  const forms = BUG_TYPES.flatMap((type) => type.sites(text)).map(formOf);
  expect(forms).toEqual(["dropped-operand", "connective", "dropped-operand"]);
});

test("a site names the whole function that a test must enter", () => {
  const text = "class A {\n  int x;\n  @Deprecated\n  A(int n) {\n    if (n < 0) throw new Error();\n  }\n}\n";
  const sites = BUG_TYPES.flatMap((type) => type.sites(text));
  expect(sites).toMatchObject([{ key: "guard@5:9", function: { first: 3, last: 6 } }]);
});

test("javac compiles every bug that any type puts into an example", () => {
  const made = POSITIVES.flatMap(({ clean }) => BUG_TYPES.flatMap((type) => type.sites(clean)).flatMap(allTwins));
  const files = Object.fromEntries(made.map(({ buggy }, n) => [`p${n}/Sample.java`, `package p${n};\n${buggy}`]));
  const options = ["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none", "-d", "."];
  const javac = spawnSync("javac", [...options, ...Object.keys(files)], { cwd: folder(files), encoding: "utf8" });
  expect(made.length).toBeGreaterThan(POSITIVES.length);
  expect(javac.status, javac.stderr).toBe(0);
});
