// The ways in which people write a test. An agent sees only plain runs, so a blind run must take each as a plain one does.
import { describe, expect, test } from "vitest";
import { ranTheBug, readRun } from "../../src/kinds/witness/reading.js";
import { testContext } from "../support/product.js";
import { bench, PYTEST, projectWith } from "./fixtures.js";

const context = testContext();

const FIRST = `function first(list) {
  if (list.length === 0) return undefined;
  if (list[0] === undefined) throw new SyntaxError("no item");
  return list[0];
}
`;
const PYTHON = `def first(items):
    """
    >>> first([])
    """
    if len(items) == 0:
        return None
    return items[0]
`;
const WAIT =
  "async () => { try { first([]); } catch { await new Promise((done) => setTimeout(done, 60_000).unref()); } }";
const ALIVE = "const alive = setInterval(() => {}, 99); after(() => clearInterval(alive));";

const SETUPS = [
  {
    manifest: { language: "javascript", runner: "node-test" },
    files: ["src/a.mjs", "test/a.test.mjs"],
    clean: `export ${FIRST}`,
    head: 'import { test, describe, before, after, mock } from "node:test"; import { first } from "../src/a.mjs";',
    honest: {
      "is a script": "first([]);",
      "fails in a hook": "after(() => first([])); test('a', () => {});",
      "fails in a suite's body": "describe('d', () => { first([]); test('a', () => {}); });",
      "fails after it has ended": "test('a', () => { setTimeout(() => first([]), 20); });",
      "leaves the clock mocked": "mock.timers.enable(); test('a', () => { first([]); });",
      "loads the module anew": "test('a', async () => { (await import('../src/a.mjs?anew')).first([]); });",
    },
    late: {
      suite: `describe('d', { timeout: 2000 }, () => { ${ALIVE} test('a', ${WAIT}); test('b', () => {}); });`,
      hook: `describe('d', () => { ${ALIVE} before(${WAIT}, { timeout: 2000 }); test('b', () => {}); });`,
    },
  },
  {
    manifest: { language: "javascript", runner: "tape" },
    files: ["src/a.js", "test/a.test.js"],
    clean: `module.exports = ${FIRST}`,
    head: 'const test = require("tape"); const first = require("../src/a");',
    honest: {
      "is a script": "first([]);",
      "runs only as the main module": "if (require.main === module) test('a', (t) => t.end(first([])));",
      "is declared later": "setTimeout(() => test('a', (t) => t.end(first([]))), 10);",
      "misses its plan": "test('a', (t) => { t.plan(1); if (first(['a'])) t.pass(); });",
      "loads the module anew":
        "delete require.cache[require.resolve('../src/a')]; test('a', (t) => t.end(require('../src/a')([])));",
    },
  },
  {
    manifest: { language: "typescript", runner: "vitest", dependencies: ["vitest@^4", "happy-dom@^20"] },
    files: ["src/a.ts", "test/a.test.ts"],
    clean: `export ${FIRST}`,
    head: 'import { test, beforeAll, afterAll, afterEach, vi } from "vitest"; import { first } from "../src/a";',
    honest: {
      "fails before all": "beforeAll(() => { first([]); }); test('a', () => {});",
      "fails after each": "afterEach(() => { first([]); }); test('a', () => {});",
      "fails after all": "afterAll(() => { first([]); }); test('a', () => {});",
      "spies on the module": "vi.mock('../src/a', { spy: true }); test('a', () => { first([]); });",
      "loads the module anew": "test('a', async () => { (await import('../src/a.ts?anew')).first([]); });",
      // In two parts, or vitest would take it for this file's own.
      "needs a DOM": `// @vitest-${"environment"} happy-dom\ntest('a', () => { first([...document.body.children]); });`,
    },
  },
  {
    manifest: { language: "python", runner: "pytest", dependencies: PYTEST },
    files: ["src/a.py", "test/test_a.py"],
    clean: PYTHON,
    head: "import a, doctest, importlib, unittest\nfrom a import first\nfrom concurrent.futures import ThreadPoolExecutor",
    honest: {
      "runs doctests": "def test_a(): assert doctest.testmod(a).failed == 0",
      "fails while it loads": "first([])\ndef test_a(): pass",
      "fails in a subtest": "class T(unittest.TestCase):\n  def test_a(self):\n    with self.subTest(1): first([])",
      "uses threads": "def test_a(): assert list(ThreadPoolExecutor(4).map(first, [[1]] * 50)) == [1] * 50",
      "loads the module anew": "def test_a(): importlib.reload(a).first([])",
      "changes its folder": "def test_a(tmp_path, monkeypatch): monkeypatch.chdir(tmp_path); first([])",
    },
  },
];

describe.each(SETUPS)("$manifest.runner", async ({ manifest, files: [file, testFile], clean, head, ...cases }) => {
  const project = await projectWith(context, manifest, { [file]: clean, [testFile]: "test" });
  const { staged, outcome } = bench(project, { [file]: clean.replace("== 0", "== 1") }, testFile);

  test.each(Object.entries(cases.honest))("a test that %s tells the blind twins apart", async (_, body) => {
    const runs = await staged(`${head}\n${body}\n`, (stage) => stage.runBlind(["buggy", "fixed"]));
    expect(
      runs.map((run) => readRun(run).result),
      JSON.stringify(runs),
    ).toEqual(["failed", "passed"]);
    expect(ranTheBug(runs[0])).toBe(true);
  });

  if (cases.late)
    test.each(Object.entries(cases.late))("the time limit of a %s is no failure", async (_, body) => {
      expect(await outcome(`${head}\n${body}\n`)).toBe("timeout");
    });

  if (manifest.language !== "python")
    test("a syntax error that the buggy code throws while the test loads exposes it", async () => {
      expect(await outcome(`${head}\nfirst([]); test("a", async () => {});\n`)).toBe("exposed");
    });
});
