import { join } from "node:path";
import { expect, test } from "vitest";
import { corpus, fixtureSources, placeOf } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { cli, cliJson, library, targetFolder, testContext } from "../support/product.js";
import { timedCorpus } from "../support/records.js";
import { maze, mazeSuite, storedInputs, trialIn } from "./fixtures.js";

const branchmark = library();
const context = testContext();
const newSuite = () => join(folder(), "suite");

test("a corpus is minimised to the same totals, without the inputs that crash", async () => {
  const sound = ["hall.", "hall. and more", "halls", "halls too", "hallc"];
  const { suite, task } = await mazeSuite(branchmark, [...sound, "fall.", "hang."]);
  // A string in the maze's code is the shortest input that enters no room.
  const kept = ["", "/dev/urandom", "hallc", "halls"];
  expect((await storedInputs(context, suite, task, "baseline")).map(String).sort()).toEqual(kept);
  const { totals } = await branchmark.cover(maze(), [corpus(["", "no room", ...sound])]);
  expect(task.baseline).toEqual({
    from: "corpus",
    candidates: expect.any(Number),
    failed: 2,
    inputs: 4,
    lifted: expect.any(Number),
    earlier: 0,
    totals,
    growth: null,
  });
  // The corpus, the two inputs that anybody tries, and the maze's two files.
  expect(task.baseline.candidates - task.baseline.lifted).toBe(7 + 2 + 2);
});

test("minimising keeps a direction that llvm-cov's totals only seem to have", async () => {
  const target = targetFolder(fixtureSources("longjmp"), { name: "longjmp" });
  const [out, inputs] = [newSuite(), ["c", "cx"]];
  await branchmark.make({ kind: "arena", targets: [target], out, corpus: [corpus(inputs)], referenceTime: 0 });
  const kept = corpus(await storedInputs(context, out, (await branchmark.tasks(out))[0], "baseline"));
  const branch = `${placeOf(fixtureSources("longjmp"), "scan.c", "second_is(data, size, 'c')")}=false`;
  expect((await branchmark.cover(target, [kept], { branch })).inputs.filter(({ taken }) => taken)).toHaveLength(1);
});

test("the growth of a corpus comes from the times of its files", async () => {
  const out = newSuite();
  const finds = timedCorpus({ "hall.": 0, halls: 15, hallc: 75, "hall. again": 100 });
  await branchmark.make({ kind: "arena", targets: [maze()], out, corpus: [finds], referenceTime: 0 });
  const [{ baseline }] = await branchmark.tasks(out);
  const all = baseline.totals.branches.covered;
  expect(baseline.growth).toEqual({
    seconds: 100,
    branches: [2, 2, 1, 1, 1, 1, 1, 1, 0, 0, 0].map((missing) => all - missing),
    lastGainSeconds: 75,
    lateShare: 1 / all,
  });
});

test("more fuzzing gives the reference, which oracle hands in; the fuzzer gains too, and nop does not", async () => {
  const { suite, task } = await mazeSuite(branchmark, ["hall."], "3s");
  expect(task).toMatchObject({ proven: true });
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: ["oracle", "nop", "fuzzer"], time: "3s", out });
  expect(trialIn(out, "oracle").trial.grade).toMatchObject({ passed: true, reward: task.reference.reward });
  expect(trialIn(out, "nop").trial.grade).toMatchObject({ passed: false, reward: 0 });
  const { attempts, grade } = trialIn(out, "fuzzer").trial;
  expect([attempts[0].stop, grade.passed]).toEqual(["time-limit", true]);
  expect(grade.timeline.at(-1).seconds).toBeGreaterThan(0);
  expect((await branchmark.report([out])).rows.find(({ agent }) => agent === "fuzzer")).toMatchObject({
    score: grade.reward,
    metrics: { branches: grade.gains.branches },
  });
});

test("a campaign that leaves more fuzzing nothing gives an unproven task, once, which can still be won", async () => {
  const suite = newSuite();
  const seeded = maze({ seeds: "seeds" }, { "seeds/long": "no room" });
  const args = ["make", "arena", seeded, "--time", "500ms", "--reference-time", "300ms", "--out", suite];
  await cliJson(args);
  expect(await cliJson(args)).toMatchObject({ tasks: 1 });
  const [task] = await branchmark.tasks(suite);
  expect(task).toMatchObject({ proven: false, baseline: { from: "libfuzzer", growth: { seconds: 0.5 } } });
  const out = join(folder(), "run");
  await branchmark.run({ suite, agents: ["oracle"], out });
  expect(trialIn(out, "oracle").trial.attempts).toMatchObject([{ stop: "no-reference", grade: { reward: 0 } }]);
  expect(await branchmark.grade(suite, task.id, corpus(["hallc"]))).toMatchObject({ passed: true });
});

test("a harness that crashes on every input is named before any fuzzing", async () => {
  const broken = targetFolder({
    "harness.c": "int LLVMFuzzerTestOneInput(const char *data, long size) { if (size) __builtin_trap(); return 0; }",
  });
  expect(await cli(["make", "arena", broken, "--time", "1h", "--out", newSuite()])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("demo crashes or is stopped on every input: each of the 5 tried crashed"),
  });
});

test("a corpus gives one task, so a larger count is refused", async () => {
  const request = { kind: "arena", targets: [maze()], out: folder(), corpus: [corpus(["a"])], count: 2 };
  await expect(branchmark.make(request)).rejects.toThrow("count: must be 1 with a corpus");
});

test("a corpus of nothing but crashes gives no baseline", async () => {
  await expect(mazeSuite(branchmark, ["fall."])).rejects.toThrow("Every input of the corpus crashes");
});
