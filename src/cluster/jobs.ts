import { z } from "zod";
import { performTrial, TrialJob } from "../runs/trial-job.js";
import { performUnit, UnitJob } from "../suites/unit-job.js";
import { FatalError } from "../support/errors.js";
import { packageVersion } from "../support/package-files.js";
import { validate } from "../support/validation.js";
import type { OpenContext, WorkerSettings } from "./worker-options.js";

const Job = z.discriminatedUnion("type", [TrialJob, UnitJob]);

/** A worker outlives many runs, so it closes its context, and the executors in it, after this long without a job. */
const IDLE_MS = 60_000;

/** Performs the jobs that a worker is given. It knows nothing of Temporal. */
export class Jobs {
  private sharedContext: ReturnType<OpenContext> | undefined;
  private closing: Promise<unknown> = Promise.resolve();
  private idleTimer: NodeJS.Timeout | undefined;
  private active = 0;

  constructor(
    private readonly open: OpenContext,
    private readonly options: WorkerSettings,
    private readonly stopped: AbortSignal,
  ) {}

  async perform(given: unknown, signal: AbortSignal): Promise<unknown> {
    const mismatch = (problem: string): Error =>
      new FatalError(`It has Branchmark ${packageVersion()}, which cannot read this job (${problem}).`);
    const job = validate(Job, given, mismatch);
    clearTimeout(this.idleTimer);
    this.active++;
    try {
      if (job.type === "trial") {
        this.sharedContext ??= this.open(this.stopped);
        return await performTrial(this.sharedContext, job, this.options.baseUrls, signal);
      }
      // A unit is stopped through its context, which would spoil a shared one for other jobs.
      const context = this.open(signal);
      const shareOfJobs = (): number => Math.ceil(this.options.jobs / this.active);
      return await performUnit(context, job, shareOfJobs).finally(() => context.close());
    } finally {
      this.active--;
      if (this.active === 0) this.idleTimer = setTimeout(() => this.close().catch(() => {}), IDLE_MS);
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.idleTimer);
    this.closing = Promise.allSettled([this.closing, this.sharedContext?.close()]);
    this.sharedContext = undefined;
    await this.closing;
  }
}
