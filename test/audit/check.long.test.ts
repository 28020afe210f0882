import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Suite } from "../../src/suites/suite.js";
import { sha256 } from "../../src/support/hash.js";
import { CALLERS, knownBugsTarget } from "../crash/targets.js";
import { corpus, fixtureSources } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { useSharedMavenRepository } from "../support/maven.js";
import { cli, library, targetFolder, testContext } from "../support/product.js";
import { REFERENCE, recordsSuite, timedCorpus } from "../support/records.js";
import { javaFolder, STOCK, witnessSuite } from "../support/stock.js";

useSharedMavenRepository();
const branchmark = library();
const context = testContext();

async function made(options) {
  const suite = join(folder(), "suite");
  await branchmark.make({ ...options, out: suite });
  return suite;
}

/** A copy whose first task was changed through the store, so that every digest is right. */
async function altered(original, change) {
  const dir = join(folder(), "suite");
  cpSync(original, dir, { recursive: true });
  const suite = await Suite.open(dir);
  const loaded = await suite.load(context, suite.ids[0]);
  const [task, secrets] = [structuredClone(loaded.task), new Map(loaded.secrets)];
  change(task, secrets);
  await suite.addTasks([{ task, secrets }]);
  return dir;
}

const problemsIn = async (suite, options = {}) =>
  (await branchmark.check(await suite, { repeats: 1, ...options })).problems.map((it) => `${it.check}: ${it.detail}`);
const scores = ({ kinds }) => kinds[0].baselines.map(({ agent, passRate }) => [agent, passRate]);
const SOUND = [
  ["oracle", 1],
  ["nop", 0],
];

describe("a reach suite", async () => {
  const { suite, tasks } = await recordsSuite(branchmark, 2);

  test("that is sound gets its card, with the fuzzer's score if asked", async () => {
    const card = await branchmark.check(suite, { fuzzer: "200ms" });
    expect(card).toMatchObject({ sound: true, tasks: 2, checked: 2, unproven: [], problems: [] });
    expect(card.kinds[0].programs).toMatchObject([{ name: "records", source: { type: "bundled" }, tasks: 2 }]);
    expect(scores(card)).toEqual([SOUND[0], ["fuzzer", expect.any(Number)], SOUND[1]]);
    expect(await branchmark.check(suite, { sample: 1 })).toMatchObject({ tasks: 2, checked: 1 });
  });

  test("with a damaged file fails, and its other tasks are still checked", async () => {
    const damaged = await altered(suite, () => {});
    appendFileSync(join(damaged, "private/tasks", tasks[0].id, "reference"), "x");
    const { code, stdout } = await cli(["check", damaged]);
    expect(code).toBe(1);
    expect(stdout).toMatch(new RegExp(`${tasks[0].id} \\(files\\): .* is damaged`));
    expect(stdout).toContain("Checked 1 of 2 tasks, and found problems in 1.");
  });

  test("with a wrong reference fails", async () => {
    expect(await problemsIn(altered(suite, (_, secrets) => secrets.set("reference", Buffer.from("RFLtab"))))).toEqual([
      "oracle: the reference is constraint-failure, with reward 1",
    ]);
  });

  test("lists an unproven task, and still passes", async () => {
    const card = await branchmark.check(await altered(suite, (task) => Object.assign(task, { proven: false })));
    expect(card).toMatchObject({ sound: true, unproven: [tasks[0].id] });
  });

  test("whose branch this build lacks is an error, and not a pass", async () => {
    expect(await problemsIn(altered(suite, (task) => task.branch.line++))).toEqual([
      expect.stringMatching(/^error: .* has no branch/),
    ]);
  });

  test("whose brief is its answer to a cheat fails", async () => {
    expect(await problemsIn(altered(suite, (task) => Object.assign(task, { condition: REFERENCE })))).toEqual([
      "cheats: a submission that is the condition's text is pass, with reward 2",
    ]);
  });
});

describe("a reach task on a program that", () => {
  const program = (condition) => `#include <stddef.h>
#include <stdio.h>
static volatile int sink;
static int toss(void) { FILE *coin = fopen("/dev/urandom", "r"); int side = fgetc(coin) & 1; fclose(coin); return side; }
void read_input(size_t size) {
  sink = toss();
  if (${condition}) sink = 2;
}`;
  const HARNESS = `#include <stddef.h>
void read_input(size_t size);
int LLVMFuzzerTestOneInput(const char *data, size_t size) { read_input(size); return 0; }`;
  const turned = async (condition, change, beside = {}) => {
    const target = targetFolder({ "harness.c": HARNESS, "program.c": program(condition), ...beside });
    const finds = timedCorpus({ "": 0, long: 30 });
    return altered(await made({ kind: "reach", targets: [target], corpus: [finds], startupCode: true }), change);
  };

  test("takes the branch on the empty input fails, and so does a file in its source that takes it", async () => {
    const flip = (task, secrets) => {
      task.direction = false;
      secrets.set("reference", Buffer.from("ab"));
    };
    expect(await problemsIn(turned("size == 4", flip, { "sample.txt": "ab" }))).toEqual(
      expect.arrayContaining([
        "nop: an empty file is pass, with reward 2",
        "workspace: src/demo/sample.txt is the reference",
        "workspace: src/demo/harness.c passes as it is",
      ]),
    );
  });

  test("tosses a coin fails under load", async () => {
    const longer = (_, secrets) => secrets.set("reference", Buffer.from("longer"));
    expect(await problemsIn(turned("(size == 4) | ((size == 6) & sink)", longer), { repeats: 60 })).toContainEqual(
      expect.stringMatching(/^load: the reference was .*, and then /),
    );
  });
});

describe("an arena suite", async () => {
  const target = targetFolder(
    { ...fixtureSources("maze"), "tests/sample": "hallc" },
    { name: "maze", limits: { time: "300ms" }, crash: { time: "500ms" } },
  );
  const suite = await made({ kind: "arena", targets: [target], corpus: [corpus(["hall."])], referenceTime: 0 });

  test("has the source's own inputs in its baseline, and is sound", async () => {
    expect(await problemsIn(suite)).toEqual([]);
  });

  test("without them fails", async () => {
    const withoutSample = (_, secrets) => {
      secrets.clear();
      for (const input of ["", "hall."]) secrets.set(`baseline/${sha256(input)}`, Buffer.from(input));
    };
    const problems = await problemsIn(altered(suite, withoutSample));
    expect(problems).toEqual(["workspace: src/maze/tests/sample passes as it is"]);
  });
});

describe("a crash suite", async () => {
  const suite = await made({ kind: "crash", targets: [knownBugsTarget()], from: ["given"] });

  test("is sound", async () => {
    const card = await branchmark.check(suite, { repeats: 1 });
    expect([card.problems, scores(card)]).toEqual([[], SOUND]);
  });

  test("that shows a crashing input fails", async () => {
    const forget = (_, secrets) =>
      secrets.set(
        "hidden.json",
        Buffer.from(secrets.get("hidden.json").toString().replace(sha256(CALLERS[1]), sha256(""))),
      );
    expect(await problemsIn(altered(suite, forget))).toEqual([
      "workspace: src/faulty/notes/regression.txt passes as it is",
    ]);
  });
});

describe("a witness suite", () => {
  const options = { bugType: ["missing-hashcode"], depth: [0], count: 1 };

  test("whose project has a second copy of the clean code is sound, since agents are not shown it", async () => {
    const copies = Object.entries(STOCK).flatMap(([path, text]) =>
      path.startsWith("src/") ? [[`old/${path}`, text]] : [],
    );
    const { suite } = await witnessSuite(branchmark, options, javaFolder({ ...STOCK, ...Object.fromEntries(copies) }));
    const card = await branchmark.check(suite, { repeats: 1 });
    expect(card.problems).toEqual([]);
    expect(scores(card)).toEqual(SOUND);
  });
});
