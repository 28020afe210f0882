import { WHOLE_PROGRAM } from "../../../core/footprint.js";
import type { Maker, Yield } from "../../../core/kind.js";
import { Ledger } from "../../../execution/coverage/ledger.js";
import { faultsOf } from "../../../languages/registry.js";
import { plural } from "../../../support/text.js";
import { countTable } from "../../coverage.js";
import { agentsInputs } from "../../making/agents-inputs.js";
import { checkOneTarget } from "../../making/corpus.js";
import { catchDrop } from "../../making/drop.js";
import { Journal, KEPT, NAMED_CANDIDATES } from "../../making/journal.js";
import { idPrefixOf } from "../../making/names.js";
import { baselineCounts } from "../replay.js";
import { gainsOf } from "../reward.js";
import { withRunner } from "../runs.js";
import { packPart } from "../secrets.js";
import { summary } from "../summary.js";
import type { ArenaTask } from "../task.js";
import { type Baseline, makeBaseline } from "./baseline.js";
import { candidatesOf } from "./candidates.js";
import { ArenaDrop } from "./drop.js";
import { COMMAND_LINE } from "./flags.js";
import { ArenaOptions } from "./options.js";
import { fuzz, type Job, planTask, type TaskPlan } from "./plan.js";
import { type Reference, referenceAmong } from "./reference.js";
import { finishPendingProof, proveByAgents } from "./unproven.js";

/** The first stage proves the suite's unproven tasks. `index` says which of the target's tasks to make, from 0. */
export type ArenaUnit = { type: "prove" } | { type: "task"; options: ArenaOptions; index: number };

/** This result is final. An exclusion may be lifted, so an excluded baseline is looked at again. */
const NOTHING_TO_GAIN: ArenaDrop["reason"] = "nothing-to-gain";

export const maker: Maker<ArenaTask, ArenaOptions, ArenaUnit> = {
  options: ArenaOptions,
  commandLine: COMMAND_LINE,

  plan(options, targets) {
    checkOneTarget(options.corpus, targets);
    const tasks = Array.from({ length: options.count }, (_, index): ArenaUnit => ({ type: "task", options, index }));
    return [[{ type: "prove" }], tasks];
  },

  async perform(unit, job) {
    if (unit.type === "task") return tryBaseline(job, unit.options, unit.index);
    await finishPendingProof(job);
    if (job.earlier) await proveByAgents(job, await agentsInputs(job));
    return undefined;
  },
};

/** A target's units run concurrently, so each has a journal of its own, with its one candidate. */
async function tryBaseline(job: Job, options: ArenaOptions, index: number): Promise<Yield> {
  const plan = await planTask(job, options, index);
  const id = `${idPrefixOf(job.target)}-${plan.key}`;
  const journal = await Journal.open(NAMED_CANDIDATES, job.workDir, id);
  if (journal.resultOf(id) === NOTHING_TO_GAIN) return journal.yield();

  const isMade = (await job.existing()).some((task) => task.id === id);
  const drop = isMade ? undefined : await catchDrop(ArenaDrop, makeTask(plan, id));
  const outcome = drop ? { result: drop.reason, message: drop.detail } : { result: KEPT };
  await journal.record([{ candidate: id, ...outcome }]);
  return journal.yield();
}

/** Throws `ArenaDrop`. */
async function makeTask(plan: TaskPlan, id: string): Promise<undefined> {
  const { job, options, label, corpus, earlier } = plan;
  const { context, target } = job;
  if (await job.excludes?.(WHOLE_PROGRAM)) {
    const why = "an arena task is about all of a program, and an excluded task is from this one.";
    throw new ArenaDrop("excluded", `${target.name}: ${why}`);
  }
  const baseline = await makeBaseline(plan);
  await checkRoomToGain(plan, baseline);
  const reference = await findReference(plan, baseline);

  const { candidates, failed, lifted } = baseline.counts;
  const task: ArenaTask = {
    id,
    kind: "arena",
    target: target.name,
    proven: reference.reward > 0,
    baseline: {
      from: corpus ? "corpus" : options.engine,
      candidates,
      failed,
      inputs: baseline.inputs.length,
      lifted,
      earlier: earlier.byAgents.length,
      totals: reference.totals,
      growth: baseline.growth,
    },
    reference: {
      engine: options.engine,
      seconds: options.referenceTime,
      inputs: reference.inputs.length,
      reward: reference.reward,
    },
    disabledChecks: faultsOf(target).rules.disabledChecks,
  };
  const secrets = new Map([
    ...(await packPart(context, target, "baseline", baseline.inputs)),
    ...(await packPart(context, target, "reference", reference.inputs)),
  ]);
  await job.add([{ task, secrets }]);
  const leftOut = failed > 0 ? ` Left out: ${plural(failed, "input")} that crashed or timed out.` : "";
  context.progress({ type: "note", text: `${label}: ${summary(task)}.${leftOut}` });
}

async function checkRoomToGain({ job: { context, target }, label }: TaskPlan, { inputs }: Baseline): Promise<void> {
  const counts = await withRunner(context, target, (runner) => baselineCounts(runner, inputs));
  const totals = new Ledger(await countTable(context, target), counts).totals();
  // A gain is null where the baseline already covers everything.
  if (Object.values(gainsOf(totals, totals)).every((gain) => gain === null))
    throw new ArenaDrop(NOTHING_TO_GAIN, `${label}: the corpus covers all of it, so nothing is left to gain.`);
}

/** Fuzzes on from the frozen baseline, to show that something can be gained. */
async function findReference(plan: TaskPlan, { inputs, unsaved }: Baseline): Promise<Reference> {
  const { job, options, key, label } = plan;
  const seconds = options.referenceTime;
  const campaign = { name: `after-${key}`, label: `${label} for a reference`, seconds, start: inputs };
  const campaigns = seconds > 0 ? [await fuzz(plan, campaign)] : [];
  return referenceAmong(job.context, job.target, inputs, candidatesOf(campaigns, unsaved));
}
