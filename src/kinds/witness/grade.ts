import type { Files, Submission } from "../../core/task.js";
import type { Stage, Staging } from "../../execution/project.js";
import { witnessOf } from "../../languages/registry.js";
import { throwIfCancelled } from "../../support/errors.js";
import { type Judge, judgeInTime } from "./deadline.js";
import type { Materials } from "./materials.js";
import { buildTwin, materialsOf, readClean } from "./materials.js";
import { readRun } from "./reading.js";
import { requireWorkingTask } from "./reference.js";
import { pickTests } from "./submission.js";
import type { LoadedWitnessTask } from "./task.js";
import type { Verdict } from "./verdict.js";

/** A broken test runner gives none of these outcomes, so they need no control run of the task's own test. */
const NEED_NO_CONTROL: Outcome["outcome"][] = ["exposed", "not-exposed", "forbidden-edit", "passes-on-wrong-code"];

type Outcome = Verdict | { outcome: "forbidden-edit" | "compile-error" | "fails-on-fixed-code"; problem: string };

export type WitnessGrade = Outcome & {
  passed: boolean;
  reward: 0 | 1;
  normalized: 0 | 1;
  /** Whether the lenient rule accepts it: it changes only tests, compiles, and fails on the buggy code. */
  lenient: boolean;
};

function graded(outcome: Outcome & { lenient?: boolean }): WitnessGrade {
  const reward = outcome.outcome === "exposed" ? 1 : 0;
  return { passed: reward === 1, reward, normalized: reward, ...outcome, lenient: outcome.lenient ?? false };
}

export function whyNotStaged(staging: Staging & { staged: false }): Outcome & { problem: string } {
  return staging.problem === "compile-error"
    ? { outcome: "compile-error", problem: staging.diagnostics }
    : { outcome: "forbidden-edit", problem: staging.reason };
}

export async function grade(
  loaded: LoadedWitnessTask,
  submission: Submission,
  cancelled?: AbortSignal,
): Promise<WitnessGrade> {
  const { task } = loaded;
  const materials = await materialsOf(loaded);
  const picked = pickTests(task, materials, submission);
  if ("outcome" in picked) return graded(picked);

  const { project, hidden } = materials;
  const buggy = await buildTwin(loaded, materials, "buggy");
  const fixed = await buildTwin(loaded, materials, "fixed");
  const setup = { buggy, hidden, submitted: picked.tests, testFile: picked.testFile, limits: task.limits };
  const judgeStaged = async (judge: Judge, stage: Stage): Promise<WitnessGrade> => {
    const verdict = await judge(stage);
    const isSuspect = task.unlikeTwins && verdict.outcome === "exposed";
    const introspection = isSuspect && introspectionIn(loaded, picked.tests, materials);
    if (!introspection) return graded(verdict);
    return graded({ outcome: "not-behavioural", problem: `${introspection}, which this task forbids.`, lenient: true });
  };
  /** A test that compiles with the buggy twin alone fails the strict rule, and may still pass the lenient one. */
  const judgeOnBuggyAlone = async (diagnostics: string, signal: AbortSignal): Promise<WitnessGrade> => {
    const fails = await project.stage({ ...setup, signal }, async (staging) => {
      if (!staging.staged) return false;
      return readRun(await staging.stage.run("buggy")).result === "failed";
    });
    if (!fails) return graded({ outcome: "not-exposed" });
    const problem = `The test does not compile with the fixed code:\n${diagnostics}`;
    return graded({ outcome: "fails-on-fixed-code", problem, lenient: true });
  };

  const result = await judgeInTime(task.limits, cancelled, (judge, signal) =>
    project.stage({ ...setup, fixed, signal }, async (staging) => {
      if (staging.staged) return judgeStaged(judge, staging.stage);
      const compilesWithBuggy = staging.problem === "compile-error" && staging.twin !== "buggy";
      return compilesWithBuggy ? judgeOnBuggyAlone(staging.diagnostics, signal) : graded(whyNotStaged(staging));
    }),
  );
  throwIfCancelled(cancelled);
  if (NEED_NO_CONTROL.includes(result.outcome)) return result;
  const control = { buggy, fixed, hidden, testFile: materials.ownTest, limits: task.limits };
  await requireWorkingTask(loaded, project, control, result.outcome === "not-behavioural" ? "watched" : "blind");
  return result;
}

/** Finds a use of reflection or the like in the tests. The project's own test files are trusted while unchanged. */
function introspectionIn({ target }: LoadedWitnessTask, tests: Files, { project }: Materials): string | undefined {
  const isNew = ([path, bytes]: [string, Uint8Array]): boolean =>
    !project.testNeeds.has(path) || !readClean(project, path).equals(bytes);
  return witnessOf(target).findIntrospection?.(new Map([...tests].filter(isNew)));
}
