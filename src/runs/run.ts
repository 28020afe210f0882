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
import { FirstTrials, type TrialWatch } from "./first-trials.js";
import { type PlannedTrial, planTrials } from "./plan.js";
import { type RemainingWork, readRemainingWork } from "./remaining-work.js";
import { checkAgentsHaveRecipes, onWorkers, type Perform } from "./remote.js";
import { type ResolvedRequest, type RunRequest, resolveRequest } from "./request.js";
import { RunStatus } from "./run-status.js";
import { isShared, markShared, runTrialOnce, workersVersions } from "./shared-run.js";
import { type ContestantRecord, type RunRecord, runFile, runFormat } from "./store.js";
import { runTrial } from "./trial.js";
import { versionsFor } from "./versions.js";
import { waitNotes } from "./wait-notes.js";

export interface RunResult {
  run: string;
  /** How many trials the request covers. */
  trials: number;
  /** How many of them an earlier command had finished. */
  reused: number;
  errors: number;
  /** Present if the run's limit in dollars left trials unfinished. */
  stopped?: string;
}

/** So many errors in a row have a common cause, which further trials would only pay for. */
const MAX_ERRORS_IN_A_ROW = 10;
const REFRESH_MS = 250;
/** The reason with which a run halts at its limit in dollars. Any other reason is an error. */
const LIMIT_REACHED = Symbol("limit reached");

/** Runs the trials that `out` does not have yet. Those that ended in an error are tried again. */
export async function runSuite(context: Context, request: RunRequest, dispatch?: Dispatch): Promise<RunResult> {
  const resolved = await resolveRequest(context, request, { forWorkers: dispatch !== undefined });
  const suite = await Suite.open(resolved.suite);
  const plans = await planTrials(suite, resolved);
  if (dispatch) checkAgentsHaveRecipes(plans);
  try {
    return await withOutputFolder(resolved.out, "run", () => runPlans(context, suite, plans, resolved, dispatch));
  } catch (error) {
    throw explainFullDisk(error);
  }
}

/** The caller holds the lock on the run's folder. */
async function runPlans(
  context: Context,
  suite: Suite,
  plans: PlannedTrial[],
  request: ResolvedRequest,
  dispatch: Dispatch | undefined,
): Promise<RunResult> {
  const { out } = request;
  const remaining = await readRemainingWork(suite, plans, request);
  const { record, pending, reused } = remaining;
  for (const problem of remaining.damaged)
    context.progress({ type: "note", text: `${problem} The trial counts as not run.` });
  if (!dispatch) await prepare(context, suite, remaining);
  await keepWholeInGit(out, "run");
  await runFormat.write(runFile(out), record);
  if (dispatch) await markShared(out);
  const shared = await isShared(out);
  const perform = dispatch
    ? onWorkers(dispatch, request, remaining.earlierTries)
    : onThisMachine(context, suite, out, shared);

  const status = new RunStatus(plans, pending.length, remaining.spend);
  for (const trial of reused) status.addEarlier(trial);
  const firstTrials = new FirstTrials(context, pending, reused, dispatch === undefined);
  try {
    const stopped = await activity(context, "Running trials", async (update) => {
      update(status.describe());
      const timer = setInterval(() => update(status.describe()), REFRESH_MS);
      return runAll(context, perform, pending, status, firstTrials, request).finally(() => clearInterval(timer));
    });
    return {
      run: out,
      trials: plans.length,
      reused: reused.length,
      errors: status.errors,
      ...(stopped && { stopped }),
    };
  } finally {
    if (shared) await recordWorkersVersions(context, out, record);
  }
}

/** In a `shared` run a worker may still be on a trial, so each trial is locked while it runs. */
function onThisMachine(context: Context, suite: Suite, run: string, shared: boolean): Perform {
  return async (plan, control) => {
    const full = lackOfRoom(run, context.cache.dir);
    if (full) throw new FatalError(full);
    const loaded = await suite.load(context, plan.task.id);
    return shared ? runTrialOnce(loaded, plan, run, control) : runTrial(loaded, plan, run, control);
  };
}

async function recordWorkersVersions(context: Context, run: string, record: RunRecord): Promise<void> {
  for (const { contestant, versions } of await workersVersions(run, record))
    noteVersions(context, contestant, versions);
  await runFormat.write(runFile(run), record);
}

/** A damaged suite, a failing build or a failing installation stops the run here, before any trial is spent on it. */
async function prepare(context: Context, suite: Suite, { pending, record }: RemainingWork): Promise<void> {
  const languagesByKind = new Map<string, Set<string>>();
  for (const [id, [{ kind }]] of groupBy(pending, ({ task }) => task.id)) {
    const loaded = await suite.load(context, id);
    await kind.prepare(loaded);
    const languages = languagesByKind.get(kind.name) ?? new Set<string>();
    languages.add(loaded.target.language);
    languagesByKind.set(kind.name, languages);
  }
  const agents = new Set(pending.map(({ agent }) => agent));
  for (const agent of agents) await agent.prepare?.();

  const active = new Set(pending.map(({ contestant }) => contestantKey(contestant)));
  for (const contestant of record.entrants) {
    if (!active.has(contestantKey(contestant))) continue;
    const languages = languagesByKind.get(contestant.kind) ?? new Set<string>();
    const versions = await versionsFor(context, languages, contestant.agent === "builtin");
    noteVersions(context, contestant, versions);
  }
}

function noteVersions(context: Context, contestant: ContestantRecord, versions: Record<string, string>): void {
  const changes = addVersions(contestant, versions);
  if (changes.length === 0) return;
  const text = `The trials of ${contestantName(contestant)} will mix versions: ${changes.join("; ")}.`;
  context.progress({ type: "note", text });
}

/** Runs the pending trials. Resolves to a message if the run's limit in dollars stopped it. */
async function runAll(
  context: Context,
  perform: Perform,
  pending: PlannedTrial[],
  status: RunStatus,
  firstTrials: FirstTrials,
  resolved: ResolvedRequest,
): Promise<string | undefined> {
  const { jobs, runDollars = Number.POSITIVE_INFINITY } = resolved;
  const halt = new AbortController();
  const signal = AbortSignal.any([context.signal, halt.signal]);
  setMaxListeners(0, signal);
  // A trial that is cut short gets no grade, since its score would be the run's doing and not the agent's.
  const checkSpend = (): void => {
    if (status.spend.dollars >= runDollars) halt.abort(LIMIT_REACHED);
  };
  const noteWait = waitNotes(context);
  let ended = 0;

  const runOne = async (plan: PlannedTrial, watch: TrialWatch | undefined): Promise<void> => {
    const onEvent = (event: TranscriptEvent): void => {
      watch?.onEvent(event);
      noteWait(event);
      if (event.type === "wait") status.waiting.set(plan.id, event.reason);
      else status.waiting.delete(plan.id);
      if (event.type === "usage") status.addUsage(plan.contestant, event.usage);
      checkSpend();
    };
    const trial = await perform(plan, { signal, onEvent });
    ended++;
    const inARow = status.add(trial);
    watch?.ended(trial);
    if (trial.status !== "error") return;
    context.progress({ type: "note", text: `${trial.id}: ${trial.error}` });
    if (inARow >= MAX_ERRORS_IN_A_ROW)
      throw new FatalError(
        `${inARow} trials of ${contestantName(trial)} in a row ended in an error. The last: ${trial.error}`,
      );
  };
  checkSpend();
  await inParallel(pending, jobs, async (plan) => {
    const watch = await firstTrials.admit(plan);
    if (!signal.aborted) await runOne(plan, watch).catch((error: unknown) => halt.abort(error));
    watch?.close();
  });

  throwIfCancelled(context.signal);
  if (halt.signal.aborted && halt.signal.reason !== LIMIT_REACHED) throw halt.signal.reason;
  if (ended === pending.length) return undefined;
  const cost = `The run has cost ${formatDollars(status.spend.dollars)}, and its limit is ${formatDollars(runDollars)}.`;
  return `${cost} With a higher --run-dollars, the same command goes on.`;
}
