import { describe, expect, test } from "vitest";
import { twins } from "../../src/languages/java/rewriting/twins.js";

const lines = (...all: string[]): string => `${all.join("\n")}\n`;
const inMethod = (...body: string[]): string =>
  lines("class A {", "  void f() {", ...body.map((line) => line && `    ${line}`), "  }", "}");

describe("an expression", () => {
  test.each([
    ["x = @;", "g ? a : b", "x = g ? a : b;"],
    ["x = @ && c;", "g ? a : b", "x = (g ? a : b) && c;"],
    ["x = c && @;", "a || b", "x = c && (a || b);"],
    ["x = c && @;", "a && b", "x = c && a && b;"],
    ["x = @ - c;", "a - b", "x = a - b - c;"],
    ["x = c - @;", "a - b", "x = c - (a - b);"],
    ["x = c + @;", "a * b", "x = c + a * b;"],
    ["x = @ ? c : d;", "g ? a : b", "x = (g ? a : b) ? c : d;"],
    ["x = c ? d : @;", "g ? a : b", "x = c ? d : g ? a : b;"],
    ["x = !@;", "a == b", "x = !(a == b);"],
    ["x = (int) @;", "a + b", "x = (int) (a + b);"],
    ["x = @.g();", "(T) a", "x = ((T) a).g();"],
    ["x = @[0];", "g ? a : b", "x = (g ? a : b)[0];"],
    ["x = c[@];", "g ? a : b", "x = c[g ? a : b];"],
    ["x = @ instanceof T;", "g ? a : b", "x = (g ? a : b) instanceof T;"],
    ["c.g(@);", "g ? a : b", "c.g(g ? a : b);"],
  ])("%s with %s", (context, side, expected) => {
    expect(twins(inMethod(context.replace("@", `$bug(${side}, z)`))).buggy).toBe(inMethod(expected));
    expect(twins(inMethod(context.replace("@", `$bug(z, ${side})`))).fixed).toBe(inMethod(expected));
  });

  test("is located at its first difference, in the class that it has moved to", () => {
    const dual = lines(
      "class A {",
      "  static class B {",
      "    B() {",
      "      x = $bug(a",
      "        || b, a",
      "        && b);",
      "    }",
      "  }",
      "}",
    );
    expect(twins(dual).location).toEqual({ function: "A.B.B", line: 5 });
  });

  test("takes with it the import and the helpers that only its fixed side used", () => {
    const kept = ["import p.Idle;", "class A {", "  int f() { return 0; }", "  private int idle() { return 1; }"];
    const dual = lines(
      "import p.Used;",
      ...kept.map((line) => line.replace("0", "$bug(0, g())")),
      "  private int g() { return h(); }",
      "  private int h() { return Used.n + h(); }",
      "}",
    );
    expect(twins(dual)).toEqual({
      buggy: lines(...kept, "}"),
      fixed: dual.replace("$bug(0, g())", "g()"),
      location: { function: "A.f", line: 3 },
    });
  });
});

describe("statements", () => {
  test("may be missing from one side", () => {
    expect(twins(inMethod("a();", "if ($bug) {", "} else {", "b();", "", "}", "c();"))).toEqual({
      buggy: inMethod("a();", "c();"),
      fixed: inMethod("a();", "b();", "", "c();"),
      location: { function: "A.f", line: 4 },
    });
  });

  test("take the indentation of their marker", () => {
    const gated = ["if (rare) {", "  a();", "} else {", "  b();", "}"];
    const made = twins(inMethod("if ($bug) {", ...gated.map((line) => `  ${line}`), "} else {", "  b();", "}"));
    expect(made).toMatchObject({ buggy: inMethod(...gated), fixed: inMethod("b();") });
  });

  test("keep their braces where only one statement may stand", () => {
    const made = twins(inMethod("if (c) if ($bug) { if (rare) a(); } else { b(); } else d();"));
    expect(made).toMatchObject({
      buggy: inMethod("if (c) { if (rare) a(); } else d();"),
      fixed: inMethod("if (c) b(); else d();"),
    });
  });
});

describe("a method", () => {
  test("gets its buggy header at its own indentation, with the parameter's present name", () => {
    const around = (...header: string[]): string =>
      ["class A {", "\tclass B {", ...header, "\t\t\treturn that == null;", "\t\t}", "\t}", "}"].join("\r\n");
    const fixed = ["\t\t@Override", "\t\tpublic boolean equals(Object that) {"];
    const marker = '\t\t@$Bug("@Deprecated\\npublic boolean equal(@A(\\"(\\") Object o)")';
    expect(twins(around("\t\t@$Focus", marker, ...fixed))).toEqual({
      buggy: around("\t\t@Deprecated", '\t\tpublic boolean equal(@A("(") Object that) {'),
      fixed: around(...fixed),
      location: { function: "A.B.equal", line: 4 },
    });
  });

  test("that is missing is located at equals", () => {
    const hashCode = "  public int hashCode() { return 1; }";
    const equals = "  public boolean equals(Object o) { return true; }";
    expect(twins(lines("class A {", "  @$Fixed", hashCode, "", "  @$Focus", equals, "}"))).toEqual({
      buggy: lines("class A {", equals, "}"),
      fixed: lines("class A {", hashCode, "", equals, "}"),
      location: { function: "A.equals", line: 2 },
    });
  });
});

test("a marker's name in a string or a comment marks nothing", () => {
  expect(twins(inMethod('x = $bug(1, 2) + "$bug(3, 4)"; // @$Focus')).buggy).toBe(
    inMethod('x = 1 + "$bug(3, 4)"; // @$Focus'),
  );
});

test("a dual with no marker, two, or half of one is refused", () => {
  expect(() => twins(inMethod("a();"))).toThrow("marks 0");
  expect(() => twins(inMethod("x = $bug(1, 2) + $bug(3, 4);"))).toThrow("marks 2");
  expect(() => twins(inMethod("x = $bug(1);"))).toThrow("malformed");
});
