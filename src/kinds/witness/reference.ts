import { type Project, type StageSetup, type TestRun, type Twin, UnmergeableTwins } from "../../execution/project.js";
import { BranchmarkError } from "../../support/errors.js";
import { lastLines } from "../../support/text.js";
import { buildTwin, materialsOf, referenceOf } from "./materials.js";
import { failingTests, isExpected, ranTheBug, readRun } from "./reading.js";
import { examine } from "./strictness/examine.js";
import type { LoadedWitnessTask } from "./task.js";

type Setup = Omit<StageSetup, "submitted" | "signal" | "hidden"> & { hidden: Set<string> };

const TWINS: Twin[] = ["buggy", "fixed"];

function describeRun(run: TestRun | undefined): string {
  if (!run) return "it did not run.";
  const reading = readRun(run);
  const output = lastLines(run.output, 10);
  if (reading.result === "failed") return `it failed with ${reading.failure.type}: ${reading.failure.message}`;
  if (reading.result === "crashed") return `${reading.reason}\n${output}`.trim();
  return { passed: "it passed.", none: "no test ran.", timeout: "it ran out of time." }[reading.result];
}

/** `blind` runs the test on the blind twins. `watched` adds the runs on code that is still wrong. */
type Checks = "blind" | "watched";

export interface ReferenceProblem {
  /** `weak-test`: it shows the bug, and passes on other wrong code too. */
  reason: "unconfirmed" | "weak-test";
  detail: string;
}

/** Hands in the project's own exposing test, and says why it would not pass, if it would not. */
export async function referenceProblem(
  project: Project,
  setup: Setup,
  checks: Checks,
): Promise<ReferenceProblem | undefined> {
  const submitted = referenceOf(project, setup.testFile, setup.hidden);
  const unconfirmed = (detail: string): ReferenceProblem => ({ reason: "unconfirmed", detail });
  try {
    return await project.stage({ ...setup, submitted }, async (staging) => {
      if (!staging.staged) return unconfirmed(staging.problem === "forbidden" ? staging.reason : staging.diagnostics);
      const runs = await staging.stage.runBlind(TWINS);
      const unexpected = TWINS.find((twin, index) => !isExpected(runs[index], twin));
      if (unexpected) return unconfirmed(`On the ${unexpected} code: ${describeRun(runs[TWINS.indexOf(unexpected)])}`);
      if (!ranTheBug(runs[0])) return unconfirmed("It never runs the buggy code.");
      if (checks === "blind") return undefined;
      const objection = await examine(staging.stage, failingTests(runs[0]));
      if (objection?.outcome === "passes-on-wrong-code") return { reason: "weak-test", detail: objection.problem };
      return objection && unconfirmed(objection.problem);
    });
  } catch (error) {
    if (error instanceof UnmergeableTwins) return unconfirmed(error.message);
    throw error;
  }
}

/**
 * A runner that is broken on this machine looks like a broken test. The task's own test, which once worked, tells them
 * apart.
 */
export async function requireWorkingTask(
  { context, task, target }: LoadedWitnessTask,
  project: Project,
  setup: Setup,
  checks: Checks,
): Promise<void> {
  if (!task.proven) return;
  await context.shared(`working witness task ${target.digest} ${task.id} ${checks}`, async () => {
    const problem = await referenceProblem(project, setup, checks);
    if (problem?.reason !== "unconfirmed") return {};
    throw new BranchmarkError(
      `${task.id} cannot be graded here, since its own test no longer exposes the bug.\n${problem.detail}`,
    );
  });
}

/** The same, for a task that has not been built yet. */
export async function requireWorkingBug(loaded: LoadedWitnessTask): Promise<void> {
  const materials = await materialsOf(loaded);
  const { limits } = loaded.task;
  const twins = {
    buggy: await buildTwin(loaded, materials, "buggy"),
    fixed: await buildTwin(loaded, materials, "fixed"),
  };
  await requireWorkingTask(
    loaded,
    materials.project,
    { ...twins, hidden: materials.hidden, testFile: materials.ownTest, limits },
    "blind",
  );
}
