import { expect, test } from "vitest";
import { javaSyntax } from "../../src/languages/java/syntax.js";
import { nativeSyntax } from "../../src/languages/native/syntax.js";
import { FAULT_TYPES } from "../../src/rewriting/faults/registry.js";
import { sitesIn, traceLeftBy, withFaults, withSwitches } from "../../src/rewriting/faults/sites.js";

const DIALECTS = { c: nativeSyntax("c").main, cpp: nativeSyntax("cpp").main, java: javaSyntax.main };

const inFunction = (grammar, lines) =>
  `${grammar === "java" ? "class A { " : ""}void f() {\n${lines}\n}${grammar === "java" ? " }" : ""}`;

function faulty(type, grammar, lines) {
  const bytes = Buffer.from(inFunction(grammar, lines), "latin1");
  const sites = sitesIn(
    DIALECTS[grammar],
    bytes,
    FAULT_TYPES.filter(({ name }) => name === type),
  );
  return sites.map((site) => withFaults(bytes, [site]).toString("latin1").split("\n").slice(1, -1).join("\n"));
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
  ["dropped-check", "c", "  if (!vm_string_p(v)) vm_raise(vm);\n  g();", ["  g();"]],
  ["dropped-check", "c", "if (parse_expect_semicolon(s)) return;", []],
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
  const sites = sitesIn(DIALECTS.java, bytes, FAULT_TYPES).map((site, index) => ({ ...site, id: index + 1 }));
  expect(withSwitches(DIALECTS.java, bytes, sites).toString().replaceAll("branchmark.faults.Switch.", "")).toBe(
    inFunction("java", "if (pick(1, pick(3, i <\n n, true), i <= n) && pick(2, p != null, true)) g();"),
  );
});

const UNSIGNED = "a comparison with 0 of a value that may be unsigned";

test.each([
  ["dropped-check", "c", "while (g()) {\n  if (n > 9) break;\n}", "an empty body"],
  ["dropped-check", "java", "while (g()) {\n  if (n > 9) break;\n}", "an empty body"],
  ["dropped-check", "c", "switch (n) {\ncase 1:\n  if (m > 9) break;\ncase 2:\n  g();\n}", "an empty body"],
  ["dropped-free", "c", "if (p) {\n  free(p);\n}", "an empty body"],
  ["dropped-check", "c", "int rc;\nrc = g();\nif (rc) return;\nh();", "a variable that is never read"],
  ["dropped-check", "java", "int rc = g();\nif (rc > 1) return;\nh();", "a variable that is never read"],
  ["dropped-check", "c", "int rc = g();\nif (rc) return;\nh(rc);", undefined],
  ["dropped-check", "c", "if (n > 9) goto out;\ng();\nout:\nh();", "a label that nothing jumps to"],
  ["dropped-check", "c", "if (n > 9) goto out;\nif (g()) goto out;\nout:\nh();", undefined],
  ["weakened-bound", "c", "size_t n = g();\nwhile (n > 0) h(n--);", UNSIGNED],
  ["weakened-bound", "c", "if (0 < s->count) h();", UNSIGNED],
  ["weakened-bound", "java", "if (all.length > 0) h();", UNSIGNED],
  ["weakened-bound", "c", "int m, n = g();\nwhile (n > 0) h(n--);", undefined],
  ["dropped-null-check", "c", "if ((p != NULL && p->on) || n) g();", "needless parentheses"],
  ["dropped-null-check", "c", "if( p!=NULL\n && p->on\n){ g(); }", "a parenthesis on a line of its own"],
  ["dropped-check", "c", "#define MOST 9\nif (n > MOST) return;\ng(n);", "a definition that nothing uses"],
  ["dropped-check", "c", "if (n > INT_MAX) return;\ng(n);", undefined],
])("the trace of %s in %s: %j", (type, grammar, lines, expected) => {
  const [, macro = "", body] = /^(#[^\n]*\n)?(.*)$/s.exec(lines);
  const bytes = Buffer.from(macro + inFunction(grammar, body));
  const types = FAULT_TYPES.filter(({ name }) => name === type);
  expect(sitesIn(DIALECTS[grammar], bytes, types).map((site) => traceLeftBy(DIALECTS[grammar], bytes, site))).toEqual([
    expected,
  ]);
});
