import { availableParallelism } from "node:os";
import { z } from "zod";
import type { Context } from "../core/context.js";
import { Count } from "../support/validation.js";
import { Cluster } from "./connection.js";

export const WorkerSettings = z.strictObject({
  ...Cluster.shape,
  /** How many jobs run at a time. The default is one for each core. */
  jobs: Count.default(availableParallelism()),
  /** Endpoints that may get this worker's keys, beside those that its variables name. */
  baseUrls: z.array(z.string()).default([]),
});
export type WorkerOptions = z.input<typeof WorkerSettings>;
export type WorkerSettings = z.output<typeof WorkerSettings>;

export type OpenContext = (signal: AbortSignal) => Context & { close(): Promise<void> };
