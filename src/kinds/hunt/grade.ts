import type { Files, Submission } from "../../core/task.js";
import { digestFiles, sha256 } from "../../support/hash.js";
import { plural } from "../../support/text.js";
import { type Failure, requireWorkingBug, testFilesAmong } from "../witness/public.js";
import { builderFor } from "./builder.js";
import { materialsOf } from "./materials.js";
import type { LoadedHuntTask } from "./task.js";
import { type FirstRuns, type Judging, SubmittedTest } from "./tests.js";

/** What became of one test file. */
export interface GradedTest {
  file: string;
  sha256: string;
  /** An outcome of a witness grade, or `repeated` for a test that fails only on bugs which others have exposed. */
  outcome: string;
  /** The numbers of the bugs that it was the first to expose, from 1. */
  bugs: number[];
  problem?: string;
  failure?: Failure;
}

export type HuntGrade = {
  passed: boolean;
  reward: number;
  normalized: number;
  outcome: "all-exposed" | "some-exposed" | "none-exposed" | "no-test" | "too-many-tests" | "forbidden-edit";
  /** The numbers of the exposed bugs, from 1. */
  exposed: number[];
  tests: GradedTest[];
  problem?: string;
};

/** Keeps the results of runs between the grades of one attempt's snapshots, which mostly have the same files. */
export type Memory = <T>(key: string, work: () => Promise<T>) => Promise<T>;
const FORGETFUL: Memory = (_, work) => work();

function refused(outcome: HuntGrade["outcome"], problem: string): HuntGrade {
  return { passed: false, reward: 0, normalized: 0, outcome, exposed: [], tests: [], problem };
}

interface Tried {
  file: string;
  test: SubmittedTest;
  first: FirstRuns;
  /** Names the test and its files. */
  key: string;
}

export async function grade(
  loaded: LoadedHuntTask,
  submission: Submission,
  signal?: AbortSignal,
  memory = FORGETFUL,
): Promise<HuntGrade> {
  const { task } = loaded;
  const materials = await materialsOf(loaded);
  const picked = testFilesAmong(undefined, materials, submission);
  if ("outcome" in picked) return refused(picked.outcome, picked.problem);
  const candidates = [...picked.tests.keys()].filter((path) => materials.project.canHoldTests(path)).sort();
  if (candidates.length === 0) return refused("no-test", submission.refused ?? "There is no test file.");

  const judging = { task, materials, build: builderFor(materials), signal };
  const tried: Tried[] = [];
  for (const file of candidates) {
    const result = await tryFile(judging, file, picked.tests, memory);
    // A file in which no test runs is a helper.
    if (result.first.outcome !== "no-test") tried.push(result);
    if (tried.length > task.mostTests)
      return refused("too-many-tests", `There are more than ${plural(task.mostTests, "test file")}.`);
  }
  const left = new Set(task.bugs.keys());
  const tests: GradedTest[] = [];
  for (const each of tried) tests.push(await credit(each, task.bugs.length, left, memory));

  const exposed = tests.flatMap(({ bugs }) => bugs).sort((a, b) => a - b);
  const [firstBug] = materials.bugs;
  // A runner that is broken on this machine would make every test look broken.
  if (exposed.length === 0 && firstBug) await requireWorkingBug({ ...loaded, ...firstBug });
  if (tests.length === 0) return refused("no-test", "No test ran.");
  const share = exposed.length / task.bugs.length;
  return { passed: share === 1, reward: share, normalized: share, outcome: outcomeOf(share), exposed, tests };
}

function outcomeOf(share: number): HuntGrade["outcome"] {
  if (share === 1) return "all-exposed";
  return share > 0 ? "some-exposed" : "none-exposed";
}

/** Takes the run among all files only where the test does not work alone, and they compile together. */
async function tryFile(judging: Judging, file: string, submitted: Files, memory: Memory): Promise<Tried> {
  let best: Tried | undefined;
  for (const test of SubmittedTest.choices(judging, file, submitted)) {
    const key = `${file} ${digestFiles(test.files)}`;
    const first = await memory(key, () => test.firstRuns());
    if (!best || first.outcome !== "compile-error") best = { file, test, first, key };
    if (["suspect", "not-exposed", "no-test"].includes(first.outcome)) break;
  }
  return best as Tried;
}

/** Takes the bugs that the test exposes out of `left`. */
async function credit(
  { file, test, first, key }: Tried,
  bugCount: number,
  left: Set<number>,
  memory: Memory,
): Promise<GradedTest> {
  const graded = { file, sha256: sha256(test.files.get(file) ?? ""), bugs: [] };
  if (first.outcome !== "suspect") return { ...graded, ...first };
  const failing = await memory(`${key} bugs`, () => test.failsOn([...Array(bugCount).keys()]));
  if (failing.length === 0) return { ...graded, outcome: "not-exposed", problem: "No bug makes it fail by itself." };

  const bugs: number[] = [];
  let shown: Pick<GradedTest, "outcome" | "problem" | "failure"> = { outcome: "repeated" };
  for (const bug of failing.filter((index) => left.has(index))) {
    const { outcome, problem, failure } = await memory(`${key} ${bug}`, () => test.verdictOn(bug));
    if (bugs.length === 0) shown = { outcome, ...(problem && { problem }), ...(failure && { failure }) };
    if (outcome !== "exposed") continue;
    left.delete(bug);
    bugs.push(bug + 1);
  }
  return { ...graded, ...shown, bugs };
}
