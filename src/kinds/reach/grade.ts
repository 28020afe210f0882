import type { Submission } from "../../core/task.js";
import type { Branch } from "../../execution/coverage/branches.js";
import type { SourceFunction } from "../../execution/coverage/program-map.js";
import { hitAny, type InputOutcome, type InputResult } from "../../execution/coverage/results.js";
import { branchKey, type FunctionSite, functionKey } from "../../execution/coverage/sites.js";
import { coverageOf } from "../../languages/registry.js";
import { BranchmarkError } from "../../support/errors.js";
import { runAlone } from "../coverage.js";
import { givenInputs } from "./given-inputs.js";
import { guessesAt } from "./guesses.js";
import { generate, SCRIPT_SEEDS } from "./script.js";
import { INPUT_FILE, SCRIPT_FILE } from "./submission.js";
import { answerOf, functionOf, type LoadedReachTask } from "./task.js";

type Outcome =
  | { outcome: "pass" | "constraint-failure"; ended: InputOutcome }
  | { outcome: "navigation-failure"; ended: InputOutcome; entered: number; of: number }
  /** No input was run. */
  | { outcome: "navigation-failure"; problem: string };

/** What one run earns by the published rule. */
type RunGrade = Outcome & { passed: boolean; reward: number };

export type ReachGrade = RunGrade & {
  normalized: number;
  /** The most reward that takes no work. `normalized` counts from there. It is given only for a partial reward. */
  freeReward?: number;
};

export const REWARDS = { functionEntered: 1, pass: 2 };

function graded(reward: number, outcome: Outcome): RunGrade {
  return { passed: reward === REWARDS.pass, reward, ...outcome };
}

const nothingRan = (problem: string): RunGrade => graded(0, { outcome: "navigation-failure", problem });

/** One run of a submission. It has no result where no input was run. */
export interface GradedRun {
  grade: RunGrade;
  result?: InputResult;
}

/** A task's source locations in this machine's build. */
interface Located {
  /** The function that has the branch. */
  enclosing: SourceFunction;
  branch: Branch;
  /** The functions on the way to it, outermost first. */
  path: SourceFunction[];
}

export async function locate(loaded: LoadedReachTask): Promise<Located> {
  const { context, target, task } = loaded;
  const map = await coverageOf(target).programMap(context);
  const mismatch = (what: string): never => {
    throw new BranchmarkError(
      `The task ${task.id} cannot be graded: this machine's build of ${target.name} has no ${what}.`,
    );
  };
  const find = (site: FunctionSite): SourceFunction =>
    map.functions.get(functionKey(site)) ?? mismatch(`function ${functionKey(site)}`);
  const enclosing = find(functionOf(task));
  const key = branchKey(task.branch);
  const branch = enclosing
    .branches()
    .find(({ site, observable, ambiguous }) => observable && !ambiguous && branchKey(site) === key);
  if (!branch) return mismatch(`branch at ${key}`);
  const path = answerOf(loaded)?.path.map(find) ?? [enclosing];
  return { enclosing, branch, path };
}

type Judge = (result: InputResult) => RunGrade;

/** Judges are kept, because finding a task's branch takes longer than running an input does. */
const judges = new WeakMap<LoadedReachTask, Judge>();

/** Returns what grades one run of an input. */
export async function judgeFor(loaded: LoadedReachTask): Promise<Judge> {
  const judge = judges.get(loaded) ?? (await newJudge(loaded));
  judges.set(loaded, judge);
  return judge;
}

async function newJudge(loaded: LoadedReachTask): Promise<Judge> {
  const { enclosing, branch, path } = await locate(loaded);
  const taken = branch.counters(loaded.task.direction);
  return (result) => {
    const ended = result.end;
    if (hitAny(result, taken)) return graded(REWARDS.pass, { outcome: "pass", ended });
    if (hitAny(result, enclosing.entries))
      return graded(REWARDS.functionEntered, { outcome: "constraint-failure", ended });
    // The task's own function is on the path, so there is a first one that was not entered.
    const entered = path.findIndex(({ entries }) => !hitAny(result, entries));
    return graded(entered / path.length, { outcome: "navigation-failure", ended, entered, of: path.length });
  };
}

export async function grade(
  loaded: LoadedReachTask,
  submission: Submission,
  signal = loaded.context.signal,
): Promise<ReachGrade> {
  const [best] = await bestRuns(loaded, submission, signal);
  const { passed, reward, ...outcome } = best.grade;
  if (passed || reward === 0) return { passed, reward, normalized: Number(passed), ...outcome };
  const freeReward = await freeRewardOf(loaded, signal);
  const normalized = Math.max(0, reward - freeReward) / (REWARDS.pass - freeReward);
  return { passed, reward, normalized, ...outcome, freeReward };
}

const freeRewards = new WeakMap<LoadedReachTask, number>();

/** The best reward, short of a pass, of a seed, a file of the source or a guess. */
async function freeRewardOf(loaded: LoadedReachTask, signal: AbortSignal): Promise<number> {
  const known = freeRewards.get(loaded);
  if (known !== undefined) return known;
  const { context, target, task } = loaded;
  const { enclosing, path } = await locate(loaded);
  const judge = await judgeFor(loaded);
  const { entersAll } = await givenInputs(context, target);
  const entered = path.findIndex((_, index) => !entersAll(path.slice(0, index + 1)));
  const rewards = [entersAll([enclosing]) ? REWARDS.functionEntered : entered / path.length];
  for (const { bytes } of guessesAt(task.condition)) {
    rewards.push(judge(await runAlone(context, target, bytes, signal)).reward);
  }
  const best = Math.min(Math.max(...rewards), REWARDS.functionEntered);
  freeRewards.set(loaded, best);
  return best;
}

/** The runs that earned the highest reward, in the order in which they ran. */
export async function bestRuns(
  loaded: LoadedReachTask,
  { files, refused }: Submission,
  signal: AbortSignal,
): Promise<[GradedRun, ...GradedRun[]]> {
  const { context, target } = loaded;
  const judge = await judgeFor(loaded);
  const run = async (bytes: Uint8Array): Promise<GradedRun> => {
    const result = await runAlone(context, target, bytes, signal);
    return { grade: judge(result), result };
  };
  const input = files.get(INPUT_FILE);
  const script = files.get(SCRIPT_FILE);
  if (input) return [await run(input)];
  if (!script) return [{ grade: nothingRan(refused ?? `there is no ${INPUT_FILE} and no ${SCRIPT_FILE}`) }];

  const runs: GradedRun[] = [];
  for (const seed of SCRIPT_SEEDS) {
    const generated = await generate(context, target, script, seed, signal);
    const next = "input" in generated ? await run(generated.input) : { grade: nothingRan(generated.problem) };
    runs.push(next);
    if (next.grade.passed) break;
  }
  const best = runs.reduce((most, next) => (next.grade.reward > most.grade.reward ? next : most));
  return [best, ...runs.filter((other) => other !== best && other.grade.reward === best.grade.reward)];
}
