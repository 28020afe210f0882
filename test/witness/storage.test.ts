import fc from "fast-check";
import { expect, test } from "vitest";
import { answerOf, packAnswer } from "../../src/kinds/witness/task.js";
import { lineMap, makePatch, patched } from "../../src/support/patch.js";

const seeded = { seed: 7, numRuns: 300 };
const piece = fc.constantFrom("a", "b", "\n", "\n", "\r\n", "\r", "\xe9", "\x85", "--- a", "+++ b", "@@", "\\", " ");
const bytes = fc.array(piece, { maxLength: 40 }).map((pieces) => Buffer.from(pieces.join(""), "latin1"));
const path = fc.constantFrom(
  "a/B.java",
  "a/B.java.in",
  "a/b c/D.java",
  "\u00e9/\u{1f600}.java",
  "\u00e9/\u{1f601}.java",
);

test("a patch gives back any bytes at any path", () => {
  fc.assert(
    fc.property(path, bytes, bytes, (name, before, after) => {
      const patch = makePatch(new Map([[name, after]]), () => before);
      expect(patched(patch, () => before)).toEqual(new Map([[name, after]]));
    }),
    seeded,
  );
});

test("a patch for other text, or of another version, is an error", () => {
  const patch = makePatch(new Map([["A.java", Buffer.from("b\n")]]), () => Buffer.from("a\n"));
  expect(() => patched(patch, () => Buffer.from("c\n"))).toThrow("does not apply to A.java");
  const later = Buffer.from(patch.toString().replace("version: 1", "version: 3"));
  expect(() => patched(later, () => Buffer.from("a\n"))).toThrow("format version 3");
});

test("a line that is mapped is the same on both sides", () => {
  expect([...lineMap(Buffer.from("a\nb\nc\nd"), Buffer.from("x\na\nc\ny\nd"))]).toEqual([
    [1, 2],
    [3, 3],
    [4, 5],
  ]);
  fc.assert(
    fc.property(bytes, bytes, (before, after) => {
      const [from, to] = [before, after].map((text) => text.toString("latin1").split("\n"));
      for (const [line, moved] of lineMap(before, after)) expect(to[moved - 1] ?? "").toBe(from[line - 1]);
    }),
    seeded,
  );
});

test("an answer is read back as it was packed", () => {
  const context = fc.array(fc.record({ path, line: fc.integer({ min: 1, max: 9999 }) }));
  const steps = fc.array(fc.record({ lines: fc.nat(), added: fc.nat(), retained: fc.nat(), common: fc.nat() }));
  const mask = fc.option(fc.record({ ownTest: path, shown: fc.uniqueArray(path) }), { nil: undefined });
  fc.assert(
    fc.property(fc.uniqueArray(path), context, steps, mask, (exposing, context, steps, mask) => {
      const patches = { bugPatch: Buffer.from("a"), fixPatch: Buffer.from("b") };
      const answer = { ...patches, test: "A#b", exposing, context, steps, mask };
      expect(answerOf({ task: { id: "t" }, secrets: packAnswer(answer) })).toEqual(answer);
    }),
    seeded,
  );
});
