import { ActivityFailure, Client, Connection, isGrpcServiceError, WorkflowFailedError } from "@temporalio/client";
import type { Context } from "../core/context.js";
import type { Dispatch } from "../core/dispatch.js";
import { BranchmarkError, FatalError, Interrupted, throwIfCancelled, UsageError } from "../support/errors.js";
import { accessTo, type Cluster, CONNECT_MS, serverFailure } from "./connection.js";
import type { branchmarkJob, Outcome } from "./workflow.js";

const MAX_TRIES = 10;
/** Temporal's number for the type of queue that holds activities. */
const ACTIVITY_QUEUE = 2;
/** A worker's error arrives as a name and a message. These errors are thrown again as what they were. */
const RETHROWN_ERRORS = [FatalError, UsageError, Interrupted];

type DispatchSettings = Cluster & { workerTimeout: number };

/** Connects, and checks the namespace. The caller closes the connection. */
export async function connect(cluster: Cluster): Promise<Client> {
  const { namespace, connection: options } = await accessTo(cluster);
  const connection = Connection.lazy({ ...options, connectTimeout: CONNECT_MS });
  try {
    await connection.ensureConnected();
    await connection.withDeadline(Date.now() + CONNECT_MS, () =>
      connection.workflowService.describeNamespace({ namespace }),
    );
  } catch (error) {
    await connection.close();
    throw serverFailure(cluster, error);
  }
  return new Client({ connection, namespace });
}

/** Gives `work` a way to send jobs to the workers, for as long as it runs. */
export async function withDispatcher<T>(
  context: Context,
  cluster: DispatchSettings,
  work: (dispatch: Dispatch) => Promise<T>,
): Promise<T> {
  const client = await connect(cluster);
  const send: Dispatch["send"] = async (id, job, signal) => {
    let outcome: Outcome | undefined;
    // A job that we joined may have been cancelled by the command that sent it, and is then sent again.
    while (!outcome) {
      throwIfCancelled(signal);
      outcome = await startOrJoin(client, cluster, `branchmark/${id}`, job, signal);
    }
    if ("result" in outcome) return outcome.result;
    const { name, message } = outcome.failure;
    const ErrorType = RETHROWN_ERRORS.find((type) => type.name === name) ?? BranchmarkError;
    throw new ErrorType(message);
  };

  try {
    await warnIfNoWorker(context, client, cluster);
    return await work({ send });
  } catch (error) {
    const isFromServer = isGrpcServiceError(error) || (error instanceof Error && isGrpcServiceError(error.cause));
    throw isFromServer ? serverFailure(cluster, error) : error;
  } finally {
    await client.connection.close();
  }
}

/** Starts a job, or joins the one that has its id, and waits for it. Resolves to undefined if it was cancelled. */
async function startOrJoin(
  client: Client,
  { queue, workerTimeout }: DispatchSettings,
  workflowId: string,
  job: unknown,
  signal: AbortSignal,
): Promise<Outcome | undefined> {
  const handle = await client.workflow.start<typeof branchmarkJob>("branchmarkJob", {
    taskQueue: queue,
    workflowId,
    workflowIdConflictPolicy: "USE_EXISTING",
    args: [job, { silenceSeconds: workerTimeout, mostTries: MAX_TRIES }],
  });
  const stopWaiting = new AbortController();
  const cancel = async (): Promise<void> => {
    await handle.cancel().catch(() => {});
    // With no worker alive, nobody would ever confirm the cancellation.
    setTimeout(() => stopWaiting.abort(), workerTimeout * 1000).unref();
  };
  signal.addEventListener("abort", cancel);
  if (signal.aborted) await cancel();
  try {
    return await client.withAbortSignal(stopWaiting.signal, () => handle.result());
  } catch (error) {
    const cause = error instanceof WorkflowFailedError ? error.cause : undefined;
    if (signal.aborted || cause?.name === "CancelledFailure") return undefined;
    if (!cause) throw error;
    if (cause instanceof ActivityFailure)
      throw new BranchmarkError(`The job ${workflowId} lost its worker ${MAX_TRIES} times: ${cause.cause?.message}`);
    throw new BranchmarkError(`Temporal ended the job ${workflowId}: ${cause.message}`);
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

async function warnIfNoWorker(context: Context, client: Client, { temporal, queue }: Cluster): Promise<void> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: client.options.namespace,
    taskQueue: { name: queue },
    taskQueueType: ACTIVITY_QUEUE,
  });
  if (pollers?.length) return;
  const command = `branchmark worker --temporal ${temporal} --queue ${queue}`;
  context.progress({ type: "note", text: `No worker serves the queue ${queue} yet. Start one with: ${command}` });
}
