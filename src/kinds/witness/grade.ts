import type { Files, Submission } from "../../core/task.js";
import type { Staging } from "../../execution/project.js";
import { witnessOf } from "../../languages/registry.js";
import { throwIfCancelled } from "../../support/errors.js";
import { formatDuration } from "../../support/units.js";
import type { Materials } from "./materials.js";
import { buildTwin, materialsOf, readClean } from "./materials.js";
import { readRun } from "./reading.js";
import { requireWorkingTask } from "./reference.js";
import { sortSubmission } from "./submission.js";
import type { Held } from "./task.js";
import { judge, type Verdict } from "./verdict.js";

/** All runs on the twins together. By default that is 1,200 s, as published. How many runs on wrong code follow is our doing. */
const WHOLE_IN_WALL_LIMITS = 4;

/** A runner that is broken gives none of these. */
const NEED_NO_CONTROL: Outcome["outcome"][] = ["exposed", "not-exposed", "forbidden-edit", "passes-on-wrong-code"];

type Outcome = Verdict | { outcome: "forbidden-edit" | "compile-error" | "fails-on-fixed-code"; problem: string };

export type WitnessGrade = Outcome & {
  passed: boolean;
  reward: 0 | 1;
  normalized: 0 | 1;
  /** Whether the published rule accepts it: it changes only tests, compiles, and fails on the buggy code. */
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

export async function grade(loaded: Held, submission: Submission, cancelled?: AbortSignal): Promise<WitnessGrade> {
  const { task } = loaded;
  const materials = await materialsOf(loaded);
  const sorted = sortSubmission(task, materials, submission);
  if ("outcome" in sorted) return graded(sorted);

  const { project, hidden } = materials;
  const buggy = await buildTwin(loaded, materials, "buggy");
  const fixed = await buildTwin(loaded, materials, "fixed");
  const seconds = WHOLE_IN_WALL_LIMITS * task.limits.wallSeconds;
  const clock = new AbortController();
  const deadline = clock.signal;
  const timer = setTimeout(() => clock.abort(), seconds * 1000).unref();
  const stopClock = (): void => clearTimeout(timer);
  const signal = AbortSignal.any(cancelled ? [deadline, cancelled] : [deadline]);
  const setup = { buggy, hidden, submitted: sorted.tests, testFile: task.testPath, limits: task.limits, signal };
  const result = await project.stage({ ...setup, fixed }, async (staging) => {
    if (staging.staged) {
      const verdict = await judge(staging.stage, stopClock);
      const looks =
        task.unlikeTwins && verdict.outcome === "exposed" && introspectionIn(loaded, sorted.tests, materials);
      if (looks)
        return graded({ outcome: "not-behavioural", problem: `${looks}, which this task forbids.`, lenient: true });
      const problem = `The test's runs took more than ${formatDuration(seconds)} together.`;
      return graded(deadline.aborted ? { outcome: "timeout", problem, lenient: verdict.lenient } : verdict);
    }
    if (staging.problem !== "compile-error" || staging.twin === "buggy") return graded(whyNotStaged(staging));
    const lenient = await project.stage(
      setup,
      async (alone) => alone.staged && readRun(await alone.stage.run("buggy")).result === "failed",
    );
    const problem = `The test does not compile with the fixed code:\n${staging.diagnostics}`;
    return graded(lenient ? { outcome: "fails-on-fixed-code", problem, lenient } : { outcome: "not-exposed" });
  });
  stopClock();
  throwIfCancelled(cancelled);
  if (NEED_NO_CONTROL.includes(result.outcome)) return result;
  const own = { buggy, fixed, hidden, testFile: task.testPath, limits: task.limits };
  await requireWorkingTask(loaded, project, own, result.outcome === "not-behavioural" ? "watched" : "blind");
  return result;
}

/** The project's own test files are taken on trust, as long as they are unchanged. */
function introspectionIn({ target }: Held, tests: Files, { project }: Materials): string | undefined {
  const isNew = ([path, bytes]: [string, Uint8Array]): boolean =>
    !project.testNeeds.has(path) || !readClean(project, path).equals(bytes);
  return witnessOf(target).findIntrospection?.(new Map([...tests].filter(isNew)));
}
