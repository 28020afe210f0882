import type { Executor } from "../../execution/coverage/executor.js";
import type { InputResult } from "../../execution/coverage/results.js";
import { bytesOf } from "../../support/text.js";

/** What one run counted. */
export type Counts = Pick<InputResult, "indices" | "counts">;

/**
 * Work is the sum of a run's counters, which unlike its time is the same on every machine. A run with more than this
 * beyond the empty input's is too slow to keep.
 */
const MOST_WORK_IN_A_RUN = 20e6;
/** Starting a run costs about as much as this. */
const WORK_OF_A_START = 200e3;

/** Runs texts through the coverage build, and adds up the work. */
export class ProbeRunner {
  work = 0;
  private idleWork: number | undefined;

  constructor(private readonly executor: Executor) {}

  /** Returns undefined if the run crashed or was too slow. The first call must be for the empty input. */
  async run(text: string): Promise<Counts | undefined> {
    const result = await this.executor.tryRun(bytesOf(text));
    const work = result?.counts.reduce((total, count) => total + count, 0) ?? 0;
    this.idleWork ??= work;
    const mostWork = this.idleWork + MOST_WORK_IN_A_RUN;
    const hasEnded = result?.end.outcome === "ok" || result?.end.outcome === "exit";
    const isSound = hasEnded && work <= mostWork;
    this.work += WORK_OF_A_START + (isSound ? work : mostWork);
    return isSound ? result : undefined;
  }
}

export function countOf({ indices, counts }: Counts, counter: number): number {
  return counts[indices.indexOf(counter)] ?? 0;
}
