import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fixtureSources } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library, targetFolder } from "../support/product.js";
import { REFERENCE, recordsSuite, timedCorpus } from "../support/records.js";

const branchmark = library();

/** Makes the tasks of a target that has no seed, and returns the first with a way to grade it. */
async function made(sources, finds) {
  const suite = join(folder(), "suite");
  const options = { out: suite, corpus: [timedCorpus(finds)], count: 1 };
  await branchmark.make({ kind: "reach", targets: [targetFolder(sources)], ...options });
  const [task] = await branchmark.tasks(suite);
  return { task, grade: (input) => branchmark.grade(suite, task.id, { final_seed: Buffer.from(input) }) };
}

test("a file that lies in the source earns nothing, nor does an input that comes no further", async () => {
  const sources = { ...fixtureSources("records"), "tests/text.rf": "RFLtab" };
  const { grade } = await made(sources, { RFLtab: 0, "RFL[[tab": 20, [REFERENCE]: 30 });
  for (const input of ["RFLtab", "RFLtxy"])
    expect(await grade(input)).toMatchObject({ reward: 1, freeReward: 1, normalized: 0 });
  expect(await grade("RFL[[")).toMatchObject({ reward: 2 / 3, normalized: 0 });
  expect(await grade(REFERENCE)).toMatchObject({ reward: 2, normalized: 1 });
});

test("junk earns nothing in a function that any input enters, and a branch that it takes is no task", async () => {
  const sources = {
    "scan.c": `static volatile int sink;
      void scan(const char *text, unsigned long size) {
        if (text[0] == '~') sink = 1;
        if (size > 60) sink = 2;
      }`,
    "harness.c": `void scan(const char *, unsigned long);
      int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { if (size) scan(data, size); return 0; }`,
  };
  const { task, grade } = await made(sources, { a: 0, "~": 10, ["a".repeat(61)]: 20 });
  expect(task).toMatchObject({ condition: "text[0] == '~'", direction: true });
  expect(await grade("junk")).toMatchObject({ reward: 1, normalized: 0 });
});

const SCANNER = {
  "scan.c": `/* A comment */
    #include <signal.h>
    #include <unistd.h>
    static volatile int sink;
    static void after_slash(const char *text) {
      if (text[1] == '~') sink = 1;
      if (text[1] == '*') sink = 2;
    }
    void scan(const char *text) {
      if (text[0] == 'k') kill(getppid(), SIGKILL);
      if (text[0] == '/') after_slash(text);
    }`,
  "harness.c": `void scan(const char *);
    int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { if (size > 1) scan(data); return 0; }`,
};

test("a file of the program's own code earns nothing, and a branch that it takes is no task", async () => {
  const { task, grade } = await made(SCANNER, { ab: 0, "/a": 1, "/~": 10, "/*": 20 });
  expect(task).toMatchObject({ condition: "text[1] == '~'", direction: true });
  expect(await grade(SCANNER["scan.c"])).toMatchObject({ reward: 1, normalized: 0 });
});

test("a file in the source that takes the fork server down spoils no grade", async () => {
  const { grade } = await made({ ...SCANNER, "tests/kill.txt": "kill" }, { ab: 0, "/a": 1, "/~": 10 });
  expect(await grade("/a")).toMatchObject({ reward: 1, normalized: 0 });
});

test("a seed scores 0 in a run, and a grade by the earlier rule is named until a regrade replaces it", async () => {
  const { suite, task } = await recordsSuite(branchmark);
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: [{ command: "cp seeds/number final_seed" }], out });
  const scored = { rows: [{ score: 0, metrics: { publishedScore: 1 / 6 } }], warnings: [] };
  expect(await branchmark.report([out])).toMatchObject(scored);

  const path = join(out, "trials", task, readdirSync(join(out, "trials", task))[0], "trial.json");
  const trial = JSON.parse(readFileSync(path, "utf8"));
  const grade = { ...trial.grade, normalized: 1 / 6, freeReward: undefined };
  writeFileSync(path, JSON.stringify({ ...trial, grade, attempts: [{ ...trial.attempts[0], grade }] }));
  expect(await branchmark.report([out])).toMatchObject({
    rows: [{ score: 1 / 6 }],
    warnings: [expect.stringContaining("an earlier rule graded 1 trial")],
  });
  await branchmark.regrade(out);
  expect(await branchmark.report([out])).toMatchObject(scored);
});
