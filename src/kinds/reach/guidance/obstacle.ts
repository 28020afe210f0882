import type { Step } from "../../../execution/coverage/contract.js";
import { closure } from "../../../support/collections.js";

export type Cause = "other-way" | "short-circuit" | "turned-away" | "interrupted" | "unknown";

/** What kept a run from a branch. */
export interface Obstacle {
  cause: Cause;
  /** The counters of the outcomes that are to blame. The run raised each of them. */
  outcomes: number[];
  /** The number of steps from there to the branch. */
  distance: number;
}

export const UNKNOWN: Obstacle = { cause: "unknown", outcomes: [], distance: Number.POSITIVE_INFINITY };

type Raised = (counter: number) => boolean;

/**
 * Finds what stopped a run that entered a function and never decided the branch whose outcomes are `goal`. Counters
 * have no order in time, so where there are several obstacles this gives the nearest to the branch.
 */
export function findObstacle(
  steps: Step[],
  goal: Step[],
  raised: Raised,
  isBranch: (counter: number) => boolean,
): Obstacle {
  const run = new Run(steps, goal, raised);
  const blame = (cause: Cause, taken: Step[], distance: number): Obstacle => {
    const own = countersOf(taken);
    const outcomes = own.every(isBranch) ? own : run.operandsBehind(taken);
    return outcomes.length > 0 ? { cause, outcomes, distance } : UNKNOWN;
  };
  /** The forks on the way that the run decided, each with its distance from the branch. */
  const decidedForks = new Map<number[], number>();
  let endlessLoop: { obstacle: Obstacle; body: Step[] } | undefined;
  for (const [step, distance] of run.approach()) {
    if (run.ran(step)) {
      if (!run.stalledAfter(step)) return UNKNOWN;
      return { cause: "interrupted", outcomes: step.fork ? countersOf([step]) : [], distance };
    }
    if (!step.fork || !run.decided(step.fork) || decidedForks.has(step.fork)) continue;
    decidedForks.set(step.fork, distance);
    const away = run.turns(step.fork);
    if (away.length === 0) continue;
    const obstacle = blame(run.chain.has(step) ? "short-circuit" : "turned-away", away, distance);
    const loopWentOn = away.some(({ role }) => role === "loop");
    if (!loopWentOn) return obstacle;
    // Whatever left the loop early explains more than the loop does, so the loop is only the last resort.
    endlessLoop ??= { obstacle, body: away };
  }
  for (const [fork, distance] of decidedForks) {
    const exit = run.exitAfter(fork);
    if (exit.length > 0) return blame("turned-away", exit, distance);
  }
  if (!endlessLoop || endlessLoop.obstacle === UNKNOWN) return UNKNOWN;
  // The loop neither ended nor was left, so the run hung in it or never came back from a call.
  const stalled = run.stalledWithin(endlessLoop.body);
  return { ...endlessLoop.obstacle, cause: "interrupted", ...(stalled && { outcomes: countersOf([stalled]) }) };
}

const countersOf = (steps: Step[]): number[] => [...new Set(steps.flatMap(({ counter }) => counter ?? []))];

/** The steps on one side of `start`, up to and including the first that have a counter. */
function upToCounters(start: Step[], side: "next" | "previous"): Step[] {
  const first = start.flatMap((step) => step[side]);
  return [...closure(first, (step) => (step.counter === undefined ? step[side] : []))];
}

/** One run, laid over a function's graph. */
class Run {
  /** The steps that nothing but operands of `&&` and `||` separates from the branch. */
  readonly chain: Set<Step>;

  constructor(
    private readonly steps: Step[],
    private readonly goal: Step[],
    private readonly raised: Raised,
  ) {
    this.chain = this.leadingToGoal(({ role }) => role === "operand" || role === "join");
  }

  ran({ counter }: Step): boolean {
    return counter !== undefined && this.raised(counter);
  }

  decided(fork: number[]): boolean {
    return fork.some(this.raised);
  }

  /** Goes back from the branch as far as the code that ran, and gives each step's distance, the nearest first. */
  approach(): Map<Step, number> {
    const distances = new Map(this.goal.map((step) => [step, 0]));
    for (const [step, distance] of distances) {
      if (this.ran(step) || (step.fork && this.decided(step.fork))) continue;
      for (const previous of step.previous) {
        if (!distances.has(previous)) distances.set(previous, distance + 1);
      }
    }
    return distances;
  }

  /** Whether every way on from this step has a counter, and the run raised none of them. */
  stalledAfter(step: Step): boolean {
    return upToCounters([step], "next").every((later) =>
      later.counter === undefined ? later.next.length > 0 : !this.ran(later),
    );
  }

  /** An outcome that the run took from `start` on, and after which it stalled. */
  stalledWithin(start: Step[]): Step | undefined {
    const reached = closure(start, ({ next }) => next.filter((step) => step.counter === undefined || this.ran(step)));
    return [...reached].find((step) => step.fork && step.role !== "loop" && this.stalledAfter(step));
  }

  /** The outcomes that the run took, and that cannot lead to the branch unless this fork is decided again. */
  turns(fork: number[]): Step[] {
    const open = this.leadingToGoal((step) => step.fork !== fork);
    return this.taken(fork).filter(({ next }) => !next.some((step) => open.has(step)));
  }

  /** The outcomes of a later fork with which the run left for good the code that could still lead to the branch. */
  exitAfter(fork: number[]): Step[] {
    const open = this.leadingToGoal(() => true);
    const isOnTheWay = (step: Step): boolean => step.fork !== fork && (step.counter === undefined || this.ran(step));
    const later = closure(this.taken(fork), (step) => (open.has(step) ? step.next.filter(isOnTheWay) : []));
    const exit = [...later].find((step) => step.fork && !open.has(step))?.fork;
    return exit ? this.taken(exit).filter((step) => !open.has(step)) : [];
  }

  /**
   * A loop tests the joined value of `a && b`, which is no branch of the source. If that value never changed, each
   * operand that ended the chain gave it.
   */
  operandsBehind(outcomes: Step[]): number[] {
    const siblings = this.steps.filter(({ fork }) => fork === outcomes[0]?.fork);
    const body = siblings.find(({ role }) => role === "loop");
    if (!body?.previous.every(({ role }) => role === "join")) return [];
    if (countersOf(siblings.filter((step) => this.ran(step))).length > 1) return [];
    return countersOf(upToCounters([body], "previous").filter((step) => this.ran(step)));
  }

  private taken(fork: number[]): Step[] {
    return this.steps.filter((step) => step.fork === fork && this.ran(step));
  }

  private leadingToGoal(passable: (step: Step) => boolean): Set<Step> {
    return closure(this.goal, (step) => step.previous.filter(passable));
  }
}
