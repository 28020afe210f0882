import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { stepsOf } from "../../src/kinds/witness/steps.js";
import { packAnswer } from "../../src/kinds/witness/task.js";
import { loadTarget } from "../../src/loading/load.js";
import { Suite } from "../../src/suites/suite.js";
import { makePatch } from "../../src/support/patch.js";
import { folder } from "../support/folders.js";
import { javaFolder } from "../support/stock.js";

export const FILE = "src/stock/Sample.java";

/** A file with these lines in the middle of a method. */
export const around = (...middle) =>
  [
    "class Sample {",
    "int run() {",
    "one();",
    "two();",
    "three();",
    ...middle,
    "four();",
    "five();",
    "six();",
    "}",
    "}",
    "",
  ].join("\n");

export const diffOf = (before, after, path = FILE, context = 3) =>
  createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, "", "", { context });

/** A suite whose tasks are only read, so none needs to build. Each bug has `clean`, and the buggy text after each step. */
export async function suiteOf(context, bugs) {
  const dir = join(folder(), "suite");
  const suite = await Suite.openOrCreate(dir);
  await suite.addTarget(await loadTarget(context, javaFolder()));
  const tasks = bugs.map(({ clean, versions, depth = 0, ...own }, index) => ({
    task: {
      ...{ id: `task-${index}`, kind: "witness", target: "stock", proven: true, family: `family-${index}` },
      ...{ bugType: "guard-inversion", category: "logic", depth, operators: Array(depth).fill("helper-call") },
      ...{ file: FILE, function: "run", line: 1, location: "file", contextLength: 1, bucket: "short" },
      ...{ testPath: "test/SampleTest.java", limits: { cpuSeconds: 1, wallSeconds: 1 }, ...own },
    },
    secrets: packAnswer({
      bugPatch: makePatch(new Map([[FILE, Buffer.from(versions.at(-1))]]), () => Buffer.from(clean)),
      fixPatch: Buffer.from(""),
      exposing: [],
      context: [],
      steps: stepsOf(clean, depth === 0 ? [] : versions),
    }),
  }));
  await suite.addTasks(tasks);
  return dir;
}

const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The names tell a mock judge which is which: `madeN` is injected, and `realN` historical. */
export const madeBugs = (count) =>
  numbered(count, (n) => ({ clean: around(`made${n}(a < b);`), versions: [around(`made${n}(a > b);`)] }));

export const realFixes = (count) =>
  Object.fromEntries(
    numbered(count, (n) => [`${n}.patch`, diffOf(around(`real${n}(a > b);`), around(`real${n}(a < b);`))]),
  );
