import { join } from "node:path";
import { WHOLE_PROGRAM } from "../../../core/footprint.js";
import type { MakeJob, Maker } from "../../../core/kind.js";
import { type Campaign, readCampaign, readCorpus, runCampaign } from "../../../execution/coverage/campaign.js";
import { Ledger } from "../../../execution/coverage/ledger.js";
import { coverageOf, faultsOf } from "../../../languages/registry.js";
import { BranchmarkError } from "../../../support/errors.js";
import { digestOf, seedFrom, sha256 } from "../../../support/hash.js";
import { plural } from "../../../support/text.js";
import { checkOneTarget } from "../../corpus.js";
import { countTable } from "../../coverage.js";
import { liftedInputs } from "../../lifting/lift.js";
import { sourceFiles } from "../../materials.js";
import { baselineCounts } from "../replay.js";
import { gainsOf } from "../reward.js";
import { FAILURE_WORDS, type Failure, withRunner } from "../runs.js";
import { packPart, storedInputs } from "../secrets.js";
import { summary } from "../summary.js";
import type { ArenaTask, Input } from "../task.js";
import { candidatesOf } from "./candidates.js";
import { growthOf } from "./growth.js";
import { type Candidate, minimised } from "./minimise.js";
import { ArenaOptions } from "./options.js";
import { referenceAmong } from "./reference.js";
import { finishPendingProof, proveByAgents } from "./unproven.js";

/** The first stage proves the suite's unproven tasks. `index` says which of the target's tasks to make, from 0. */
export type ArenaUnit = { type: "prove" } | { type: "task"; options: ArenaOptions; index: number };

type Job = MakeJob<ArenaTask>;

/** To tell a broken harness from one that has no seeds. */
const PROBES = ["\n", "0", "a b", "\0".repeat(64), "A".repeat(1024)].map((text) => Buffer.from(text));

export const maker: Maker<ArenaTask, ArenaOptions, ArenaUnit> = {
  options: ArenaOptions,

  plan(options, targets) {
    checkOneTarget(options.corpus, targets);
    const tasks = Array.from({ length: options.count }, (_, index): ArenaUnit => ({ type: "task", options, index }));
    return [[{ type: "prove" }], tasks];
  },

  async perform(unit, job) {
    if (unit.type === "task") await makeTask(job, unit.options, unit.index);
    else {
      await finishPendingProof(job);
      if (job.earlier) await proveByAgents(job, await agentsInputs(job));
    }
    return undefined;
  },
};

const agentsInputs = async (job: Job): Promise<Uint8Array[]> =>
  ((await job.earlier?.()) ?? []).map(({ bytes }) => bytes);

/** Where earlier rounds stopped: the baselines of their tasks, and what agents added. `digest` is absent in a first round. */
async function earlierRounds(job: Job): Promise<{ inputs: Uint8Array[]; baselines: Uint8Array[]; digest?: string }> {
  const inputs = await agentsInputs(job);
  const baselines: Uint8Array[] = [];
  for (const loaded of (await job.earlierTasks?.()) ?? [])
    for (const { bytes } of await storedInputs(loaded, "baseline")) baselines.push(bytes);
  const hashes = [...inputs, ...baselines].map((bytes) => sha256(bytes)).sort();
  return { inputs, baselines, digest: job.earlier && digestOf(hashes).slice(0, 12) };
}

async function makeTask(job: Job, options: ArenaOptions, index: number): Promise<void> {
  const { context, target } = job;
  const { engine, seed, time, corpus, referenceTime } = options;
  if (await job.excludes?.(WHOLE_PROGRAM))
    return context.progress({
      type: "note",
      text: `${target.name}: an arena task is about all of a program, and an excluded task is from this one.`,
    });
  const corpora = await Promise.all(corpus.map((folder) => readCorpus(folder)));
  const own = corpora.length > 0 ? candidatesOf(corpora) : undefined;
  const origin = own ? own.map((input) => input.sha256).sort() : [engine, seed, time, index];
  const earlier = await earlierRounds(job);
  const key = digestOf(["arena", target.digest, origin, ...(earlier.digest ? [earlier.digest] : [])]).slice(0, 12);
  const id = `${target.name.slice(0, 80)}-${key}`;
  if ((await job.existing()).some((task) => task.id === id)) return;

  const fuzz = async (name: string, label: string, seconds: number, start: Input[]): Promise<Campaign> => {
    const dir = join(job.workDir, name);
    const fuzzer = coverageOf(target).fuzzer(engine);
    const known = start.map(({ bytes }) => bytes);
    await runCampaign(context, {
      dir,
      label,
      fuzzer,
      seed: seedFrom(target.name, name, seed),
      seconds,
      start: known,
    });
    return readCampaign(dir, seconds);
  };
  const table = await countTable(context, target);
  const seeds = (await coverageOf(target).startingInputs(context)).seeds.map(({ bytes }) => bytes);
  // A fuzzer runs these without ever keeping them, so no corpus has them, and anybody would try them.
  const unsaved = [...seeds, Buffer.alloc(0), Buffer.from("\n")];
  await refuseBrokenHarness(job, [...candidatesOf([], [...seeds, ...PROBES]), ...(own ?? [])]);

  // An agent could hand in what it takes from the source, so what that covers is no gain.
  const lifted = (await liftedInputs(context, target)).map(({ bytes }) => bytes);
  const visible = { seconds: 0, inputs: (await sourceFiles(context, target)).map((path) => ({ path, seconds: 0 })) };
  const given = candidatesOf([visible, ...corpora], [...unsaved, ...lifted, ...earlier.inputs, ...earlier.baselines]);
  const nothing = new Float64Array(table.size);
  const start = await minimised(context, target, given, nothing);

  // A campaign's length is not in its name, so a longer `time` extends it.
  const round = earlier.digest ? `-round-${earlier.digest}` : "";
  const label = options.count > 1 ? `${target.name}, campaign ${index + 1}` : target.name;
  const campaign = own
    ? undefined
    : await fuzz(`${engine}-seed-${seed}-campaign-${index + 1}${round}`, label, time, start.inputs);
  const started = start.inputs.map(({ bytes }) => bytes);
  const found = campaign ? candidatesOf([campaign], started) : [];
  const baseline = campaign ? await minimised(context, target, found, nothing) : start;
  const failed = new Set([...start.failed, ...baseline.failed]);
  if (baseline.inputs.length === 0 || (own?.length && own.every((input) => failed.has(input.sha256))))
    throw new BranchmarkError(
      `Every input of the corpus crashes ${target.name} or is stopped, so there is no baseline.`,
    );
  const counts = await withRunner(context, target, (runner) => baselineCounts(runner, baseline.inputs));
  const totals = new Ledger(table, counts).totals();
  if (Object.values(gainsOf(totals, totals)).every((gain) => gain === null))
    return context.progress({
      type: "note",
      text: `${label}: the corpus covers all of it, so nothing is left to gain.`,
    });

  const later: Campaign[] = [];
  if (referenceTime > 0) {
    const name = `${engine}-seed-${seed}-after-${key}`;
    later.push(await fuzz(name, `${label} for a reference`, referenceTime, baseline.inputs));
  }
  const reference = await referenceAmong(context, target, baseline.inputs, candidatesOf(later, unsaved));

  const seconds = campaign?.seconds ?? Math.max(...corpora.map((folder) => folder.seconds));
  const task: ArenaTask = {
    id,
    kind: "arena",
    target: target.name,
    proven: reference.reward > 0,
    baseline: {
      from: own ? "corpus" : engine,
      candidates: new Set([...given, ...found].map((input) => input.sha256)).size,
      failed: failed.size,
      inputs: baseline.inputs.length,
      lifted: lifted.length,
      earlier: earlier.inputs.length,
      totals: reference.totals,
      growth: own && seconds < 1 ? null : growthOf(table, baseline.firstSeen, seconds),
    },
    reference: { engine, seconds: referenceTime, inputs: reference.inputs.length, reward: reference.reward },
    disabledChecks: faultsOf(target).rules.disabledChecks,
  };
  const secrets = new Map([
    ...(await packPart(context, target, "baseline", baseline.inputs)),
    ...(await packPart(context, target, "reference", reference.inputs)),
  ]);
  await job.add([{ task, secrets }]);
  const dropped = failed.size > 0 ? ` Left out: ${plural(failed.size, "input")} that crashed or timed out.` : "";
  context.progress({ type: "note", text: `${label}: ${summary(task)}.${dropped}` });
}

/** It should fail now, not after hours of fuzzing. Many harnesses return at once on an empty input, so that shows nothing. */
async function refuseBrokenHarness({ context, target }: Job, candidates: Candidate[]): Promise<void> {
  const tried = candidates.filter(({ size }) => size > 0);
  const failures = new Set<Failure>();
  await withRunner(context, target, async (runner) => {
    for await (const [, { failure }] of runner.runAll(tried, ({ read }) => read())) {
      if (!failure) return;
      failures.add(failure);
    }
    const how = [...failures].map((failure) => FAILURE_WORDS[failure]).join(" or ");
    throw new BranchmarkError(
      `${target.name} crashes or is stopped on every input: each of the ${tried.length} tried ${how}. Mend its harness, or give it a seed that it accepts.`,
    );
  });
}
