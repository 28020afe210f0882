import { z } from "zod";
import type { Context } from "../core/context.js";
import type { Dispatch } from "../core/dispatch.js";
import { UsageError } from "../support/errors.js";
import { Duration, validate } from "../support/validation.js";
import { Cluster, importWithTemporal } from "./connection.js";
import { type OpenContext, type WorkerOptions, WorkerSettings } from "./worker-options.js";

const DispatchOptions = Cluster.extend({
  /** A worker that is silent for this long counts as dead, and its jobs go to others. */
  workerTimeout: Duration.pipe(z.number().min(3, "must be 3s or more")).default(30),
});
export type ClusterOptions = Partial<z.input<typeof DispatchOptions>>;

const usageError = (problems: string): Error => new UsageError(problems);

/** Gives `work` the rest of the request, and a way to the workers if it names a server. */
export async function maybeDispatched<Request extends ClusterOptions, T>(
  context: Context,
  { temporal, queue, workerTimeout, ...rest }: Request,
  work: (rest: Request, dispatch?: Dispatch) => Promise<T>,
): Promise<T> {
  if (temporal === undefined) {
    if ((queue ?? workerTimeout) !== undefined) throw new UsageError("--queue and --worker-timeout need --temporal.");
    return work(rest as Request);
  }
  const cluster = validate(DispatchOptions, { temporal, queue, workerTimeout }, usageError);
  const { withDispatcher } = await importWithTemporal(import("./dispatcher.js"));
  return withDispatcher(context, cluster, (dispatch) => work(rest as Request, dispatch));
}

/** Does jobs until the context is cancelled. `open` makes the contexts that they run in. */
export async function work(context: Context, options: WorkerOptions, open: OpenContext): Promise<{ jobs: number }> {
  const settings = validate(WorkerSettings, options, usageError);
  const { runWorker } = await importWithTemporal(import("./worker.js"));
  return runWorker(context, settings, open);
}
