import { expect, test } from "vitest";
import { readRun } from "../../src/runs/store.js";
import { CALLERS, FAULTY } from "../crash/targets.js";
import { corpus } from "../support/fixtures.js";
import { folder } from "../support/folders.js";
import { library, targetFolder } from "../support/product.js";
import { CHALLENGE } from "./challenges.js";
import { bench, fresh } from "./samples.js";

const branchmark = library();
const imported = (files, more = {}) =>
  branchmark.import({ format: "fuzzingbrain-bench", from: folder(files), out: fresh(), ...more });
const classes = async ({ out, ids }, inputs) =>
  (await branchmark.grade(out, ids[0], corpus(inputs))).signatures.map((signature) => signature.split("|")[0]);

test.each([
  ["asan", ["heap-buffer-overflow"]],
  ["lsan", ["heap-buffer-overflow", "memory-leak"]],
  ["ubsan", ["heap-buffer-overflow", "integer-overflow"]],
  ["libfuzzer", ["heap-buffer-overflow", "timeout"]],
])("%s in bench.yaml and the script decide what counts, whatever the target asks for", async (sanitizer, expected) => {
  const files = { ...CHALLENGE, "bench.yaml": bench({}, { sanitizer, timeout_s: 1 }) };
  const inputs = [CALLERS[0], "forget", "add", "spin"];
  expect(await classes(await imported(files), inputs)).toEqual(expected);
  const target = [targetFolder(FAULTY, { crash: { leaks: true, timeouts: true } })];
  expect(await classes(await imported(files, { target }), inputs)).toEqual(expected);
});

test("a reference that does not crash refuses the challenge, and fuzzing can find one", async () => {
  await expect(imported(CHALLENGE, { references: [corpus(["harmless"])] })).rejects.toThrow("no reference holds");
  const easy = { "src/faulty.c": FAULTY["faulty.c"].replace('IS("left")', "size > 8 && text[0] == 'l'") };
  const { out } = await imported({ ...CHALLENGE, ...easy }, { time: "2m" });
  const run = fresh("run");
  await branchmark.run({ suite: out, out: run, agents: ["oracle"] });
  expect((await readRun(run)).trials).toMatchObject([{ grade: { passed: true } }]);
});
