import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readManifest } from "../../src/loading/manifest.js";
import { BranchmarkError } from "../../src/support/errors.js";
import { MAX_MANIFEST_BYTES } from "../../src/targets/manifest.js";
import { folder } from "../support/folders.js";
import { cli } from "../support/product.js";
import { input, refusal } from "./fixtures.js";

const GOOD = "name: demo\nlanguage: c\nsource: { path: src }\nbuild: make\nharness: harness\n";
const HASH = "0".repeat(64);
const saved = (content) => join(folder({ "target.yaml": content }), "target.yaml");
const withSource = (source) => GOOD.replace("{ path: src }", source);
const doubling = (first) =>
  `${GOOD}a0: &a0 ${first}\n${Array.from({ length: 28 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`).join("")}`;

test.each([
  ["an empty file", "# nothing\n", "the file is empty"],
  ["prose", "hello", "expected fields such as name"],
  ["a tab", `${GOOD}\tseeds: a`, "line 6: Tabs"],
  [
    "a no-break space after a colon",
    GOOD.replace(": ", ":\u00a0"),
    "line 1: expected `field: value`, with a plain space",
  ],
  ["a repeated field", `${GOOD}name: other`, "line 6: name is given twice"],
  ["two documents", `${GOOD}---\n${GOOD}`, "line 6: a second document"],
  ["a misspelt field", `${GOOD}seed: a`, 'unknown field "seed"'],
  ["a missing field", GOOD.replace("build: make", "build:"), "build: is required"],
  ["a list for a script", GOOD.replace("make", "[a, b]"), "build: expected text"],
  [
    "an unknown language",
    GOOD.replace("language: c", "language: rust"),
    "language: expected c, cpp, java, javascript, typescript, python or go",
  ],
  ["a name that is a path", GOOD.replace("demo", "../demo"), "name: expected up to 100 letters"],
  ["no entry", GOOD.replace("harness: harness", ""), "give either harness"],
  ["two entries", `${GOOD}command: [prog]`, "give either harness"],
  ["a harness outside $OUT", GOOD.replace(": harness", ": ../harness"), "harness: expected a relative path"],
  ["a command as text", GOOD.replace("harness: harness", "command: prog @@"), "command: expected a list"],
  ["a bare @@", GOOD.replace("harness: harness", "command: [prog, @@]"), /line 5: .*put it in quotes/],
  ["a source as text", withSource("src"), "source: expected fields"],
  ["two sources", withSource("{ path: a, git: b }"), "source: give one of"],
  ["a branch for a commit", withSource("{ git: a, commit: main }"), "source.commit: expected a full commit hash"],
  ["an unpinned archive", withSource("{ url: http://127.0.0.1/a }"), "source.sha256: is required"],
  ["a pinned path", withSource(`{ path: a, sha256: ${HASH} }`), "source.sha256: is only for an archive"],
  ["a file URL", withSource(`{ url: "file:///a", sha256: ${HASH} }`), "source.url.0: expected an http"],
  ["a pattern to exclude", withSource('{ path: a, exclude: "*.o" }'), "source.exclude.0: expected a path"],
  ["an option for a package", `${GOOD}packages: [--purge]`, "packages.0: expected the name of a Debian package"],
  ["a size with no unit", `${GOOD}limits: { memory: 100 }`, "limits.memory: expected a size with its unit"],
  ["a time out of range", `${GOOD}limits: { time: 2h }`, "limits.time: must be from"],
  ["a pattern read as an alias", `${GOOD}seeds: *.txt`, "line 6: *.txt is an alias"],
  ["a negation read as a tag", GOOD.replace("make", "! grep x y"), 'line 4: "!" starts a YAML tag'],
  ["a list for a field name", `${GOOD}[a]: b`, "line 6: expected a field name"],
  ["an escaped NUL", GOOD.replace("make", '"printf \\0"'), "line 4: \\0 in double quotes"],
  ["a Windows code page", Buffer.from(`${GOOD}description: café`, "latin1"), "line 6: this is not UTF-8"],
  ["a file past the limit", GOOD.padEnd(MAX_MANIFEST_BYTES + 1), "the limit is 64 KB"],
  ["deep nesting", `${GOOD}x: ${"[".repeat(40)}${"]".repeat(40)}`, "nests more than 32 levels"],
  ["nesting past the stack", `${GOOD}x: ${"[".repeat(20_000)}`, "nests more than 32 levels"],
  ["aliases that multiply", doubling("[x]"), "line 7: a value with an anchor must not hold an alias"],
  ["aliases that multiply an empty list", doubling("[]"), "line 7: a value with an anchor"],
  ["many aliases", `${GOOD}seeds: [&a x${", *a".repeat(21)}]`, "line 6: the file has more than 20 aliases"],
])("refuses %s", async (_, content, problem) => {
  const path = saved(content);
  const error = await readManifest(path).catch((error) => error);
  expect(error).toBeInstanceOf(BranchmarkError);
  expect(error.message).toContain(path);
  expect(error.message).toMatch(problem);
});

test.each([
  ["line", `${GOOD}\tseeds: a`, "line 6: "],
  ["field", `${GOOD}limits: { time: soon }`, "limits.time: "],
  ["missing source", GOOD, "source: "],
])("the command line gives one message for a bad %s", async (_, content, place) => {
  const path = saved(content);
  expect(refusal(await cli(["cover", path, input()]))).toContain(`${path}: ${place}`);
});

const SCRIPT = `${GOOD.replace("make", "|\n  make\n  make install")}description: café\n`;

test.each([
  ["CRLF", SCRIPT.replaceAll("\n", "\r\n")],
  ["a byte order mark", `\ufeff${SCRIPT}`],
  ["UTF-16LE", Buffer.from(`\ufeff${SCRIPT.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${SCRIPT}`, "utf16le").swap16()],
])("reads a file saved with %s", async (_, content) => {
  expect(await readManifest(saved(content))).toMatchObject({
    name: "demo",
    build: "make\nmake install",
    description: "café",
  });
});

test("keeps values as they were written, and accepts the usual short forms", async () => {
  const text = `name: 1.10
language: c
source: { path: my code\\lib }
build: true
command: [$OUT/prog, -n, 010, no, "@@"]
files: &own extra
seeds: *own
dictionary:
limits: { time: 500ms }
`;
  expect(await readManifest(saved(text))).toEqual({
    name: "1.10",
    language: "c",
    source: { path: "my code/lib" },
    build: "true",
    command: ["prog", "-n", "010", "no", "@@"],
    files: ["extra"],
    seeds: ["extra"],
    packages: [],
    limits: { time: 0.5, memory: 100 * 2 ** 20 },
  });
});

test("any text gives a manifest or an error that names the file", async () => {
  const path = saved("");
  const syntax = fc.constantFrom(..."\n\t :-?[]{},&*!|>'\"%#~\\a", "---", "<<", "source", "limits", "__proto__");
  const noise = fc.oneof(fc.string({ unit: syntax }), fc.string({ unit: "binary" }));
  const edited = fc.tuple(fc.nat(GOOD.length), noise).map(([at, text]) => GOOD.slice(0, at) + text + GOOD.slice(at));
  await fc.assert(
    fc.asyncProperty(fc.oneof(noise, edited, fc.json(), fc.uint8Array()), async (content) => {
      writeFileSync(path, content);
      const result = await readManifest(path).catch((error) => error);
      if (result instanceof BranchmarkError) expect(result.message).toContain(path);
      else expect(result).toMatchObject({ language: "c", build: expect.any(String) });
    }),
    { seed: 1, numRuns: 600 },
  );
});
