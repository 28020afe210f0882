import type { Stage, TestLimits } from "../../execution/project.js";
import { formatDuration } from "../../support/units.js";
import { type Judged, judge } from "./verdict.js";

/**
 * The time for all runs on the twins together, as a multiple of one run's wall time. By default that is 1,200 s, as
 * published. The runs on wrong code are not timed with them, since we choose how many there are.
 */
const WHOLE_IN_WALL_LIMITS = 4;

export type Judge = (stage: Stage) => Promise<Judged>;

/** `work` must give its stage the signal, which ends the runs when their time is up. */
export async function judgeInTime<T>(
  limits: TestLimits,
  cancelled: AbortSignal | undefined,
  work: (judge: Judge, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const seconds = WHOLE_IN_WALL_LIMITS * limits.wallSeconds;
  const clock = new AbortController();
  const timer = setTimeout(() => clock.abort(), seconds * 1000).unref();
  const stopClock = (): void => clearTimeout(timer);
  const timedJudge: Judge = async (stage) => {
    const verdict = await judge(stage, stopClock);
    if (!clock.signal.aborted) return verdict;
    const problem = `The test's runs took more than ${formatDuration(seconds)} together.`;
    return { outcome: "timeout", problem, lenient: verdict.lenient };
  };
  return work(timedJudge, AbortSignal.any(cancelled ? [clock.signal, cancelled] : [clock.signal])).finally(stopClock);
}
