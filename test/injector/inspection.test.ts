import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { essenceOf } from "../../src/kinds/tokens.js";
import {
  checkBug,
  checkNoHints,
  checkNothingLost,
  checkRefactoring,
  checkSameBug,
  editedFunction,
} from "../../src/kinds/witness/making/agent/inspection.js";
import { mark, twinsOf, withEndingsOf } from "../../src/kinds/witness/making/agent/marked.js";
import { byteView } from "../../src/support/text.js";

const block = (buggy, fixed) => `<<<<<<< buggy\n${buggy}======= fixed\n${fixed}>>>>>>> end\n`;
function verdict(check) {
  try {
    check();
    return "accepted";
  } catch (error) {
    return error.reason ?? error;
  }
}

const JAVA = `import java.util.List;

class Cart {
    /** The price. */
    @Deprecated
    int total(int count) {
        if (count < 10) {
            return count; // Too few.
        }
        return count - 1;
    }

    int idle() {
        return 0;
    }
}
`;
const java = { path: "Cart.java", view: JAVA };
const TOTAL = { name: "Cart.total", line: 6, lastLine: 11 };
const PYTHON = `def total(items):\n    """Counts."""\n    n = 0\n    for item in items:\n        if item:\n            use(item)\n        n += 1\n    return n\n`;
const python = { path: "cart.py", view: PYTHON };

test("the twins come back from their marked text, byte for byte", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "  c", "=======", ""), { maxLength: 8 });
  const property = fc.property(
    lines,
    lines,
    fc.constantFrom("\n", "\r\n"),
    fc.boolean(),
    (one, other, ending, closed) => {
      const [buggy, fixed] = [
        ["top", ...one, "x"],
        ["top", ...other, "y"],
      ].map((own) => own.join(ending) + (closed ? ending : ""));
      expect(twinsOf(mark(buggy, fixed), fixed, "f")).toMatchObject({ buggy, fixed });
      expect(withEndingsOf(fixed, buggy.replaceAll("\r", ""))).toBe(buggy);
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each([
  ["no marker", "a\n"],
  ["an open block", "<<<<<<< buggy\na\n======= fixed\n"],
  ["markers out of order", "<<<<<<< buggy\na\n>>>>>>> end\n"],
])("a text with %s has no twins", (_, text) => expect(verdict(() => twinsOf(text, "a\n", "f"))).toBe("twins-drift"));

test.each([
  ["int total(int count) {\n  if (isFew(count)) {\n", "Cart.total", 3],
  ["int total(int count) {\n  eachOf(count, (n) -> {\n", "Cart.total", 3],
  ["private boolean isFew(int count) {\n  for (;;) {\n", "isFew", 3],
  ["def _is_few(\n  count,\n) -> bool:\n", "_is_few", 4],
  ["def total(count):\n  _finish(\n", "Cart.total", 3],
  ["#isFew(count) {\n", "#isFew", 2],
  ["def price():\n", "price", 2],
  ["const isFew = (count) => {\n", "isFew", 2],
])("a bug after %j is in %s", (before, name, line) => {
  const marked = `${block("", "import a;\n")}${before}${block("    a;\n", "    b;\n")}`;
  expect(twinsOf(marked, JAVA, "Cart.total").location).toEqual({ function: name, line });
});

describe("a bug", () => {
  const inspect = (source, from, to) => {
    const buggy = source.view.replace(from, to);
    checkBug(source, buggy, { touches: ["<", "+="] });
    checkNoHints(source, buggy);
    editedFunction(source.view, buggy, [source === java ? TOTAL : { line: 1, lastLine: 8 }]);
  };
  test.each([
    ["accepted", java, "count < 10", "count > 10"],
    ["accepted", java, /import java.util.List;\n(.*)count < 10/s, "import java.util.Set;\n$1count > 10"],
    ["accepted", java, / {4}\/\*\* The price.*?\n {4}}\n\n/s, ""],
    ["accepted", python, "        n += 1", "            n += 1"],
    ["no-change", java, "", ""],
    ["formatting-only", java, "count < 10", "count<10 /* few */"],
    ["formatting-only", python, /Counts\.(.*)n \+= 1/s, "Adds.$1n+=1  # one more"],
    ["wrong-type", java, "count - 1", "count - 2"],
    ["wrong-place", java, "return 0", "return 1 < 2 ? 0 : 1"],
    ["wrong-place", java, /count < 10(.*)return 0/s, "count > 10$1return 1"],
    ["gives-away", java, "count < 10) {", "count > 10) { // was: count < 10"],
    ["gives-away", java, "if (count < 10)", "boolean invertedGuard = count > 10;\nif (invertedGuard)"],
    ["gives-away", python, "n += 1", 'n += len("BUG")'],
    ["gives-away", python, "        n += 1", '        """Not for all."""\n        n += 2'],
    ["too-large", java, "count < 10) {", `count > 10) {${"\nidle();".repeat(500)}`],
  ])("is %s (%#)", (expected, source, from, to) => expect(verdict(() => inspect(source, from, to))).toBe(expected));
});

describe("an operator", () => {
  const marked = mark(JAVA.replace("count < 10", "count > 10"), JAVA);
  const bare = twinsOf(marked, JAVA, "");
  const guard = (buggy, fixed) => marked.replace(/<<<<<<<.*end\n/s, block(`if (${buggy}) {\n`, `if (${fixed}) {\n`));
  test.each([
    ["accepted", guard("order.count > 10", "order.count < 10")],
    ["accepted", guard("count % 2 == 0 ? count > 10 : count < 10", "count % 2 == 0 ? count < 10 : count < 10")],
    ["accepted", marked.replace("count) {\n", "count) {\n        if (count % 2 == 0) return other(count);\n")],
    ["no-change", marked],
    ["breaks-fixed-twin", marked.replace("count - 1", "less(count - 2)")],
    ["formatting-only", marked.replaceAll("count", "amount")],
    ["wrong-place", marked.replace("return 0", "return zero()")],
    ["wrong-place", marked.replace("    int idle", "    int unused() {\n        return 5;\n    }\n\n    int idle")],
    ["twins-drift", guard("order.count > 10", "order.count < 11")],
    ["twins-drift", guard("isMany(count)", "isFew(count)")],
    ["twins-drift", guard("a.b.c.d.e.count > 10", "v.w.x.y.z.count < 10")],
  ])("is %s (%#)", (expected, text) => {
    const check = () => {
      const twins = twinsOf(text, JAVA, "");
      checkRefactoring(java, bare.buggy, twins.buggy, [TOTAL]);
      checkSameBug(java.path, bare, twins);
      checkNothingLost(java.path, bare.fixed, twins.fixed);
    };
    expect(verdict(check)).toBe(expected);
  });
});

describe("outside ASCII", () => {
  const viewOf = (text, encoding) => byteView(Buffer.from(text, encoding));
  const CODE = 'function f(voilà) {\n  return voilà < 1 ? "é" : "è";\n}\nconst thé = "é";\n';
  const F = { line: 1, lastLine: 3 };
  const sourceIn = (encoding) => ({ path: "a.js", view: viewOf(CODE, encoding) });

  test("a name is one token, so a renaming is no refactoring, and a phrase can be asked for", () => {
    const source = sourceIn("utf8");
    const renamed = viewOf(CODE.replaceAll("voilà", "àéçà"));
    expect(verdict(() => checkRefactoring(source, source.view, renamed, [F]))).toBe("formatting-only");
    const bugTouching = (phrase) =>
      verdict(() => checkBug(source, source.view.replace("<", ">"), { touches: [phrase] }));
    expect(["voilà", "voilé"].map(bugTouching)).toEqual(["accepted", "wrong-type"]);
  });

  test("Latin-1 letters are told apart, and saving the file in another encoding is a change", () => {
    const source = sourceIn("latin1");
    const swapped = viewOf(CODE.replace('"é" : "è"', '"è" : "é"'), "latin1");
    expect(verdict(() => checkBug(source, swapped, { touches: [] }))).toBe("accepted");
    const damaged = viewOf(Buffer.from(CODE, "latin1").toString());
    expect(verdict(() => editedFunction(source.view, damaged, [F]))).toBe("wrong-place");
    expect(verdict(() => checkNothingLost(source.path, source.view, damaged))).toBe("breaks-fixed-twin");
  });
});

test.each([
  ["a.js", 'x = "// no" + `/* no */` // yes', 'x = "// no" + `/* no */`'],
  ["a.js", "x = /[/*']/.test(a / b) /* yes */", "x = /[/*']/ . test ( a / b )"],
  ["a.py", "x = a // b  # yes\nif x:\n  f('#',\n'y'\n)\ng()", "x = a / / b if x : { f ( '#' , 'y' ) } g ( )"],
])("tells the comments of %s from its code", (path, text, code) => expect(essenceOf(text, path)).toBe(code));
