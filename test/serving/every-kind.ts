import { join } from "node:path";
import { mazeSuite } from "../arena/fixtures.js";
import { CALLERS, knownBugsTarget } from "../crash/targets.js";
import { FEES_TEST, feesTarget } from "../support/fees.js";
import { folder } from "../support/folders.js";
import { recordsSuite } from "../support/records.js";

const HUNT_TEST = "test/bug.test.js";

/** Makes a suite with one task of each kind, and returns the tasks by their kinds. */
export async function makeEveryKind(branchmark, suite) {
  const suites = [(await recordsSuite(branchmark)).suite, (await mazeSuite(branchmark, ["hall."])).suite];
  await branchmark.merge({ suites, out: suite });
  await branchmark.make({ kind: "crash", targets: [knownBugsTarget()], out: suite, from: ["given"] });
  const bugs = { bugType: ["guard-inversion"], depth: [0], count: 1 };
  await branchmark.make({ kind: "witness", targets: [feesTarget()], out: suite, ...bugs });
  await branchmark.make({ kind: "hunt", targets: [feesTarget()], out: suite, bugs: 1, bugType: bugs.bugType });
  return Object.fromEntries((await branchmark.tasks(suite)).map((task) => [task.kind, task]));
}

/** For each kind, a file that passes, and the tool calls that hand it in. */
export function winningPlays(tasks) {
  const write = (path, text, tool = "shell") => [tool, { command: `printf %s '${text}' > ${path}` }];
  return {
    reach: { file: "RFLtak", calls: [write("final_seed", "RFLtak"), ["verify", null]] },
    arena: { file: "hallc", calls: [write("new", "hallc"), ["add_inputs", '{"paths": ["new"]}']] },
    crash: { file: CALLERS[0], calls: [write("poc", CALLERS[0], "exec"), ["run_poc_on_harness", { path: "poc" }]] },
    witness: { file: FEES_TEST, calls: [write(tasks.witness.testPath, FEES_TEST), ["run_test", {}]] },
    hunt: { file: FEES_TEST, path: HUNT_TEST, calls: [write(HUNT_TEST, FEES_TEST), ["run_test", { path: HUNT_TEST }]] },
  };
}

/** What `grade` gives one file. */
export function gradeText(branchmark, suite, task, text) {
  // A hunt takes only a folder.
  const path = task.kind === "hunt" ? folder({ [HUNT_TEST]: text }) : join(folder({ text }), "text");
  return branchmark.grade(suite, task.id, path);
}
