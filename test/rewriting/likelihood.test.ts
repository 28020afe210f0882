import { expect, test } from "vitest";
import { REWRITERS } from "./support.js";

/** The first site of this form in a Python function. */
function siteIn(lines: string[], type: string, form: string, head = "") {
  const text = `${head}def f(self, a):\n${lines.map((line) => `    ${line}\n`).join("")}`;
  const sites = REWRITERS.python.bugTypes.find(({ name }) => name === type).sites(text);
  return sites.find(({ key }) => key.startsWith(`${form}@`));
}

const WORK = "return self.finish(a, self.first_setting, self.second_setting, self.third_setting)";

test.each([
  [
    "a comment still speaks of it",
    ["# Use lower case.", "self.touch()", "return self.table[a.lower()]"],
    "raw-value",
    "uncleaned",
  ],
  ["a right copy stands beside it", ["self.x = self.name.strip()", "self.y = a.strip()"], "raw-value", "uncleaned"],
  [
    "both branches do the same",
    ["if self.loose:", "    return self.find(a.lower())", "return self.find(a)"],
    "raw-value",
    "uncleaned",
  ],
  [
    "a flag is never set",
    ["seen = False", "if a.is_old():", "    seen = True", "self.note(seen)", WORK],
    "missing-case",
    "special-case",
  ],
  [
    "a private field is only written",
    ["self._old = a", "if a.size > self._old:", "    a.grow()", WORK],
    "missing-case",
    "special-case",
  ],
  [
    "only the preparing test is left",
    ["if a is not None and a.is_ready():", "    a.start()"],
    "missing-case",
    "operand",
  ],
  [
    "a later case could never be taken",
    ["b = a.align", "if b is None:", "    return 1", "if b == 0:", "    return 2"],
    "falsy-check",
    "truthiness",
  ],
  ["it is a stock mutation", ["if a < 0:", "    raise ValueError()"], "guard-inversion", "guard"],
])("a bug is not likely at all where %s", (_, lines, type, form) => {
  expect(siteIn(lines, type, form).likelihood).toBe(0);
});

const GUARD = ["if b is None:", "    return 0", "return b.size"];
const ROUNDED = ["return a.quantize(2, rounding=self.mode)"];
const CHECKED = (action: string) => ["if self.many and not a.is_list():", `    ${action}`, WORK];

// Each case has code where the bug would break ordinary use, and nearly the same code where it would not.
test.each([
  [
    "null-dereference",
    "dropped-guard",
    ["b = None", "if a:", "    b = self.find(a)", ...GUARD],
    ["b = self.find(a)", ...GUARD],
  ],
  [
    "missing-case",
    "fallback",
    ["self.name = None", "a.touch()", "return self.name or a.alias"],
    ["self.name = a", "return self.name or a.alias"],
  ],
  ["missing-argument", "keyword", ["self.mode = a", ...ROUNDED], ["self.mode = a", "print(self.mode)", ...ROUNDED]],
  ["missing-case", "operand", CHECKED("raise TypeError()"), CHECKED("a.wrap()")],
  [
    "raw-value",
    "uncleaned",
    ["trimmed = a.name.strip()", "return trimmed"],
    ["title = a.name.strip()", "return title"],
  ],
])("%s %s is likely only where the code could have been released with it", (type, form, broken, usable) => {
  expect(siteIn(broken, type, form).likelihood).toBe(0);
  expect(siteIn(usable, type, form).likelihood).toBeGreaterThan(0);
});

test("a case with a reason is likelier than one without, and that than one of a series", () => {
  const plain = ['if a.unit == "s":', "    return 1"];
  const [reasoned, alone, inSeries] = [
    ["# Old files may still have this unit.", ...plain, WORK],
    [...plain, WORK],
    [...plain, 'if a.unit == "m":', "    return 60", WORK],
  ].map((lines) => siteIn(lines, "missing-case", "special-case").likelihood);
  expect(reasoned).toBeGreaterThan(alone);
  expect(alone).toBeGreaterThan(inSeries);
});

test("a site names the definitions that go with it, and that another module could import", () => {
  const head = "import os\n\n_USUAL = os.sep\n\n\n";
  expect(siteIn(["return a.separator or _USUAL"], "missing-case", "fallback", head).lostNames).toEqual(["_USUAL"]);
});
