import { isBaseline } from "../agents/baselines/names.js";
import type { Grade, Task } from "../core/task.js";
import { contestantKey, contestantName, type Trial } from "../core/trial.js";
import { kindNamed } from "../kinds/registry.js";
import type { SolveRate, SolveRates } from "../suites/solve-rates.js";
import type { Suite } from "../suites/suite.js";
import { compareText, groupBy, mean } from "../support/collections.js";

export const NO_RATES =
  "These runs have no graded trial to take solve rates from. oracle, nop and fuzzer do not count.";

/** Rates have this many significant digits, so that a sum's rounding error cannot put 0.3 outside a range that ends at 0.3. */
const DIGITS = 12;

/** Rates each task that an agent has a grade for. Every contestant weighs the same, however many samples it has. */
export async function rateTasks(suite: Suite, trials: Trial[]): Promise<SolveRates> {
  const counted = trials.filter((trial) => trial.status === "graded").filter((trial) => !isBaseline(trial));
  const byTask = groupBy(counted, ({ task }) => task);
  const rates = new Map<string, SolveRate>();
  for (const task of await suite.tasks(({ id }) => byTask.has(id))) {
    const ofTask = byTask.get(task.id) ?? [];
    const contestants = [...groupBy(ofTask, contestantKey).values()];
    const rateOfEach = contestants.map((samples) => mean(samples.map(({ grade }) => shareSolved(task, grade))));
    rates.set(task.id, {
      rate: Number(mean(rateOfEach).toPrecision(DIGITS)),
      trials: ofTask.length,
      contestants: contestants.map(([first]) => `${contestantName(first)} (${first.mode})`).sort(compareText),
    });
  }
  return rates;
}

/** Where a kind ranks by score, any gain is a pass, so passes would make every task look solved. */
function shareSolved(task: Task, grade: Grade): number {
  const { analysis, rankedBy } = kindNamed(task.kind);
  if (analysis.solved) return analysis.solved(task, grade);
  return rankedBy === "score" ? grade.normalized : Number(grade.passed);
}
