import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRoadblock } from "../../src/kinds/reach/mining/hardness.js";
import { CXX_BUILD, corpus, fixtureSources, fixtureTarget } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { BUILD, library, targetFolder } from "../support/product.js";
import { recordsTarget, timedCorpus } from "../support/records.js";

const notes = [];
const branchmark = library({ onProgress: (event) => event.type === "note" && notes.push(event.text) });

async function mine(corpora, options = {}, target = recordsTarget()) {
  const out = options.out ?? join(folder(), "suite");
  await branchmark.make({
    kind: "reach",
    targets: [target],
    corpus: corpora,
    count: 100,
    overlap: true,
    ...options,
    out,
  });
  const tasks = await branchmark.tasks(out);
  return { out, tasks, goals: tasks.map((task) => `${task.condition} ${task.direction}`) };
}

describe("frontier", () => {
  const finds = timedCorpus({ RFN2: 0, RFN3: 50, RFLtab: 20, RFN9: 10 });

  test("takes the latest first, with the input that first took each as its reference", async () => {
    const numbers = timedCorpus({ RFN2: 0, RFN3: 50, RFN9: 10 });
    const { out, tasks, goals } = await mine([numbers], { count: 1 });
    expect(goals).toEqual(["body[0] == '3' true"]);
    expect(tasks[0].effort).toEqual({ engine: "corpus", campaigns: 1, campaignSeconds: 50, solved: 1, seconds: 50 });
    expect(readFileSync(join(out, "private/tasks", tasks[0].id, "reference"), "utf8")).toBe("RFN3");
    const all = (await mine([numbers], { perFunction: 9 })).tasks.map((task) => task.effort.seconds);
    expect(all).toEqual(all.toSorted((a, b) => b - a));
  });

  test("keeps two tasks a function unless told otherwise", async () => {
    const inNumber = async (options) =>
      (await mine([finds], options)).tasks.filter((task) => task.function === "read_number").length;
    expect([await inNumber({}), await inNumber({ perFunction: 1 }), await inNumber({ perFunction: 9 })]).toEqual([
      2, 1, 3,
    ]);
  });

  test("leaves out what a seed takes, and the harness", async () => {
    const { goals } = await mine([timedCorpus({ RFN1: 9, RFN2: 0, RFNsix: 5 })], { perFunction: 9 });
    expect(goals.sort()).toEqual(["body[0] == '1' false", "body[0] == '2' true"]);
    const withoutHarness = await mine([corpus(["RFN1xx"])], {}, recordsTarget({ harnessFiles: [] }));
    expect(withoutHarness.goals).toEqual(["size == 6 true"]);
  });

  test("leaves out functions that the empty input enters, unless asked", async () => {
    const inputs = corpus(["RX?", "RFN2"]);
    const functions = async (options) => new Set((await mine([inputs], options)).tasks.map((task) => task.function));
    expect(await functions({})).toEqual(new Set(["read_number"]));
    const { out, tasks } = await mine([inputs], { startupCode: true });
    const inMacro = tasks.find((task) => task.function === "read_file" && task.condition === "(bytes)[1] == 'F'");
    expect(inMacro.branch.expansions).toMatchObject([{ file: "records.c", line: 67 }]);
    await branchmark.open(out, inMacro.id, join(out, "../opened"));
    expect(readFileSync(join(out, "../opened/TASK.md"), "utf8")).toMatch(
      /`IS_MAGIC\(data\)` at `src\/records\/records.c:67:.*> +8 {2}#define IS_MAGIC/s,
    );
    expect(await branchmark.grade(out, inMacro.id, folder())).toMatchObject({ reward: 0 });
  });

  test.each([
    ["crashes", "RFLt!b", "body[0] == '!' true", "the reference crashes"],
    ["needs the pinned clock", "RFD", "time(NULL) < 1704067300 true", "does not pass in every fresh process"],
    ["takes a branch inside a macro's argument", "RFFxf", "condition true", "in a macro's argument"],
  ])("drops a direction whose only input %s, and says so", async (_, input, goal, reason) => {
    const { goals } = await mine([corpus(["RFN2", input])], { perFunction: 9 });
    expect(goals).not.toContain(goal);
    expect(notes.at(-1)).toMatch(new RegExp(`dropped: .*${reason}`));
  });

  test("makes no task of a direction that only llvm-cov sees taken", async () => {
    const { tasks } = await mine([corpus(["RFLta"])], { perFunction: 9 });
    expect(tasks.map((task) => task.function)).toContain("is_plain");
    expect(tasks.map((task) => task.function)).not.toContain("read_text");
  });

  test("drops a direction that a file in the source takes", async () => {
    const target = targetFolder({ ...fixtureSources("records"), "tests/three": "RFN3, from a test" });
    const { goals } = await mine([corpus(["RFN2", "RFN3"])], { perFunction: 9 }, target);
    expect(goals).toContain("body[0] == '2' true");
    expect(goals).not.toContain("body[0] == '3' true");
  });

  test("drops a direction that an input inside a test takes, unless the build removes the test", async () => {
    const sources = { ...fixtureSources("records"), "tests/test_numbers.py": 'check("RFN3, from a test")\n' };
    const goalsWith = async (build) =>
      (await mine([corpus(["RFN2", "RFN3"])], { perFunction: 9 }, targetFolder(sources, { build }))).goals;
    expect(await goalsWith(`${BUILD}; rm -r tests`)).toContain("body[0] == '3' true");
    expect(await goalsWith(BUILD)).not.toContain("body[0] == '3' true");
    expect(notes.at(-1)).toContain("dropped: an input inside a test or a doc takes it");
  });

  test("drops a direction that its own condition's text or a grade's takes, and says so", async () => {
    const target = targetFolder({
      "harness.c": `#include <stddef.h>
void first(const char *text);
int LLVMFuzzerTestOneInput(const char *data, size_t size) { if (size > 0) first(data); return 0; }`,
      "first.c": `static volatile int sink;
void first(const char *text) {
  if (text[0] == 't') sink = 1;
  if (text[0] == 'u') sink = 2;
  if (text[0] == '{') sink = 3;
}`,
    });
    const { goals } = await mine([corpus(["t", "u", "{"])], { perFunction: 9 }, target);
    expect(goals).toContain("text[0] == 'u' true");
    expect(goals).not.toContain("text[0] == 't' true");
    expect(notes.at(-1)).toContain("dropped: the condition's text takes it");
    expect(goals).not.toContain("text[0] == '{' true");
    expect(notes.at(-1)).toContain("dropped: the text of a passing grade takes it");
  });

  test("tops a suite up, and gives a task the same id in every suite", async () => {
    const few = await mine([finds], { count: 2 });
    const more = await mine([finds], { count: 5, out: few.out });
    expect(more.tasks.slice(0, 2)).toEqual(few.tasks);
    expect(more.tasks).toEqual((await mine([finds], { count: 5 })).tasks);
  });

  test("takes a seeded sample on request", async () => {
    const sample = async (seed) => (await mine([finds], { count: 4, sample: true, seed })).goals;
    expect(await sample(1)).toEqual(await sample(1));
    expect(await sample(1)).not.toEqual(await sample(2));
  });

  test("reads the times in AFL++'s file names", async () => {
    const queue = {
      "id:000000,time:0,orig:a": "RFN1",
      "id:000001,src:000000,time:7500,op:havoc": "RFN3",
      "id:000002,src:000000,time:2000,op:havoc": "RFN2",
    };
    const dir = folder({
      "default/fuzzer_stats": "",
      ...Object.fromEntries(Object.entries(queue).map(([name, text]) => [`default/queue/${name}`, text])),
    });
    expect((await mine([dir], { count: 1 })).tasks).toMatchObject([
      { condition: "body[0] == '3'", effort: { seconds: 7.5 } },
    ]);
  });

  test("names C++ functions as the source does, and tells apart those that one macro defines", async () => {
    const { out, tasks } = await mine([corpus(["ix", "+", "-", "abc"])], {}, fixtureTarget("templates", CXX_BUILD));
    expect(tasks.map((task) => task.function)).toEqual(
      expect.arrayContaining(["shapes::clamp", "shapes::weigh", "shapes::is_plus", "shapes::is_minus"]),
    );
    const reward = async (name, input, direction = true) => {
      const { id } = tasks.find((task) => task.function === name && task.direction === direction);
      return (await branchmark.grade(out, id, { final_seed: Buffer.from(input) })).reward;
    };
    expect([await reward("shapes::is_plus", "+"), await reward("shapes::is_plus", "-")]).toEqual([2, 1]);
    expect(await reward("shapes::clamp", "dx", false)).toBe(2);
  });

  test("fails, with the reasons, when nothing can be made", async () => {
    await expect(mine([corpus(["RX?"])])).rejects.toThrow("No reach task could be made from records");
    expect(notes.at(-1)).toContain("--startup-code");
  });
});

describe("roadblock", () => {
  const HOUR = 3600;
  const history = (reached, taken) => ({
    seconds: 24 * HOUR,
    reached: reached === undefined ? undefined : { seconds: reached * HOUR },
    taken: taken === undefined ? undefined : { seconds: taken * HOUR },
  });

  test.each([
    ["taken an hour after it was reached", 2, 3, true],
    ["taken sooner", 2, 2.99, false],
    ["never taken", 2, undefined, true],
    ["reached just before T - θ/2, and never taken", 23.49, undefined, true],
    ["reached at T - θ/2", 23.5, undefined, false],
    ["never reached", undefined, undefined, false],
  ])("in 24 hours, a direction %s", (_, reached, taken, blocked) => {
    expect(isRoadblock([history(reached, taken)], { share: 0.5 })).toBe(blocked);
  });

  test.each([
    [2, 4, 0.5, true],
    [1, 4, 0.5, false],
    [2, 5, 0.5, false],
    [0, 4, 0, false],
    [1, 4, 0, true],
    [7, 25, 0.28, true],
  ])("blocked in %i of %i campaigns at p = %d", (blocked, campaigns, share, kept) => {
    const histories = Array.from({ length: campaigns }, (_, index) => history(1, index < blocked ? 5 : 1));
    expect(isRoadblock(histories, { share })).toBe(kept);
  });

  const campaigns = [
    timedCorpus({ RFN9: 0, RFN2: 5, RFN3: 100 }),
    timedCorpus({ RFN9: 0, RFN2: 3, RFLx: 90 }),
    timedCorpus({ RFN9: 0, RFN3: 2, RFN2: 60 }),
  ];
  const options = { policy: "roadblock", time: "240s", perFunction: 9 };
  const inNumber = ({ tasks }) =>
    tasks
      .filter((task) => task.function === "read_number")
      .map((task) => `${task.condition} ${task.proven}`)
      .sort();

  test("keeps what held up enough campaigns", async () => {
    const mined = await mine(campaigns, options);
    expect(inNumber(mined)).toEqual(["body[0] == '3' true"]);
    expect(mined.tasks.find((task) => task.function === "read_number").effort).toMatchObject({
      campaigns: 3,
      solved: 2,
      seconds: 114,
    });
    expect(inNumber(await mine(campaigns, { ...options, share: 0.3 }))).toEqual([
      "body[0] == '2' true",
      "body[0] == '3' true",
    ]);
    expect(inNumber(await mine(campaigns, { ...options, threshold: "4s" }))).toEqual([
      "body[0] == '2' true",
      "body[0] == '3' true",
    ]);
  });

  test("keeps what no campaign took only on request, with no reference and no partial credit", async () => {
    const mined = await mine(campaigns, { ...options, unproven: true });
    expect(inNumber(mined)).toEqual(["body[0] == '3' true", "body[0] == 255 false", "size == 0 false"]);
    const { id } = mined.tasks.find((task) => task.function === "read_number" && task.condition === "size == 0");
    const reward = async (input) => (await branchmark.grade(mined.out, id, { final_seed: Buffer.from(input) })).reward;
    expect([await reward("RFN"), await reward("RFN1"), await reward("RFL")]).toEqual([2, 1, 0]);
  });
});
