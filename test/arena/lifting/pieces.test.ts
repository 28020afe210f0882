import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { captureParts } from "../../../src/kinds/lifting/captures.js";
import { databaseValues } from "../../../src/kinds/lifting/database.js";
import { embeddedTexts } from "../../../src/kinds/lifting/embedded.js";
import { scriptBlocks } from "../../../src/kinds/lifting/pieces.js";
import { Setup } from "../../../src/kinds/lifting/setup.js";
import { statementsOf } from "../../../src/kinds/lifting/statements.js";
import { folder } from "../../support/folders.js";

test.each([
  ["a.c", 'parse("a\\tb\\x41\\101"\n  "\\u00e9\\"");', ['a\tbAA\xc3\xa9"']],
  ["a.cc", 'parse(R"x(a)"\\n)x");', ['a)"\\n']],
  ["a.c", "char png[] = {0x89, 0x50, 0x4e, 0x47, 0xd, 0xa, 0x1a, 0x0a};", ["\x89PNG\r\n\x1a\n"]],
  ["a.py", "parse('''one\ntwo''', 'three')", ["one\ntwo", "three"]],
  ["a.test", 'run {outer \\} {inner}} "two\nlines" ', ["outer \\} {inner}", "inner", "two\nlines"]],
  ["a.sh", "run <<END\none\n  END\nrun <<-NEVER\ntwo\n", ["one\n"]],
  ["a.md", "Try:\n```js\none\n```\nand\n```\ntwo\n```\n", ["one\n", "two\n"]],
  ["a.phpt", "--TEST--\nname\n--FILE--\none\n", ["name\n", "one\n"]],
  ["a.html", '<p class="x"><pre>&lt;a <b>href</b>/&gt;</pre>', ["<a href/>"]],
])("finds the texts inside %s: %j", (path, text, expected) => {
  expect(embeddedTexts(path, text, 1000)).toEqual(expected);
});

test("a trigger and a query of several lines are one statement each", () => {
  const trigger = "CREATE TRIGGER r AFTER INSERT ON t BEGIN\n    DELETE FROM u;\n    DELETE FROM v;\n  END;";
  const query = "SELECT 1\n  UNION\n  SELECT 2";
  expect(statementsOf(`\n  -- Why\n  ${trigger}\n  ${query}\n`)).toEqual([trigger, query]);
});

test("a script gives stubs for the helpers that it lacks, and then its blocks", () => {
  const block = "assert('text') do\n  assert_equal <<A, check\nnot indented\nA\nend";
  const script = `# About\n\ndef check\n  1\nend\n\n${block}\nLIMIT = 2\n`;
  expect(scriptBlocks({ path: "a.rb", bytes: Buffer.from(script) }).map(({ text }) => text)).toEqual([
    expect.stringMatching(/^def assert\(/),
    expect.stringMatching(/^def assert_equal\(/),
    "def check\n  1\nend",
    block,
    "LIMIT = 2",
  ]);
});

test("a call needs its function, and what that calls", () => {
  const setup = new Setup();
  const [helper, unused, called] = ["function same(a) {}", "function test_b() {}", "function test_a() { same(1); }"];
  for (const text of [helper, unused, called]) setup.add(text);
  expect(setup.neededBy(["test_a();"])).toEqual([helper, called]);
});

test("a database gives the texts and blobs that SQLite stored, also those of several pages", () => {
  const path = join(folder(), "cases.db");
  const values = [9, 400, 470, 480, 1000, 5000].map((size) =>
    Array.from({ length: size }, (_, at) => at)
      .join("")
      .slice(0, size),
  );
  const write = `
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.executescript("PRAGMA page_size = 512; CREATE TABLE cases(number, value)")
db.executemany("INSERT INTO cases VALUES(70000, ?)", [[v.encode() if len(v) % 2 else v] for v in sys.argv[2:]])
db.commit()`;
  execFileSync("python3", ["-c", write, path, ...values]);
  const file = readFileSync(path);
  expect(databaseValues(file, 65_536).map(String).sort()).toEqual(values.toSorted());
  expect(databaseValues(file, 2000)).toHaveLength(5);
  for (let at = 16; at < file.length; at += 3) {
    const damaged = Buffer.from(file).fill(0xff, at, at + 1);
    expect(Buffer.concat(databaseValues(damaged, 65_536)).length).toBeLessThanOrEqual(2 * file.length);
  }
});

test("a capture of either byte order gives the same short captures", () => {
  const capture = (order, packets) => {
    const number = (bytes, value) => {
      const buffer = Buffer.alloc(bytes);
      buffer[`writeUInt${order}`](value, 0, bytes);
      return buffer;
    };
    const words = (...values) => values.map((value) => number(4, value));
    const records = packets.flatMap((text) => [...words(1, 2, text.length, 99), Buffer.from(text)]);
    return Buffer.concat([...words(0xa1b2c3d4), number(2, 2), number(2, 4), ...words(0, 0, 999, 1), ...records]);
  };
  const packets = ["a", "bb", "ccc", "d", "ee"];
  for (const order of ["LE", "BE"])
    expect(captureParts(capture(order, packets))).toEqual([capture("LE", packets.slice(0, 4)), capture("LE", ["ee"])]);
});
