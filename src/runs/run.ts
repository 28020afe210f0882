import { setMaxListeners } from "node:events";
import type { TranscriptEvent } from "../core/agent.js";
import { activity, type Context } from "../core/context.js";
import type { Dispatch } from "../core/dispatch.js";
import { contestantKey, contestantName } from "../core/trial.js";
import { Suite } from "../suites/suite.js";
import { groupBy } from "../support/collections.js";
import { FatalError, throwIfCancelled } from "../support/errors.js";
import { keepWholeInGit } from "../support/git-proof.js";
import { withOutputFolder } from "../support/output-folder.js";
import { inParallel } from "../support/parallel.js";
import { formatDollars } from "../support/units.js";
import { addVersions } from "./contestants.js";
import { explainFullDisk, lackOfRoom } from "./disk.js";
import { type PlannedTrial, planTrials } from "./plan.js";
import { type RemainingWork, readRemainingWork } from "./remaining-work.js";
import { checkAgentsHaveRecipes, onWorkers, type Perform } from "./remote.js";
import { type ResolvedRequest, type RunRequest, resolveRequest } from "./request.js";
import { RunStatus } from "./run-status.js";
import { isShared, markShared, runTrialOnce, workersVersions } from "./shared-run.js";
import { type ContestantRecord, runFile, runFormat } from "./store.js";
import { runTrial } from "./trial.js";
import { versionsFor } from "./versions.js";

export interface RunResult {
  run: string;
  /** All that the request covers. */
  trials: number;
  /** Those that an earlier command had finished. */
  reused: number;
  errors: number;
  /** Present if the run's limit in dollars left trials unfinished. */
  stopped?: string;
}

/** So many errors in a row have a common cause, which further trials would only pay for. */
const MAX_ERRORS_IN_A_ROW = 10;
const REFRESH_MS = 250;

/** Runs the trials that `out` does not have yet. Those that ended in an error are tried again. */
export async function runSuite(context: Context, request: RunRequest, dispatch?: Dispatch): Promise<RunResult> {
  const resolved = await resolveRequest(context, request, dispatch !== undefined);
  const { out } = resolved;
  const suite = await Suite.open(resolved.suite);
  const plans = await planTrials(suite, resolved);
  if (dispatch) checkAgentsHaveRecipes(plans);
  return withOutputFolder(out, "run", async () => {
    const remaining = await readRemainingWork(suite, plans, resolved);
    for (const problem of remaining.damaged)
      context.progress({ type: "note", text: `${problem} The trial counts as not run.` });
    if (!dispatch) await prepare(context, suite, remaining);
    await keepWholeInGit(out, "run");
    await runFormat.write(runFile(out), remaining.record);
    if (dispatch) await markShared(out);
    const shared = await isShared(out);
    const perform: Perform = dispatch
      ? onWorkers(dispatch, resolved, remaining.earlierTries)
      : async (plan, control) => {
          const full = lackOfRoom(out, context.cache.dir);
          if (full) throw new FatalError(full);
          return (shared ? runTrialOnce : runTrial)(await suite.hold(context, plan.task.id), plan, out, control);
        };

    const status = new RunStatus(plans, remaining.pending.length, remaining.spend);
    for (const trial of remaining.reused) status.addEarlier(trial);
    const stopped = await activity(context, "Running trials", async (update) => {
      update(status.describe());
      const timer = setInterval(() => update(status.describe()), REFRESH_MS);
      return runAll(context, perform, remaining.pending, status, resolved).finally(() => clearInterval(timer));
    }).finally(async () => {
      if (!shared) return;
      for (const { contestant, versions } of await workersVersions(out, remaining.record))
        noteVersions(context, contestant, versions);
      await runFormat.write(runFile(out), remaining.record);
    });
    return {
      run: out,
      trials: plans.length,
      reused: remaining.reused.length,
      errors: status.errors,
      ...(stopped && { stopped }),
    };
  }).catch((error: unknown) => Promise.reject(explainFullDisk(error)));
}

/** A damaged suite, a failing build or a failing installation stops the run here, before any trial is spent on it. */
async function prepare(context: Context, suite: Suite, { pending, record }: RemainingWork): Promise<void> {
  const languages = new Map<string, Set<string>>();
  for (const [id, [{ kind }]] of groupBy(pending, ({ task }) => task.id)) {
    const held = await suite.hold(context, id);
    await kind.prepare(held);
    languages.set(kind.name, (languages.get(kind.name) ?? new Set<string>()).add(held.target.language));
  }
  for (const agent of new Set(pending.map(({ agent }) => agent))) await agent.prepare?.();

  const active = new Set(pending.map(({ contestant }) => contestantKey(contestant)));
  for (const contestant of record.entrants.filter((contestant) => active.has(contestantKey(contestant)))) {
    const versions = await versionsFor(
      context,
      languages.get(contestant.kind) ?? new Set(),
      contestant.agent === "builtin",
    );
    noteVersions(context, contestant, versions);
  }
}

function noteVersions(context: Context, contestant: ContestantRecord, versions: Record<string, string>): void {
  const changes = addVersions(contestant, versions).join("; ");
  if (changes)
    context.progress({
      type: "note",
      text: `The trials of ${contestantName(contestant)} will mix versions: ${changes}.`,
    });
}

/** Resolves to a message if the run's limit in dollars stopped it. */
async function runAll(
  context: Context,
  perform: Perform,
  pending: PlannedTrial[],
  status: RunStatus,
  resolved: ResolvedRequest,
): Promise<string | undefined> {
  const { jobs, runDollars = Number.POSITIVE_INFINITY } = resolved;
  const halt = new AbortController();
  const signal = AbortSignal.any([context.signal, halt.signal]);
  setMaxListeners(0, signal);
  // A trial that is cut short gets no grade, since its score would be the run's doing and not the agent's.
  const checkSpend = (): void => (status.spend.dollars >= runDollars ? halt.abort("spent") : undefined);
  let ended = 0;

  const runOne = async (plan: PlannedTrial): Promise<void> => {
    const onEvent = (event: TranscriptEvent): void => {
      status.waiting[event.type === "wait" ? "add" : "delete"](plan.id);
      if (event.type === "usage") status.addUsage(plan.contestant, event.usage);
      checkSpend();
    };
    const trial = await perform(plan, { signal, onEvent });
    ended++;
    const inARow = status.add(trial);
    if (trial.status !== "error") return;
    context.progress({ type: "note", text: `${trial.id}: ${trial.error}` });
    if (inARow >= MAX_ERRORS_IN_A_ROW)
      throw new FatalError(
        `${inARow} trials of ${contestantName(trial)} in a row ended in an error. The last: ${trial.error}`,
      );
  };
  checkSpend();
  await inParallel(pending, jobs, async (plan) => {
    if (!signal.aborted) await runOne(plan).catch((error: unknown) => halt.abort(error));
  });

  throwIfCancelled(context.signal);
  if (halt.signal.aborted && halt.signal.reason !== "spent") throw halt.signal.reason;
  if (ended === pending.length) return undefined;
  return `The run has cost ${formatDollars(status.spend.dollars)}, and its limit is ${formatDollars(runDollars)}. With a higher --run-dollars, the same command goes on.`;
}
