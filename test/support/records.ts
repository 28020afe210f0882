import { utimesSync } from "node:fs";
import { join } from "node:path";
import { corpus, fixtureTarget } from "./fixtures.js";
import { folder } from "./folders.js";

export const recordsTarget = (manifest = {}) =>
  fixtureTarget(
    "records",
    { seeds: "seeds", inputFormat: "RF, a type and a body.", ...manifest },
    { "seeds/number": "RFN1" },
  );

/** A corpus whose inputs were found at the given seconds. */
export function timedCorpus(finds: Record<string, number>) {
  const dir = corpus(Object.keys(finds));
  for (const [index, seconds] of Object.values(finds).entries())
    utimesSync(join(dir, String(index).padStart(5, "0")), 1e9 + seconds, 1e9 + seconds);
  return dir;
}

/** The reference of the task that most tests use. It cannot be guessed, so a test can look for it anywhere. */
export const REFERENCE = "RFL[[tak, found by the fuzzer";

/** A suite whose first task is `is_plain(body, size)` going false, four calls deep. */
export async function recordsSuite(branchmark, count = 1) {
  const suite = join(folder(), "my suite");
  const finds = timedCorpus({ RFN2: 0, RFLtab: 10, "RFL[[tab": 20, [REFERENCE]: 30 });
  await branchmark.make({
    kind: "reach",
    targets: [recordsTarget()],
    out: suite,
    corpus: [finds],
    count,
    overlap: true,
  });
  const tasks = await branchmark.tasks(suite);
  return { suite, tasks, task: tasks[0].id };
}
