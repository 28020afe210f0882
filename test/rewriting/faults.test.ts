import { expect, test } from "vitest";
import { FAULT_TYPES } from "../../src/rewriting/faults/registry.js";
import { sitesIn, withFault, withSwitches } from "../../src/rewriting/faults/sites.js";

const inFunction = (grammar, lines) =>
  `${grammar === "java" ? "class A { " : ""}void f() {\n${lines}\n}${grammar === "java" ? " }" : ""}`;

function faulty(type, grammar, lines) {
  const bytes = Buffer.from(inFunction(grammar, lines), "latin1");
  const sites = sitesIn(
    grammar,
    bytes,
    FAULT_TYPES.filter(({ name }) => name === type),
  );
  return sites.map((site) => withFault(bytes, site).toString("latin1").split("\n").slice(1, -1).join("\n"));
}

test.each([
  ["weakened-bound", "c", "/* \xe9 */ for (i = 0; i < n; i++) g(i);", ["/* \xe9 */ for (i = 0; i <= n; i++) g(i);"]],
  ["weakened-bound", "cpp", "if (likely(at >= size())) g();", ["if (likely(at > size())) g();"]],
  ["weakened-bound", "c", "while (i++ < n || next() > 0) g();", []],
  ["dropped-null-check", "c", "  g();\n  // None.\n  if (p == NULL) {\n    return;\n  }\n  h();", ["  g();\n  h();"]],
  ["dropped-null-check", "java", "if ((p != null) && (p.x == 1)) g();", ["if (p.x == 1) g();"]],
  ["dropped-null-check", "c", "if (q) if (p == NULL) return;", []],
  ["dropped-check", "java", "  if (n > 9) throw new E();\r\n  g();", ["  g();"]],
  ["dropped-check", "c", "if (n > 9) return; else g();", []],
  ["dropped-check", "c", "if ((n = next()) > 9) return;", []],
  ["short-allocation", "c", "p = xmalloc(n * 2 + 1);", ["p = xmalloc(n * 2);"]],
  ["short-allocation", "cpp", "p = new char[n + 1];", ["p = new char[n];"]],
  ["short-allocation", "java", "p = new int[n + 1];", ["p = new int[n];"]],
  ["early-free", "c", "  g(s->p);\n  h();\n  free(s->p);", ["  free(s->p);\n  g(s->p);\n  h();"]],
  ["early-free", "cpp", "  p = g();\n  delete p;", []],
  ["dropped-free", "cpp", "  g(p);\n  delete[] p;", ["  g(p);"]],
])("%s in %s: %j", (type, grammar, lines, expected) => {
  expect(faulty(type, grammar, lines)).toEqual(expected);
});

test("switches nest, and move no line", () => {
  const bytes = Buffer.from(inFunction("java", "if (i <\n n && p != null) g();"));
  const sites = sitesIn("java", bytes, FAULT_TYPES).map((site, index) => ({ ...site, id: index + 1 }));
  expect(withSwitches("java", bytes, sites).toString().replaceAll("branchmark.faults.Switch.", "")).toBe(
    inFunction("java", "if (pick(1, pick(3, i <\n n, true), i <= n) && pick(2, p != null, true)) g();"),
  );
});
