import { describe, expect, test } from "vitest";
import { REWRITERS } from "./support.js";

const { twins } = REWRITERS.java;

const lines = (...all: string[]): string => `${all.join("\n")}\n`;
const inMethod = (...body: string[]): string =>
  lines("class A {", "  void f() {", ...body.map((line) => line && `    ${line}`), "  }", "}");

describe("an expression", () => {
  test("is located at its first difference, in the class that it has moved to", () => {
    const dual = lines(
      "class A {",
      "  static class B {",
      "    B() {",
      "      x = __bug__(a",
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
      ...kept.map((line) => line.replace("0", "__bug__(0, g())")),
      "  private int g() { return h(); }",
      "  private int h() { return Used.n + h(); }",
      "}",
    );
    expect(twins(dual)).toEqual({
      buggy: lines(...kept, "}"),
      fixed: dual.replace("__bug__(0, g())", "g()"),
      location: { function: "A.f", line: 3 },
    });
  });
});

describe("statements", () => {
  test("may be missing from one side", () => {
    expect(twins(inMethod("a();", "if (__bug__) {", "} else {", "  b();", "}", "", "c();"))).toEqual({
      buggy: inMethod("a();", "", "c();"),
      fixed: inMethod("a();", "b();", "", "c();"),
      location: { function: "A.f", line: 4 },
    });
  });

  test("take the indentation of their marker", () => {
    const gated = ["if (rare) {", "  a();", "} else {", "  b();", "}"];
    const made = twins(inMethod("if (__bug__) {", ...gated.map((line) => `  ${line}`), "} else {", "  b();", "}"));
    expect(made).toMatchObject({ buggy: inMethod(...gated), fixed: inMethod("b();") });
  });
});

describe("a method", () => {
  test("gets its buggy header at its own indentation", () => {
    const around = (...header: string[]): string =>
      ["class A {", "\tclass B {", ...header, "\t\t\treturn that == null;", "\t\t}", "\t}", "}"].join("\r\n");
    const fixed = ["\t\t@Override", "\t\tpublic boolean equals(Object that) {"];
    const marker = '\t\t@__bug__("equal: @Deprecated\\npublic boolean equal(@A(\\"(\\") Object that)")';
    expect(twins(around(marker, ...fixed))).toEqual({
      buggy: around("\t\t@Deprecated", '\t\tpublic boolean equal(@A("(") Object that) {'),
      fixed: around(...fixed),
      location: { function: "A.B.equal", line: 4 },
    });
  });

  test("that is missing is located at equals", () => {
    const hashCode = "  public int hashCode() { return 1; }";
    const equals = "  public boolean equals(Object o) { return true; }";
    expect(twins(lines("class A {", "  @__bug__()", hashCode, "", equals, "}"))).toEqual({
      buggy: lines("class A {", equals, "}"),
      fixed: lines("class A {", hashCode, "", equals, "}"),
      location: { function: "A.equals", line: 2 },
    });
  });
});

test("a marker's name in a string or a comment marks nothing", () => {
  expect(twins(inMethod('x = __bug__(1, 2) + "__bug__(3, 4)"; // @__bug__()')).buggy).toBe(
    inMethod('x = 1 + "__bug__(3, 4)"; // @__bug__()'),
  );
});

test("a dual with no marker, or half of one, is refused", () => {
  expect(() => twins(inMethod("a();"))).toThrow("marks none");
  expect(() => twins(inMethod("x = __bug__(1);"))).toThrow("malformed");
});
