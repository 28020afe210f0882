import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isKeywordTest } from "../../src/kinds/reach/mining/easy.js";
import { errorExitsIn } from "../../src/kinds/reach/mining/error-exits.js";
import { nativeSyntax } from "../../src/languages/native/syntax.js";
import { folder } from "../support/folders.js";
import { library, targetFolder } from "../support/product.js";
import { REFERENCE, recordsTarget, timedCorpus } from "../support/records.js";

const notes = [];
const branchmark = library({ onProgress: (event) => event.type === "note" && notes.push(event.text) });

async function mine(target, finds, options = {}) {
  const out = options.out ?? join(folder(), "suite");
  await branchmark.make({ kind: "reach", targets: [target], corpus: [finds], count: 100, ...options, out });
  return { out, tasks: await branchmark.tasks(out) };
}

describe("overlap", () => {
  const finds = timedCorpus({ RFN2: 0, RFN3: 5, RFLtab: 10, "RFL[[tab": 20, [REFERENCE]: 30 });

  /** How many times a task's reference passes another task. */
  async function crossPasses({ out, tasks }) {
    let passes = 0;
    for (const owner of tasks) {
      const reference = join(out, "private/tasks", owner.id, "reference");
      for (const other of tasks.filter((task) => task !== owner))
        passes += Number((await branchmark.grade(out, other.id, reference)).passed);
    }
    return passes;
  }

  test("no task's reference passes another, unless the user allows it", async () => {
    const apart = await mine(recordsTarget(), finds);
    expect(notes.at(-1)).toContain("dropped: another task's reference takes it");
    expect(apart.tasks).toHaveLength(4);
    expect(await crossPasses(apart)).toBe(0);
    expect(await crossPasses(await mine(recordsTarget(), finds, { overlap: true, count: 4 }))).toBeGreaterThan(0);
  });

  test("that holds when a suite is topped up from later inputs", async () => {
    const { out } = await mine(recordsTarget(), timedCorpus({ RFLtab: 0 }), { count: 1 });
    const toppedUp = await mine(recordsTarget(), finds, { out });
    expect(notes.at(-1)).toContain("dropped: its reference passes another task");
    expect(toppedUp.tasks.length).toBeGreaterThan(1);
    expect(await crossPasses(toppedUp)).toBe(0);
  });
});

const SOURCES = {
  "parse.c": `static volatile int sink;
int parse(const unsigned char *data) {
  if (data[0] * 3 == 150) sink = 1;
  if (data[0] == 'k') sink = 2;
  if (data[0] > 124) return -1;
  switch (data[1]) {
  case 'c':
    sink = 3;
    break;
  default:
    sink = 4;
  }
  return 0;
}`,
  "harness.c": `int parse(const unsigned char *);
int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) { if (size == 2) parse(data); return 0; }`,
};
const parser = () => targetFolder(SOURCES, { seeds: "seeds" }, { "seeds/plain": "aa" });

test("error exits and keyword tests come last, the latest first", async () => {
  const { tasks } = await mine(parser(), timedCorpus({ "2a": 0, ka: 10, "~a": 20, ac: 30 }), { perFunction: 9 });
  expect(tasks.map(({ condition }) => condition)).toEqual([
    "data[0] * 3 == 150",
    expect.stringMatching(/^(case 'c'|default)$/),
    "data[0] > 124",
    "data[0] == 'k'",
  ]);
});

test("a brief says that a default goes false when a case matches, and grading agrees", async () => {
  const { out, tasks } = await mine(parser(), timedCorpus({ ac: 0 }), { overlap: true });
  const { id } = tasks.find(({ condition, direction }) => condition === "default" && !direction);
  const opened = join(folder(), "opened");
  await branchmark.open(out, id, opened);
  expect(readFileSync(join(opened, "TASK.md"), "utf8")).toContain("**matches** one of its `case` labels");
  const reward = async (input) => (await branchmark.grade(out, id, { final_seed: Buffer.from(input) })).reward;
  expect([await reward("bc"), await reward("bd")]).toEqual([2, 1]);
});

test.each([
  ['!strcmp(name, "sh")', true],
  ['xmlStrEqual(name, BAD_CAST "id")', true],
  ["c == '\\''", true],
  ["('\\n' != c)", true],
  ["c <= '9'", true],
  ["token.value == TOK_LET", true],
  ["table.tag == kLocaTag", true],
  ["memcmp(a, b, size) < 0", false],
  ["p == NULL", false],
  ["depth >= MAX_DEPTH", false],
  ["size == LENGTH(text)", false],
  ["top == J->TOP", false],
  ["carry == 1", false],
])("%s is a keyword test: %s", (condition, expected) => {
  expect(isKeywordTest(condition)).toBe(expected);
});

// Each row gives the values of `a` that lead straight to an error.
test.each([
  ["if (a) return NULL;", [true]],
  ["if (a) { free(p); png_error(p); }", [true]],
  ["if (a) goto fail;", [true]],
  ["if (a) return Z_DATA_ERROR;", [true]],
  ["if (a) xmlErrMemory();", [true]],
  ['if (a) errmsg = "too long";', [true]],
  ["if (a) throw 1;", [true]],
  ["if (a) go(); else return -1;", [false]],
  ["if (a || b) return -1;", [true]],
  ["if (b && a) return -1;", [true]],
  ["if (!(a && b)) return -1;", [false]],
  ["/* \xc3\xa9 */ if (a) abort();", [true]],
  ["if (a && b) return -1;", []],
  ["if (a) return 1;", []],
  ["if (a) goto next;", []],
  ["if (a) error = read();", []],
  ["if (a) interrupt();", []],
  ["if (a) { if (b) return -1; }", []],
  ["if (a) go(); else if (b) return -1;", []],
])("in %s, the error exits are %j", (statement, values) => {
  const exits = errorExitsIn(nativeSyntax("cpp"), "code.cc", ["int f() {", statement, "}"]);
  const start = { line: 2, column: statement.search(/\ba\b/) + 1 };
  expect([true, false].filter((value) => exits.has(start, value))).toEqual(values);
});
