import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { UnmergeableTwins } from "../../src/execution/project.js";
import { blind, build } from "../../src/languages/javascript/instrumenting/texts.js";
import { testContext } from "../support/product.js";
import { CJS, ESM, runnerTests, TYPED } from "./javascript-runners.js";

const context = testContext();

const SETUPS = [
  { runner: "node-test", language: "javascript", extension: "mjs", from: "node:test", ...ESM },
  { runner: "tape", language: "javascript", extension: "js", from: "tape", ...CJS },
  { runner: "vitest", language: "typescript", extension: "ts", from: "vitest", ...TYPED },
  { runner: "node-test", language: "typescript", extension: "ts", from: "node:test", ...TYPED, briefly: true },
  { runner: "tape", language: "typescript", extension: "mts", from: "tape", ...TYPED, briefly: true },
  { runner: "mocha", language: "javascript", extension: "js", ...CJS, briefly: true },
  { runner: "jest", language: "javascript", extension: "js", ...CJS, files: { "package.json": "{}" }, briefly: true },
];

describe.each(SETUPS)("$runner on $language", (setup) => runnerTests(context, setup));

describe("merged twins", () => {
  const merge = (buggy, fixed) => blind("a.js", { buggy: Buffer.from(buggy), fixed: Buffer.from(fixed) });
  const evaluate = (text, first) =>
    JSON.stringify(runInNewContext(`${text}\n;f(2)`, { __branchmarkFirst: () => first }));
  const inFunction = (...bodies) => bodies.map((body) => `function f(n) {\n${body}\n}`);

  test.each([
    ["a dropped statement, without semicolons", ...inFunction("let s = 1\nreturn s", "let s = 1\ns += n\nreturn s")],
    ["a declaration's value", ...inFunction("const a = n || 1, b = 2; return a", "const a = n && 1, b = 2; return a")],
    [
      "declarations",
      ...inFunction("'use strict'; const a = 1; return [a, this]", "'use strict'; let b = 2, a = b; return [a, this]"),
    ],
    ["a branch without braces", ...inFunction("if (n) n++; else n--; return n", "if (n) n += 2; else n--; return n")],
    [
      "a loop with a label",
      ...inFunction(...[3, 5].map((end) => `a: while (n < ${end}) { n++; continue a } return n`)),
    ],
    [
      "a case",
      ...inFunction(
        "switch (n) { case 2: n++; case 3: n++ } return n",
        "switch (n) { case 2: n++; break; case 3: n++ } return n",
      ),
    ],
    ["the spaces in a text", ...inFunction("return 'é ' + `a b`", "return 'é ' + `a  b`")],
    ["a default", "function f(n, m = 1) { return m }", "function f(n, m = 2) { return m }"],
    ["an arrow's form", "const f = (n) => n", "const f = (n) => ({ n })"],
    [
      "a helper",
      "function f(n) { return n }",
      "const ONE = 1\nfunction g(n) { return n + ONE }\nfunction f(n) { return g(n) }",
    ],
    [
      "a private method",
      "class A { v() { return 1 } }\nconst f = () => new A().v()",
      "class A { v() { return this.#w() } #w() { return 2 } }\nconst f = () => new A().v()",
    ],
  ])("that differ in %s behave as each twin", (_, one, other) => {
    expect(evaluate(one)).not.toBe(evaluate(other));
    for (const [buggy, fixed] of [
      [one, other],
      [other, one],
    ]) {
      const forms = merge(buggy, fixed);
      expect([evaluate(forms.buggy, true), evaluate(forms.fixed, false)]).toEqual([evaluate(buggy), evaluate(buggy)]);
      expect([evaluate(forms.buggy, false), evaluate(forms.fixed, true)]).toEqual([evaluate(fixed), evaluate(fixed)]);
    }
  });

  test.each([
    ["a constant", "const LIMIT = 1;", "const LIMIT = 2;"],
    ["parameters", "function f(a) {}", "function f(a, b) {}"],
    ["being async", "function f() {}", "async function f() {}"],
    ["a method that the language calls", "class A {}", "class A { toString() {} }"],
    ["a name that hides a global", "const f = () => Map;", "class Map {}\nconst f = () => Map;"],
    ["a function that is returned", ...inFunction("return () => 1;", "return function () {};")],
  ])("cannot differ in %s", (_, buggy, fixed) => {
    expect(() => merge(buggy, fixed)).toThrow(UnmergeableTwins);
  });
});

test.each(["function f( {}", "function f() { g(1; }", "function f() {"])("%s does not build", (text) => {
  expect(build("a.js", Buffer.from(text))).toEqual({ diagnostics: "a.js:1: this cannot be parsed." });
});
