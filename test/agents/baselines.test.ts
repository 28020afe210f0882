import { expect, test, vi } from "vitest";
import { fuzzer } from "../../src/agents/baselines/fuzzer.js";
import { nop } from "../../src/agents/baselines/nop.js";
import { oracle } from "../../src/agents/baselines/oracle.js";
import { FatalError } from "../../src/support/errors.js";
import { assignment } from "./fixtures.js";

test("nop finishes without the reference", async () => {
  const placeReference = vi.fn();
  expect(await nop.run(assignment({ baselines: { placeReference } }))).toBe("finished");
  expect(placeReference).not.toHaveBeenCalled();
});

test.each([
  [true, "finished"],
  [false, "no-reference"],
])("the oracle, when placing the reference gives %s, stops as %s", async (placed, stop) => {
  expect(await oracle.run(assignment({ baselines: { placeReference: async () => placed } }))).toBe(stop);
});

test("the fuzzer uses the trial's seed and clock, and says whether the time ran out", async () => {
  const fuzz = vi.fn();
  const work = assignment({ baselines: { fuzz } });
  expect(await fuzzer.run(work)).toBe("finished");
  expect(fuzz).toHaveBeenCalledWith(work.seed, work.clock);
  fuzz.mockImplementation(work.expire);
  expect(await fuzzer.run(work)).toBe("time-limit");
});

test("the fuzzer stops the run on a kind that cannot be fuzzed", async () => {
  await expect(fuzzer.run(assignment())).rejects.toThrow(FatalError);
});
