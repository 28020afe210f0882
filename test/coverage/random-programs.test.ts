// Writes random C, and holds each branch's verdict against an interpreter of the same program.

import fc from "fast-check";
import { expect, test } from "vitest";
import { hitAny } from "../../src/execution/coverage/results.js";
import { sharedExecutor } from "../../src/kinds/coverage.js";
import { coverageOf } from "../../src/languages/registry.js";
import { loadTarget } from "../../src/loading/load.js";
import { targetFolder, testContext } from "../support/product.js";

const context = testContext();

// Each `next()` takes a byte of the input. 0 to 3 are values, and the others never return.
const PRELUDE = `#include <setjmp.h>
#include <stdlib.h>
static jmp_buf escape;
static const unsigned char *in, *end;
static volatile int sink;
static int next(void) {
  int byte = in < end ? *in++ : 4;
  if (byte == 4) longjmp(escape, 1);
  if (byte == 5) exit(0);
  if (byte == 6) *(volatile int *)0 = 1;
  return byte;
}
`;

const { expression, statement } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3, depthIdentifier: "expression", withCrossShrink: true },
    { weight: 3, arbitrary: fc.record({ op: fc.constant("next") }) },
    {
      weight: 3,
      arbitrary: fc.record({ op: fc.constantFrom("&&", "||"), a: tie("expression"), b: tie("expression") }),
    },
    { weight: 1, arbitrary: fc.record({ op: fc.constantFrom("!", "select"), a: tie("expression") }) },
    {
      weight: 1,
      arbitrary: fc.record({ op: fc.constant("?"), a: tie("expression"), b: tie("expression"), c: tie("expression") }),
    },
  ),
  statement: fc.oneof(
    { maxDepth: 2, depthIdentifier: "statement" },
    fc.record({ op: fc.constant("value"), test: tie("expression") }),
    fc.record({ op: fc.constantFrom("if", "while", "for", "do"), test: tie("expression"), body: tie("statement") }),
    fc.record({
      op: fc.constant("switch"),
      labels: fc.uniqueArray(fc.constantFrom(0, 1, 2, "default"), { minLength: 1 }),
      body: tie("statement"),
    }),
  ),
}));

/** Writes the source, and returns for each node a function that plays it and notes the directions taken. */
class Writer {
  text = PRELUDE;
  position() {
    const lines = this.text.slice(PRELUDE.length).split("\n");
    return `${PRELUDE.split("\n").length + lines.length - 1}:${lines.at(-1).length + 1}`;
  }
  put(text) {
    this.text += text;
  }
  spanned(write) {
    const start = this.position();
    const play = write();
    return [`${start}-${this.position()}`, play];
  }
  condition(node) {
    const [span, play] = this.spanned(() => this.expression(node));
    return (run) => {
      const value = Boolean(play(run));
      run.taken.add(`${span}=${value}`);
      return value;
    };
  }
  expression({ op, a, b, c }) {
    if (op === "next") {
      this.put("next()");
      return (run) => run.next();
    }
    this.put(op === "!" ? "(!" : "(");
    const first = op === "!" ? this.expression(a) : this.condition(a);
    this.put({ "!": "", select: " ? 0 : 2" }[op] ?? ` ${op} `);
    const second = b && (op === "?" ? this.expression(b) : this.condition(b));
    this.put(c ? " : " : "");
    const third = c && this.expression(c);
    this.put(")");
    return {
      "!": (run) => !first(run),
      select: (run) => (first(run) ? 0 : 2),
      "&&": (run) => first(run) && second(run),
      "||": (run) => first(run) || second(run),
      "?": (run) => (first(run) ? second(run) : third(run)),
    }[op];
  }
  statement({ op, test, body, labels }) {
    if (op === "switch") return this.switch(labels, body);
    this.put({ value: "sink = ", if: "if (", while: "while (", for: "for (;", do: "do {\n" }[op]);
    let inner = op === "do" ? this.statement(body) : undefined;
    this.put(op === "do" ? "} while (" : "");
    const decide = op === "value" ? this.expression(test) : this.condition(test);
    this.put({ value: ";\n", do: ");\n", for: ";) {\n" }[op] ?? ") {\n");
    if (body && !inner) {
      inner = this.statement(body);
      this.put("}\n");
    }
    return (run) => {
      if (op === "do") inner(run);
      while (decide(run) && inner) {
        inner(run);
        if (op === "if") break;
      }
    };
  }
  switch(labels, body) {
    this.put("switch (");
    const [subject] = this.spanned(() => this.put("next()"));
    this.put(") {\n");
    const spans = labels.map((label) => {
      const [span] = this.spanned(() => this.put(label === "default" ? label : `case ${label}`));
      this.put(": sink++;\n");
      return span;
    });
    const inner = this.statement(body);
    this.put("}\n");
    return (run) => {
      const value = run.next();
      const chosen = labels.includes(value) ? labels.indexOf(value) : labels.indexOf("default");
      for (const [index, span] of spans.entries()) run.taken.add(`${span}=${index === chosen}`);
      run.taken.add(`${subject}=${chosen < 0}`);
      if (chosen >= 0) inner(run);
    };
  }
}

function interpret(play, bytes) {
  const rest = [...bytes];
  const gone = Symbol();
  const taken = new Set();
  const next = () => {
    const byte = rest.shift() ?? 4;
    if (byte >= 4) throw gone;
    return byte;
  };
  try {
    play({ taken, next });
  } catch (error) {
    if (error !== gone) throw error;
  }
  return taken;
}

test("every verdict on 200 random functions is the interpreter's", async () => {
  const writer = new Writer();
  const shapes = [
    ...fc.sample(statement, { seed: 1, numRuns: 120 }),
    ...fc
      .sample(expression, { seed: 2, numRuns: 80 })
      .map((test) => ({ op: "if", test, body: { op: "value", test: { op: "next" } } })),
  ];
  const plays = shapes.map((shape, index) => {
    writer.put(`static void f${index}(void) {\n`);
    const play = writer.statement(shape);
    writer.put("}\n");
    return play;
  });
  writer.put(`static void (*const all[])(void) = {${shapes.map((_, index) => `f${index}`)}};
    int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
      in = data + 1, end = data + size;
      if (!setjmp(escape)) all[data[0]]();
      return 0;
    }\n`);
  const target = await loadTarget(context, targetFolder({ "random.c": writer.text }));
  const functions = [...(await coverageOf(target).programMap(context)).functions.values()];
  const executor = await sharedExecutor(context, target);
  const inputs = fc.sample(
    fc.array(fc.constantFrom(0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 6), { maxLength: 12, size: "max" }),
    { seed: 3, numRuns: 25 },
  );

  const wrong = [];
  const unobservable = [];
  const tally = { taken: 0, untaken: 0 };
  for (const [index, play] of plays.entries()) {
    const branches = functions.find(({ site }) => site.name === `f${index}`).branches();
    for (const { site } of branches.filter((branch) => !branch.observable)) {
      unobservable.push(writer.text.split("\n")[site.line - 1].slice(site.column - 1, site.endColumn - 1));
    }
    for await (const [bytes, result] of executor.runAll(inputs, (input) => Uint8Array.of(index, ...input))) {
      const truth = interpret(play, bytes);
      for (const { site, counters } of branches.filter((branch) => branch.observable)) {
        for (const direction of [true, false]) {
          const name = `${site.line}:${site.column}-${site.endLine}:${site.endColumn}=${direction}`;
          tally[truth.has(name) ? "taken" : "untaken"]++;
          if (hitAny(result, counters(direction)) !== truth.has(name))
            wrong.push(`${name} on [${bytes}]: ${writer.text.split("\n")[site.line - 1]}`);
        }
      }
    }
  }
  expect(wrong.slice(0, 5)).toEqual([]);
  expect(tally.taken).toBeGreaterThan(5000);
  // The one shape that gets no verdict: a condition that is a `?:` with `&&` or `||` in an arm.
  expect(unobservable.filter((condition) => !/\?.*(&&|\|\|)/.test(condition))).toEqual([]);
  expect(unobservable.length).toBeLessThan(20);
});
