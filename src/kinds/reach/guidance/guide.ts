import type { Branch } from "../../../execution/coverage/branches.js";
import type { SourceFunction } from "../../../execution/coverage/program-map.js";
import { hitAny, type InputOutcome, type InputResult } from "../../../execution/coverage/results.js";
import { coverageOf } from "../../../languages/registry.js";
import { distinctBy } from "../../../support/collections.js";
import { inView } from "../../../targets/source-view.js";
import { type GradedRun, locate } from "../grade.js";
import type { LoadedReachTask } from "../task.js";
import { type Condition, type Direction, describeDirection, directionsByCounter } from "./conditions.js";
import { type Cause, findObstacle, type Obstacle, UNKNOWN } from "./obstacle.js";

interface Guard {
  cause: Cause;
  conditions?: Condition[];
  /** How many more there are, as when a switch in a loop chose many labels. */
  omitted?: number;
}

export type Guidance =
  | { deepestFunction: { name: string; place: string } | null; guard?: Guard; ended?: InputOutcome }
  | { problem: string };

const LISTED_CONDITIONS = 8;

/** Describes one of the runs that earned a submission's reward: the one that came nearest to the branch. */
export async function guide(loaded: LoadedReachTask, runs: [GradedRun, ...GradedRun[]]): Promise<Guidance> {
  const { enclosing, branch, path } = await locate(loaded);
  const { grade } = runs.find(({ result }) => result) ?? runs[0];
  if ("problem" in grade) return { problem: grade.problem };
  const deepest = grade.outcome === "navigation-failure" ? path[grade.entered - 1] : enclosing;
  const deepestFunction = deepest
    ? { name: deepest.site.name, place: `${inView(loaded.target, deepest.site.file)}:${deepest.site.line}` }
    : null;
  const unusual = (ended: InputOutcome): { ended?: InputOutcome } => (ended.outcome === "ok" ? {} : { ended });
  if (grade.outcome !== "constraint-failure") return { deepestFunction, ...unusual(grade.ended) };

  const directions = directionsByCounter(enclosing);
  let nearest: { guard: Guard; distance: number; ended: InputOutcome } = {
    guard: { cause: "unknown" },
    distance: UNKNOWN.distance,
    ended: grade.ended,
  };
  for (const result of runs.flatMap((run) => run.result ?? [])) {
    for (const obstacle of await obstaclesOf(loaded, enclosing, branch, directions, result)) {
      if (obstacle.distance >= nearest.distance) continue;
      const guard = await describe(loaded, obstacle, directions);
      if (guard) nearest = { guard, distance: obstacle.distance, ended: result.end };
    }
  }
  return { deepestFunction, guard: nearest.guard, ...unusual(nearest.ended) };
}

/** Each instantiation has a graph and counters of its own, and so an obstacle of its own. */
async function obstaclesOf(
  { context, target }: LoadedReachTask,
  enclosing: SourceFunction,
  branch: Branch,
  directions: Map<number, Direction>,
  result: InputResult,
): Promise<Obstacle[]> {
  const raised = (counter: number): boolean => hitAny(result, [counter]);
  const own = new Set([...branch.counters(true), ...branch.counters(false)]);
  const taken = [...own].filter(raised);
  if (taken.length > 0) return [{ cause: "other-way", outcomes: taken, distance: 0 }];
  const flows = await Promise.all(
    enclosing.instantiations.map((copy) => coverageOf(target).controlFlow(context, copy)),
  );
  return flows.map((steps) => {
    const goal = steps.filter(({ counter }) => counter !== undefined && own.has(counter));
    return findObstacle(steps, goal, raised, (counter) => directions.has(counter));
  });
}

async function describe(
  loaded: LoadedReachTask,
  { cause, outcomes }: Obstacle,
  directions: Map<number, Direction>,
): Promise<Guard | undefined> {
  const described = await Promise.all(
    outcomes.flatMap((counter) => directions.get(counter) ?? []).map((taken) => describeDirection(loaded, taken)),
  );
  // Instantiations of a template repeat a condition.
  const quotable = described.filter((condition) => condition !== undefined);
  const conditions = distinctBy(quotable, (condition) => JSON.stringify(condition));
  if (conditions.length === 0) return cause === "interrupted" || cause === "other-way" ? { cause } : undefined;
  const omitted = conditions.length - LISTED_CONDITIONS;
  return { cause, conditions: conditions.slice(0, LISTED_CONDITIONS), ...(omitted > 0 && { omitted }) };
}
