import { expect, test } from "vitest";
import { goRewriter } from "../../src/languages/go/rewriting/rewriter.js";
import { javaRewriter } from "../../src/languages/java/rewriting/rewriter.js";
import { javascriptRewriter, typescriptRewriter } from "../../src/languages/javascript/rewriting/rewriter.js";
import { nativeSyntax } from "../../src/languages/native/syntax.js";
import { pythonRewriter } from "../../src/languages/python/rewriting/rewriter.js";
import { FAULT_TYPES } from "../../src/rewriting/faults/registry.js";
import { sitesIn } from "../../src/rewriting/faults/sites.js";

const times = (count, text) => Array.from({ length: count }, (_, index) => text(index + 1)).join("");
const SHAPES = {
  "else-ifs": (count) => `if (n == 0) return 1;\n${times(count, (n) => `else if (n == ${n}) return ${n};\n`)}`,
  operators: (count) => `n = n${times(count, () => " + n")};`,
  brackets: (count) => `n = ${"(".repeat(count)}n${")".repeat(count)};`,
};
const PYTHON_SHAPES = {
  ...SHAPES,
  "else-ifs": (count) => `if n == 0: return 1\n${times(count, (n) => `  elif n == ${n}: return ${n}\n`)}`,
};
const GO_SHAPES = {
  ...SHAPES,
  "else-ifs": (count) => `if n == 0 { return 1 }${times(count, (n) => ` else if n == ${n} { return ${n} }`)}`,
};
const body = (shape, count) => `{\nif (n < 0) return 0;\n${SHAPES[shape](count)}\nreturn n;\n}\n`;

const LANGUAGES = {
  java: [javaRewriter, (...deep) => `class A { int pick(int n) ${body(...deep)} }`],
  javascript: [javascriptRewriter, (...deep) => `function pick(n) ${body(...deep)}`],
  typescript: [typescriptRewriter, (...deep) => `function pick(n: number) ${body(...deep)}`],
  go: [
    goRewriter,
    (shape, count) =>
      `package p\nfunc pick(n int) int {\nif n < 0 { return 0 }\n${GO_SHAPES[shape](count)}\nreturn n\n}\n`,
  ],
  python: [
    pythonRewriter,
    (shape, count) => `def pick(n):\n  if n < 0:\n    return 0\n  ${PYTHON_SHAPES[shape](count)}\n  return n\n`,
  ],
};
const cases = Object.keys(LANGUAGES).flatMap((language) => Object.keys(SHAPES).map((shape) => [language, shape]));

test.each(cases)("%s with many %s has sites below the limit, and is skipped past it", (language, shape) => {
  const [rewriter, file] = LANGUAGES[language];
  const read = (text) => [rewriter.isTooDeep(text), rewriter.bugTypes.some(({ sites }) => sites(text).length > 0)];
  expect(read(file(shape, 190))).toEqual([false, true]);
  for (const count of [401, 20_000]) expect(read(file(shape, count))).toEqual([true, false]);
});

test.each(Object.keys(SHAPES))("in C, only the function with too many %s is skipped", (shape) => {
  const skipped = [];
  const text = `int deep(int n) ${body(shape, 20_000)} int plain(int n) ${body(shape, 2)}`;
  const sites = sitesIn(nativeSyntax("c").main, Buffer.from(text), FAULT_TYPES, (name) => skipped.push(name));
  expect([skipped, [...new Set(sites.map((site) => site.function))]]).toEqual([["deep"], ["plain"]]);
});
