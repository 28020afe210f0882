import { availableParallelism } from "node:os";

/** Has other machines do jobs. They see the suite and the run at the same paths as this one. */
export interface Dispatch {
  /**
   * Resolves to the job's result, or throws its failure. Both are plain JSON, and neither may hold a key. A job that is
   * under way with the same `id` is joined, and one whose worker dies is done again.
   */
  send(id: string, job: { type: "trial" | "unit" }, signal: AbortSignal): Promise<unknown>;
}

const DISPATCHED_JOBS = 64;

/** How many jobs to do at a time, unless the request says. */
export const defaultJobs = (dispatched: unknown): number => (dispatched ? DISPATCHED_JOBS : availableParallelism());
