import type { TaskInHand } from "../../core/kind.js";
import type { NativeTarget } from "../../core/target.js";
import type { Submission } from "../../core/task.js";
import { programMap, type SourceFunction } from "../../execution/native/coverage/program-map.js";
import { branchKey, type FunctionSite, functionKey } from "../../execution/native/coverage/sites.js";
import { sharedExecutor } from "../../execution/native/executor.js";
import { hitAny, type InputOutcome, type InputResult } from "../../execution/native/protocol.js";
import { BranchmarkError } from "../../support/errors.js";
import { generate, SCRIPT_SEEDS } from "./script.js";
import { INPUT_FILE, SCRIPT_FILE } from "./submission.js";
import { answerOf, functionOf, type ReachTask } from "./task.js";

type Outcome =
  | { outcome: "pass" | "constraint-failure"; ended: InputOutcome }
  | { outcome: "navigation-failure"; ended: InputOutcome; entered: number; of: number }
  /** No input was run. */
  | { outcome: "navigation-failure"; problem: string };

export type ReachGrade = Outcome & { passed: boolean; reward: number; normalized: number };

function graded(reward: number, outcome: Outcome): ReachGrade {
  return { passed: reward === 2, reward, normalized: reward / 2, ...outcome };
}

const nothingRan = (problem: string): ReachGrade => graded(0, { outcome: "navigation-failure", problem });

/** Finds the task's source locations in this machine's build, and returns what grades one run of an input. */
export async function judgeFor(
  held: TaskInHand<ReachTask, NativeTarget>,
): Promise<(result: InputResult) => ReachGrade> {
  const { context, target, task } = held;
  const map = await programMap(context, target);
  const mismatch = (what: string): never => {
    throw new BranchmarkError(
      `The task ${task.id} cannot be graded: this machine's build of ${target.name} has no ${what}.`,
    );
  };
  const find = (site: FunctionSite): SourceFunction =>
    map.functions.get(functionKey(site)) ?? mismatch(`function ${functionKey(site)}`);
  const home = find(functionOf(task));
  const key = branchKey(task.branch);
  const branch = home
    .branches()
    .find(({ site, observable, ambiguous }) => observable && !ambiguous && branchKey(site) === key);
  const taken = (branch ?? mismatch(`branch at ${key}`)).counters(task.direction);
  const path = answerOf(held)?.path.map(find) ?? [home];

  return (result) => {
    const ended = result.end;
    if (hitAny(result, taken)) return graded(2, { outcome: "pass", ended });
    if (hitAny(result, home.entries)) return graded(1, { outcome: "constraint-failure", ended });
    // The task's own function is on the path, so there is a first one that was not entered.
    const entered = path.findIndex(({ entries }) => !hitAny(result, entries));
    return graded(entered / path.length, { outcome: "navigation-failure", ended, entered, of: path.length });
  };
}

export async function grade(
  held: TaskInHand<ReachTask, NativeTarget>,
  { files, refused }: Submission,
  signal = held.context.signal,
): Promise<ReachGrade> {
  const { context, target } = held;
  const judge = await judgeFor(held);
  const executor = await sharedExecutor(context, target);
  const [input, script] = [files.get(INPUT_FILE), files.get(SCRIPT_FILE)];
  if (input) return judge(await executor.run(input));
  if (!script) return nothingRan(refused ?? `there is no ${INPUT_FILE} and no ${SCRIPT_FILE}`);

  const grades: ReachGrade[] = [];
  for (const seed of SCRIPT_SEEDS) {
    const generated = await generate(context, target, script, seed, signal);
    grades.push("input" in generated ? judge(await executor.run(generated.input)) : nothingRan(generated.problem));
    if (grades.at(-1)?.passed) break;
  }
  return grades.reduce((best, next) => (next.reward > best.reward ? next : best));
}
