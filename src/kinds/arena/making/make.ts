import { readFileSync } from "node:fs";
import { join } from "node:path";
import { activity } from "../../../core/context.js";
import { WHOLE_PROGRAM } from "../../../core/footprint.js";
import type { MakeJob, Maker } from "../../../core/kind.js";
import type { NativeTarget } from "../../../core/target.js";
import { faultRules } from "../../../execution/faults/rules.js";
import { type Campaign, readCampaign, readCorpus, runCampaign } from "../../../execution/native/campaign.js";
import { countTable } from "../../../execution/native/coverage/count-table.js";
import { Ledger } from "../../../execution/native/coverage/ledger.js";
import { FUZZERS } from "../../../execution/native/fuzzers/registry.js";
import { BranchmarkError, choose } from "../../../support/errors.js";
import { digestOf, seedFrom } from "../../../support/hash.js";
import { plural } from "../../../support/text.js";
import { startingInputs } from "../../../targets/starting-inputs.js";
import { checkOneTarget } from "../../corpus.js";
import { dataFiles } from "../../materials.js";
import { baselineCounts, replay } from "../replay.js";
import { gainsOf, rewardOf } from "../reward.js";
import { FAILURE_WORDS, type Failure, withRunner } from "../runs.js";
import { summary } from "../summary.js";
import { type ArenaTask, type Input, packInputs } from "../task.js";
import { candidatesOf } from "./candidates.js";
import { growthOf } from "./growth.js";
import { type Candidate, type Minimised, minimise } from "./minimise.js";
import { ArenaOptions } from "./options.js";

export interface ArenaUnit {
  options: ArenaOptions;
  /** Which of the target's tasks, from 0. */
  index: number;
}

type Job = MakeJob<ArenaTask, NativeTarget>;

/** To tell a broken harness from one that has no seeds. */
const PROBES = ["\n", "0", "a b", "\0".repeat(64), "A".repeat(1024)].map((text) => Buffer.from(text));

export const maker: Maker<ArenaTask, ArenaOptions, ArenaUnit, NativeTarget> = {
  options: ArenaOptions,

  plan(options, targets) {
    checkOneTarget(options.corpus, targets);
    return [Array.from({ length: options.count }, (_, index) => ({ options, index }))];
  },

  async perform(unit, job) {
    await makeTask(job, unit);
    return undefined;
  },
};

async function makeTask(job: Job, { options, index }: ArenaUnit): Promise<void> {
  const { context, target } = job;
  const { engine, seed, time, corpus, referenceTime } = options;
  if (await job.excludes?.(WHOLE_PROGRAM))
    return context.progress({
      type: "note",
      text: `${target.name}: an arena task is about all of a program, and an excluded task is from this one.`,
    });
  const corpora = await Promise.all(corpus.map((folder) => readCorpus(folder)));
  const own = corpora.length > 0 ? candidatesOf(corpora) : undefined;
  const origin = own ? own.map(({ sha256 }) => sha256).sort() : [engine, seed, time, index];
  const key = digestOf(["arena", target.digest, origin]).slice(0, 12);
  const id = `${target.name.slice(0, 80)}-${key}`;
  if ((await job.existing()).some((task) => task.id === id)) return;

  const fuzz = async (name: string, label: string, seconds: number, start: Input[] = []): Promise<Campaign> => {
    const dir = join(job.workDir, name);
    const fuzzer = choose("engine", engine, FUZZERS);
    const known = start.map(({ bytes }) => bytes);
    await runCampaign(context, target, {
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
  const seeds = (await startingInputs(context, target)).seeds.map(({ bytes }) => bytes);
  // A fuzzer runs these without ever keeping them, so no corpus has them, and anybody would try them.
  const unsaved = [...seeds, Buffer.alloc(0), Buffer.from("\n")];
  await refuseBrokenHarness(job, [...candidatesOf([], [...seeds, ...PROBES]), ...(own ?? [])]);

  // A campaign's length is not in its name, so a longer `time` extends it.
  const label = options.count > 1 ? `${target.name}, campaign ${index + 1}` : target.name;
  const campaigns = own ? corpora : [await fuzz(`${engine}-seed-${seed}-campaign-${index + 1}`, label, time)];
  // An agent could hand in the source's own files, so what they cover is no gain.
  const inSource = (await dataFiles(context, target)).map((path) => readFileSync(path));
  const candidates = candidatesOf(campaigns, [...unsaved, ...inSource]);
  const baseline = await minimised(job, candidates, new Float64Array(table.size));
  if (baseline.inputs.length === 0 || (own?.length && own.every(({ sha256 }) => baseline.failed.has(sha256))))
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

  const more = await fuzz(
    `${engine}-seed-${seed}-after-${key}`,
    `${label} for a reference`,
    referenceTime,
    baseline.inputs,
  );
  const frozen = new Set(baseline.inputs.map(({ sha256 }) => sha256));
  const later = candidatesOf([more], unsaved).filter(({ sha256 }) => !frozen.has(sha256));
  const { inputs: found } = await minimised(job, later, counts);
  const measured = await replay(context, target, baseline.inputs, found);
  const reward = rewardOf(measured.baseline, measured.final);
  const reference = reward > 0 ? found : [];

  const seconds = Math.max(...campaigns.map((campaign) => campaign.seconds));
  const task: ArenaTask = {
    id,
    kind: "arena",
    target: target.name,
    proven: reward > 0,
    baseline: {
      from: own ? "corpus" : engine,
      candidates: candidates.length,
      failed: baseline.failed.size,
      inputs: baseline.inputs.length,
      totals: measured.baseline,
      growth: own && seconds < 1 ? null : growthOf(table, baseline.firstSeen, seconds),
    },
    reference: { engine, seconds: referenceTime, inputs: reference.length, reward },
    disabledChecks: faultRules(target).disabledChecks,
  };
  await job.add([{ task, secrets: packInputs({ baseline: baseline.inputs, reference }) }]);
  const dropped =
    baseline.failed.size > 0 ? ` Left out: ${plural(baseline.failed.size, "input")} that crashed or timed out.` : "";
  context.progress({ type: "note", text: `${label}: ${summary(task)}.${dropped}` });
}

function minimised({ context, target }: Job, candidates: Candidate[], given: Float64Array): Promise<Minimised> {
  return activity(context, `Minimising the corpus of ${target.name}`, (update) =>
    withRunner(context, target, (runner) =>
      minimise(runner, candidates, given, (done) => update(`${done} of ${candidates.length} inputs`)),
    ),
  );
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
