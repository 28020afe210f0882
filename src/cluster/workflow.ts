// This file runs inside Temporal's own sandbox, and may import nothing else of ours.
import { ActivityCancellationType, proxyActivities } from "@temporalio/workflow";

export interface JobLimits {
  /** A worker that is silent for this long counts as dead. */
  silenceSeconds: number;
  /** Tries are limited so that a job which kills its workers does not go on to kill them all. */
  mostTries: number;
}

/** A job's own failure is a result, so Temporal tries again only when a worker is lost. */
export type Outcome = { result: unknown } | { failure: { name: string; message: string } };

/** One workflow for each job keeps every history short, however large the run. */
export function branchmarkJob(job: unknown, { silenceSeconds, mostTries }: JobLimits): Promise<Outcome> {
  const { perform } = proxyActivities<{ perform(job: unknown): Promise<Outcome> }>({
    // Jobs keep their own time limits.
    startToCloseTimeout: "365 days",
    heartbeatTimeout: silenceSeconds * 1000,
    retry: { maximumAttempts: mostTries, maximumInterval: "10 seconds" },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
  return perform(job);
}
