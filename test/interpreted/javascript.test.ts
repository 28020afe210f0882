import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { UnmergeableTwins } from "../../src/execution/project.js";
import { blind, build } from "../../src/languages/javascript/instrumenting/texts.js";
import { sha256 } from "../../src/support/hash.js";
import { testContext } from "../support/product.js";
import { bench, failing, LIMITS, projectWith } from "./fixtures.js";

const context = testContext();

const CLEAN = `function total(count, price) {
  if (count >= 10) return (count * price() * 9) / 10;
  return count * price();
}
const scaler = (factor) => (value) => value * factor;
class Cart {
  size(items) {
    return items.length;
  }
}
`;
const BUGGY = CLEAN.replace("  if (count >= 10)", "  // Moved\n  // down.\n  if (count < 10)")
  .replace("value * factor", "value + factor")
  .replace("Cart {", "Cart {\n  spare() {}");

const NAMES = "{ total, scaler, Cart }";
const ESM = { exported: `export ${NAMES};\n`, take: (names, from) => `import ${names} from "${from}";\n` };
const CJS = {
  exported: `module.exports = ${NAMES};\n`,
  take: (names, from) => `const ${names} = require("${from}");\n`,
};
const TYPED = { ...ESM, exported: `export ${NAMES};\nexport const unit: number = 1;\n` };

const SETUPS = [
  { runner: "node-test", language: "javascript", extension: "mjs", from: "node:test", ...ESM },
  { runner: "tape", language: "javascript", extension: "js", from: "tape", ...CJS },
  { runner: "vitest", language: "typescript", extension: "ts", from: "vitest", ...TYPED },
  { runner: "node-test", language: "typescript", extension: "ts", from: "node:test", ...TYPED, briefly: true },
  { runner: "tape", language: "typescript", extension: "mts", from: "tape", ...TYPED, briefly: true },
];

describe.each(SETUPS)(
  "$runner on $language",
  async ({ runner, language, extension, from, exported, take, briefly }) => {
    const file = `src/prices.${extension}`;
    const head = [
      take(runner === "tape" ? "test" : "{ test }", from),
      ...["assert", "fs", "crypto"].map((name) => take(name, `node:${name}`)),
      take(NAMES, `../${file}`),
    ].join("");
    const testOf = (body, name = "bug") => `test("${name}", async () => { ${body} });\n`;
    const project = await projectWith(
      context,
      { language, runner },
      {
        [file]: CLEAN + exported,
        "dist/prices.js": CLEAN,
        [`test/prices.test.${extension}`]: [
          head,
          testOf("assert.equal(total(2, () => 10), 20);", "total (few)"),
          testOf("assert.equal(scaler(2)(3), 6);", "scales"),
          'test("later", { skip: true }, () => {});',
          testOf("new Cart().size(null);", "null"),
        ].join("\n"),
      },
    );
    const edits = { [file]: BUGGY + exported };
    const { staged, outcome, giveaways } = bench(project, edits, `test/bug.test.${extension}`);

    test("traces each test, and runs a variant", async () => {
      const selection = { files: project.testFiles, limits: LIMITS };
      const run = await project.run("traced", selection);
      const names = ({ entered }) => entered.map((index) => project.functions[index].name);
      expect(run.tests.slice(0, 2).map((result) => [result.name, names(result)])).toEqual([
        ["total (few)", ["total"]],
        ["scales", ["scaler", "scaler.<anonymous>"]],
      ]);
      expect(run).toMatchObject({ skipped: 1, tests: [{}, {}, { name: "null", failure: { cause: "null" } }] });
      const variant = await project.build(new Map([[file, Buffer.from(edits[file])]]));
      const alone = await project.run(variant, { ...selection, only: "total (few)" });
      expect(alone.tests).toMatchObject([{ name: "total (few)", failure: { type: "AssertionError" } }]);
      await project.close();
    });

    test("each blind twin behaves as the plain one does, and says whether its own code ran", async () => {
      const text = head + testOf("new Cart().size([]);", "other") + testOf("assert.equal(total(2, () => 10), 20);");
      const runs = await staged(text, (stage) => stage.runBlind(["buggy", "fixed", "buggy"]));
      expect(runs.map(failing)).toEqual([["bug"], [], ["bug"]]);
      expect(runs[0].tests[0].entered).toEqual([]);
      expect(runs[0].entered).toEqual([0]);
    });
    if (briefly) return;

    test("blind twins differ in no part of their form", async () => {
      const views = {
        text: `fs.readFileSync("${file}", "utf8")`,
        time: `fs.statSync("${file}").mtimeMs`,
        toString: "Function.prototype.toString.call(total)",
        closure: "String(scaler(1))",
        members: "Object.getOwnPropertyNames(Cart.prototype)",
        stack: "stack.split('\\n').filter((line) => line.includes('src/prices'))",
        ...(runner !== "vitest" && { sites: "sites" }),
      };
      const body = `let stack, sites;
      total(2, () => { stack = new Error().stack; });
      Error.prepareStackTrace = (_, all) => all.filter((site) => /src.prices/.test(site.getFileName())).map((site) => site.getLineNumber());
      total(2, () => { sites = new Error().stack; });
      Error.prepareStackTrace = undefined;
      const see = (name, value) => process.stdout.write("SEEN " + name + " " + JSON.stringify(value) + "\\n");
      see("switch", typeof __branchmarkFirst);
      see("caches", fs.readdirSync("/tmp", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile() && fs.readFileSync(entry.parentPath + "/" + entry.name).includes("factor")));
      ${Object.entries(views)
        .map(([name, view]) => `see("${name}", ${view});`)
        .join("\n")}`;
      const { plain, blind, values } = await giveaways(head + testOf(body));
      expect(plain).toEqual(Object.keys(views));
      expect(blind).toEqual([]);
      expect(values).toMatchObject(Array(4).fill({ switch: '"undefined"', caches: "[]", stack: "[]" }));
    });

    const hashed = `total(2, () => 1);
    assert.equal(crypto.createHash("sha256").update(fs.readFileSync("${file}")).digest("hex"), "${sha256(CLEAN + exported)}");`;
    test.each([
      ["runs the buggy function and asserts on the source's hash", hashed, "not-behavioural"],
      [
        "prints a failure and sets an exit code",
        'console.log("not ok 1\\nFAIL"); process.exitCode = 1;',
        "not-exposed",
      ],
      ["ends its process", "process.exit(1);", "crashed"],
      ["does not parse", "assert(", "compile-error"],
    ])("a test that %s scores nothing", async (_, body, expected) => {
      expect(await outcome(head + testOf(body))).toBe(expected);
    });

    // The other runners share Python's supervisor, which keeps their time.
    if (runner !== "vitest") return;
    test("a test that never ends runs out of time", async () => {
      expect(await outcome(head + testOf("for (;;);"), { limits: { ...LIMITS, cpuSeconds: 1 } })).toBe("timeout");
    });
  },
);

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
