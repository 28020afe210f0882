import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { hostname } from "node:os";
import { join } from "node:path";
import { Context as Activity, CancelledFailure } from "@temporalio/activity";
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import type { Context } from "../core/context.js";
import { Interrupted, messageOf } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { packageFile } from "../support/package-files.js";
import { accessTo, serverFailure } from "./connection.js";
import { connect } from "./dispatcher.js";
import { Jobs } from "./jobs.js";
import type { OpenContext, WorkerSettings } from "./worker-options.js";
import type { Outcome } from "./workflow.js";

/** Heartbeats are frequent because a cancellation arrives only as the answer to one. */
const HEARTBEATS_PER_TIMEOUT = 6;
const logger = new DefaultLogger("ERROR");

/** A process has one runtime, and can set it up only once. */
let isRuntimeInstalled = false;

function installRuntime(): void {
  if (isRuntimeInstalled) return;
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: { core: "ERROR" } } } });
  isRuntimeInstalled = true;
}

/** Takes jobs from a Temporal queue until the context is cancelled, and returns how many it finished. */
export async function runWorker(
  context: Context,
  options: WorkerSettings,
  open: OpenContext,
): Promise<{ jobs: number }> {
  // A client checks the server first, since the worker's own connection would go on trying for minutes.
  const client = await connect(options);
  await client.connection.close();
  installRuntime();
  const { namespace, connection: settings } = await accessTo(options);
  const connection = await NativeConnection.connect(settings);
  const jobs = new Jobs(open, options, context.signal);
  let done = 0;

  const perform = async (job: unknown): Promise<Outcome> => {
    const activity = Activity.current();
    const heartbeatMs = Number(activity.info.heartbeatTimeoutMs) / HEARTBEATS_PER_TIMEOUT;
    const heartbeats = setInterval(() => activity.heartbeat(), heartbeatMs);
    const signal = AbortSignal.any([activity.cancellationSignal, context.signal]);
    try {
      const result = await jobs.perform(job, signal);
      done++;
      return { result };
    } catch (error) {
      // To Temporal, a worker that shuts down has failed, so another gets the job.
      if (context.signal.aborted) throw new Interrupted(`The worker on ${hostname()} was stopped.`);
      if (signal.aborted) throw new CancelledFailure("Cancelled.");
      context.progress({ type: "note", text: messageOf(error) });
      const name = error instanceof Error ? error.name : "Error";
      return { failure: { name, message: `The worker on ${hostname()} says: ${messageOf(error)}` } };
    } finally {
      clearInterval(heartbeats);
    }
  };

  try {
    const worker = await Worker.create({
      connection,
      namespace,
      taskQueue: options.queue,
      activities: { perform },
      workflowBundle: { codePath: await workflowBundle(context) },
      maxConcurrentActivityTaskExecutions: options.jobs,
      maxHeartbeatThrottleInterval: "500 ms",
      // A history of one activity is cheap to replay, and a cached workflow would first wait for its dead worker.
      maxCachedWorkflows: 0,
    });
    context.progress({ type: "note", text: `Serving the queue ${options.queue} at ${options.temporal}.` });
    const untilCancelled = async (): Promise<void> => {
      if (!context.signal.aborted) await once(context.signal, "abort");
    };
    await worker.runUntil(untilCancelled).catch((error: unknown) => {
      throw serverFailure(options, error);
    });
    return { jobs: done };
  } finally {
    await jobs.close();
    await connection.close();
  }
}

async function workflowBundle(context: Context): Promise<string> {
  const workflowsPath = packageFile("dist/cluster/workflow.js");
  const { version } = createRequire(import.meta.url)("@temporalio/worker/package.json") as { version: string };
  const key = digestOf([version, await readFile(workflowsPath, "utf8")]).slice(0, 16);
  const dir = await context.cache.entry("workflows", key, async (dir) => {
    const { code } = await bundleWorkflowCode({ workflowsPath, logger });
    await writeFile(join(dir, "bundle.js"), code);
  });
  return join(dir, "bundle.js");
}
