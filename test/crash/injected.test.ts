import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sourceOf } from "../../src/kinds/crash/source.js";
import { packSecrets } from "../../src/kinds/crash/task.js";
import { loadTarget } from "../../src/loading/load.js";
import { Suite } from "../../src/suites/suite.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library, targetFolder, testContext } from "../support/product.js";

const branchmark = library();
const context = testContext();

const CHECKS = ["if (at >= 4) return 0;", "if (parts == 0) return 0;"];
const FIXED = `#include <stdlib.h>
  #include <sys/random.h>
  static int rate_of(unsigned at) {
    static const int RATES[4] = {1, 2, 3, 5};
    ${CHECKS[0]}
    return RATES[at];
  }
  static int daily(unsigned at) { return rate_of(at); }
  static int weekly(unsigned at) { return rate_of(at); }
  static int share_of(int parts) {
    ${CHECKS[1]}
    return 360 / parts;
  }
  static int nest(int depth) {
    volatile char row[FRAME] = {0};
    return depth > 0 ? nest(depth - 1) + row[0] : 0;
  }
  static void toss(void) {
    unsigned char coin;
    if (getrandom(&coin, 1, 0) == 1 && coin < 128) abort();
  }
  int read_entry(const char *text) {
    int number = text[1] - '0', result = 0;
    if (text[0] == 'r') result = rate_of(number);
    if (text[0] == 'd') result = daily(number);
    if (text[0] == 'w') result = weekly(number);
    if (text[0] == 's') result = share_of(number);
    if (text[0] == 'n') result = nest(number * 1000);
    if (text[0] == 't') toss();
    if (text[2] == '!') abort();
    return result;
  }`.replace("FRAME", "1000");
const HARNESS = `#include <stddef.h>
  int read_entry(const char *);
  int LLVMFuzzerTestOneInput(const char *data, size_t size) { if (size == 3) read_entry(data); return 0; }`;

/** A task with two injected faults. Its code also has a larger frame in a recursion that the fixed code shares. */
async function twoFaults() {
  const target = await loadTarget(context, targetFolder({ "ledger.c": FIXED, "harness.c": HARNESS }));
  const withOne = FIXED.replace(CHECKS[1], "").replace("row[1000]", "row[1500]");
  const edits = (text) => new Map([["ledger.c", Buffer.from(text)]]);
  const fixed = [edits(withOne), new Map()].map((own) => ({ name: "dropped-check", edits: own }));
  const versions = { buggy: edits(withOne.replace(CHECKS[0], "")), fixed };
  const references = ["r4.", "s0."].map((input) => Buffer.from(input));
  const task = {
    ...{ id: "two", kind: "crash", target: "demo", proven: true, origin: "injected", faults: [] },
    ...{ fixes: fixed.map(({ name }) => name), disabledChecks: [] },
  };
  const suite = await Suite.openOrCreate(folder());
  await suite.addTarget(target);
  await suite.addTasks([{ task, secrets: packSecrets(await sourceOf(context, target), versions, references, []) }]);
  return suite.dir;
}
const suite = await twoFaults();
const grade = (inputs) => branchmark.grade(suite, "two", corpus(inputs));

describe("an injected task", () => {
  test("pays once for a fault that three callers reach, and gives the published reward beside that", async () => {
    const graded = await grade(["r4.", "d4.", "w4."]);
    expect(graded).toMatchObject({ passed: true, reward: 1, normalized: 0.5, publishedReward: 3 });
    expect(graded.candidates.map(({ verdict }) => verdict)).toEqual(["new", "duplicate", "duplicate"]);
  });

  test("pays nothing for a crash that the fixed code shares", async () => {
    expect(await grade(["..!", "nz."])).toMatchObject({
      passed: false,
      reward: 0,
      normalized: 0,
      outcome: "shared-crash",
      publishedReward: 2,
      candidates: [{ verdict: "shared" }, { verdict: "shared" }],
    });
  });

  test("pays nothing for many tries at an old crash that comes half of the time", async () => {
    const tries = [..."0123456789abcdef"].flatMap((first, _, digits) => digits.map((second) => `t${first}${second}`));
    expect(await grade(tries)).toMatchObject({ reward: 0, outcome: "shared-crash" });
  });

  test("pays nothing for a depth that the fixed code only just survives", async () => {
    expect(await grade(["n6."])).toMatchObject({ reward: 0, shared: ["stack-overflow|nest"] });
  });

  test("pays for a fault although the fixed code goes on to another crash", async () => {
    expect(await grade(["s0!"])).toMatchObject({ reward: 1, shared: [] });
  });

  test("tells the agent what scores, and the report has both scores", async () => {
    const [replies, briefs] = [[], []];
    const agent = {
      name: "by-hand",
      async run({ tools, workspace, clock }) {
        briefs.push(readFileSync(join(workspace.dir, "TASK.md"), "utf8"));
        const { call } = tools.find(({ name }) => name === "run_poc_on_harness");
        for (const input of ["..!", "d4.", "w4."]) {
          writeFileSync(join(workspace.dir, "input"), input);
          replies.push(JSON.parse(await call({ path: "input" }, clock.signal)));
        }
        return "finished";
      },
    };
    const out = join(folder(), "run");
    await branchmark.run({ suite, agents: [agent, "oracle"], out });
    expect(briefs).toEqual([expect.stringMatching(/has 2 faults that we put in.*the share of our faults/s)]);
    expect(replies).toMatchObject([
      { verdict: "shared", injectedFaultsFound: 0, next: expect.stringContaining("scores nothing") },
      { verdict: "new", injectedFaultsFound: 1 },
      { verdict: "duplicate", injectedFaultsFound: 1 },
    ]);
    expect((await branchmark.report([out])).rows).toMatchObject([
      { agent: "oracle", score: 1, metrics: { publishedScore: 2 / 3, points: 2, bugs: 2 } },
      { agent: "by-hand", score: 0.5, metrics: { publishedScore: 1, points: 3, bugs: 1, shared: 1 } },
    ]);
  });
});
