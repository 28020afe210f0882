import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyForeign, combined, makePatch, parseForeignPatch, patched, patchedName } from "../../src/support/patch.js";
import { folder } from "../support/folders.js";

const before = Buffer.from("one\ncaf\xe9\r\nthree", "latin1");
const after = Buffer.from("one\nth\xe9\r\nthree", "latin1");

test.each(["a.py", "größe/é.py", "日本語.java", "🙂.js", "two words.c", 'a"b\\c.c', "tab\there.c"])(
  "git and Branchmark both apply a patch of %j",
  (name) => {
    const patch = makePatch(new Map([[name, after]]), () => before);
    const cwd = folder({ [name]: before });
    execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd, input: patch });
    expect(readFileSync(join(cwd, name))).toEqual(after);
    expect(patched(patch, () => before)).toEqual(new Map([[name, after]]));
    expect(parseForeignPatch(patch, "it").map(patchedName)).toEqual([`b/${name}`]);
  },
);

// "Ã©" is what "é" looks like in the wrong encoding, and the last byte of "à" is white space in Latin-1.
test.each([
  ["é.c", "é.c"],
  ["voilà", "voilà"],
  [String.raw`\303\203\302\251.c`, "Ã©.c"],
])("a foreign patch that spells a name %j means %j, whatever the encoding of its lines", (spelling, name) => {
  const quote = spelling === name ? "" : '"';
  const header = Buffer.from(`--- ${quote}a/${spelling}${quote}\n+++ ${quote}b/${spelling}${quote}\n`);
  const hunk = Buffer.from("@@ -1,2 +1,2 @@\n one\n-caf\xe9\r\n+th\xe9\r\n", "latin1");
  const [file] = parseForeignPatch(Buffer.concat([header, hunk]), "it");
  expect(patchedName(file)).toBe(`b/${name}`);
  expect(applyForeign(before, file, false)).toEqual(after);
});

test.each(["utf8", "utf16le"])(
  "a foreign patch saved as %s with a byte order mark reads as a clean one",
  (encoding) => {
    const text = "--- a/é.c\n+++ b/é.c\n@@ -1,2 +1,2 @@\n one\n-café\r\n+thé\r\n";
    const marked = Buffer.from(`\ufeff${text}`, encoding);
    expect(parseForeignPatch(marked, "it")).toEqual(parseForeignPatch(Buffer.from(text), "it"));
  },
);

const stored = (version) =>
  Buffer.from(String.raw`format: branchmark.patch, version: ${version}
--- "a/\303\203\302\251.py"
+++ "b/\303\203\302\251.py"
@@ -1,1 +1,1 @@
-a
+b
`);

test("a version 1 patch, whose names are encoded twice, still applies, and a later version is refused", () => {
  const read = () => Buffer.from("a\n");
  expect(patched(stored(1), read)).toEqual(new Map([["é.py", Buffer.from("b\n")]]));
  expect(() => patched(stored(3), read)).toThrow("Upgrade Branchmark");
});

test("combines changes to other lines of a file, and refuses those that touch", () => {
  const combine = (...versions) =>
    combined(
      Buffer.from("a\r\nb\nc\nd\ne"),
      versions.map((text) => Buffer.from(text)),
    )?.toString();
  expect(combine("b\nc\nd\ne", "a\r\nb\nc\nx\nd\ne", "a\r\nb\nc\nd\nE")).toBe("b\nc\nx\nd\nE");
  expect(combine("a\r\nB\nc\nd\ne", "a\r\nb\nC\nd\ne")).toBeUndefined();
});
