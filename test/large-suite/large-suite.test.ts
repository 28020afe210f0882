import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { shuffled } from "../../src/support/random.js";
import { overlap } from "../splits/overlap.js";
import { folder } from "../support/folders.js";
import { library } from "../support/product.js";

const [TASKS, WITNESS_TASKS, MOST_FROM_ONE] = [5000, 90, 1500];
const PROGRAMS = ["lua", "mujs", "libpcap", "sqlite3", "libpng", "cjson", "jq", "libxml2"];

const branchmark = library();
// Kept beside the builds, so that making goes on after an interruption.
const [reach, witness] = ["reach", "witness"].map((kind) => join(process.env.BRANCHMARK_CACHE, "large-suite", kind));
const suite = join(folder(), "all");

beforeAll(async () => {
  const variants = { count: WITNESS_TASKS, depth: [0, 1, 3], variants: true };
  let { tasks } = await branchmark.make({ kind: "witness", targets: ["toolz"], out: witness, ...variants });
  for (const program of PROGRAMS) {
    const mining = { count: Math.min(MOST_FROM_ONE, TASKS - tasks), time: "30s", perFunction: 100, overlap: true };
    if (mining.count === 0) break;
    tasks += (await branchmark.make({ kind: "reach", targets: [program], out: reach, ...mining })).tasks;
  }
  console.log(await branchmark.merge({ suites: [reach, witness, reach], out: suite }));
});

test("the suite has 5,000 tasks, and cutting it at random would leak", async () => {
  const tasks = shuffled(await branchmark.tasks(suite), 0, ({ id }) => id);
  expect(tasks).toHaveLength(TASKS);
  expect(overlap(tasks.slice(0, 4000), tasks.slice(4000))).toEqual(["program", "function", "family", "bug"]);
});

test.each([
  ["program", []],
  ["function", ["program"]],
  ["family", ["program", "function"]],
])("split by %s, the parts share at most %j", async (by, allowed) => {
  const split = await branchmark.split({ suite, by, out: join(folder(), "parts") });
  console.log(split);
  const [train, held] = [await branchmark.tasks(split.train.suite), await branchmark.tasks(split.test.suite)];
  expect(train.length + held.length).toBe(TASKS);
  expect(allowed).toEqual(expect.arrayContaining(overlap(train, held)));
  if (by !== "program") expect(Math.abs(held.length - TASKS / 5)).toBeLessThan(50);
});
