import { readFileSync } from "node:fs";
import type { Context } from "../../core/context.js";
import type { NewTask } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import { hitAny } from "../../execution/coverage/results.js";
import { coverageOf } from "../../languages/registry.js";
import { catchDrop } from "../making/drop.js";
import { type Goal, taskIdOf } from "./mining/candidates.js";
import { ReachDrop } from "./mining/drop.js";
import { endsCleanly, type Prover, withProver } from "./mining/proof.js";
import { screener } from "./mining/screen.js";
import { type Answer, packAnswer, type ReachTask } from "./task.js";

/** How many of the inputs that take a direction are tried as its reference. */
const TRIED_REFERENCES = 5;

interface ImportOptions {
  /** All the goals that will be imported, so that each reference is run once for all of them. */
  goals: Goal[];
  /** The paths of inputs that may prove tasks. */
  references: string[];
  /** Whether to keep goals in functions that the empty input enters. */
  startupCode: boolean;
}

type ImportedGoal =
  | { outcome: "refused"; reason: string }
  /** `doubt` says why the inputs that take the direction do not prove the task. */
  | ({ outcome: "imported"; doubt?: string } & NewTask<ReachTask>);

/** Makes a task of one goal, with the checks that a mined task passes. */
export type GoalImporter = (
  goal: Goal,
  labels: Pick<ReachTask, "importedFrom" | "inputFormat">,
) => Promise<ImportedGoal>;

/** Lends `work` an importer for the goals of one target. */
export async function withGoalImporter<T>(
  context: Context,
  target: Target,
  options: ImportOptions,
  work: (importGoal: GoalImporter) => Promise<T>,
): Promise<T> {
  const map = await coverageOf(target).programMap(context);
  const screen = screener(context, target, map, options);
  return withProver(context, target, map, async (prover) => {
    const inputsByGoal = await inputsTaking(options.goals, prover, options.references);
    return work(async (goal, { importedFrom, inputFormat }) => {
      const wording = await catchDrop(ReachDrop, screen(goal, prover));
      if (wording instanceof ReachDrop) return { outcome: "refused", reason: wording.detail };
      const { answer, doubt } = await firstProof(goal, prover, inputsByGoal.get(goal) ?? []);
      const { name, ...functionStart } = goal.source.site;
      const task: ReachTask = {
        id: taskIdOf(target, goal),
        kind: "reach",
        target: target.name,
        proven: answer !== undefined,
        importedFrom,
        function: name,
        functionStart,
        branch: goal.branch.site,
        direction: goal.direction,
        ...wording,
        policy: "imported",
        inputFormat: target.inputFormat ? undefined : inputFormat,
      };
      return { outcome: "imported", task, secrets: answer ? packAnswer(answer) : new Map(), doubt };
    });
  });
}

/**
 * For each goal, the first few inputs that take it. Only those that end cleanly can be references, so they come first.
 */
async function inputsTaking(goals: Goal[], prover: Prover, paths: string[]): Promise<Map<Goal, string[]>> {
  const searches = goals.map((goal) => ({
    goal,
    counters: goal.branch.counters(goal.direction),
    clean: [] as string[],
    unclean: [] as string[],
  }));
  for await (const [path, result] of prover.pinned.runAll(paths, (input) => readFileSync(input))) {
    if (!result) continue;
    for (const { counters, clean, unclean } of searches) {
      const found = endsCleanly(result) ? clean : unclean;
      if (found.length < TRIED_REFERENCES && hitAny(result, counters)) found.push(path);
    }
  }
  return new Map(searches.map(({ goal, clean, unclean }) => [goal, [...clean, ...unclean].slice(0, TRIED_REFERENCES)]));
}

/** Returns the answer from the first input that proves the goal, or else why the last one does not. */
async function firstProof(goal: Goal, prover: Prover, paths: string[]): Promise<{ answer?: Answer; doubt?: string }> {
  let doubt: string | undefined;
  for (const path of paths) {
    const proof = await catchDrop(ReachDrop, prover.prove(goal, readFileSync(path)));
    if (!(proof instanceof ReachDrop)) return { answer: proof };
    doubt = proof.detail;
  }
  return { doubt };
}
