import type { MakeJob, Maker, Yield } from "../../core/kind.js";
import { coverageOf } from "../../languages/registry.js";
import { checkOneTarget } from "../making/corpus.js";
import { Journal, NAMED_CANDIDATES } from "../making/journal.js";
import { harnessTest } from "../materials.js";
import { campaignIndices, fuzzCampaign, readCampaigns } from "./mining/campaigns.js";
import { COMMAND_LINE } from "./mining/flags.js";
import { ReachOptions } from "./mining/options.js";
import { selectTasks } from "./mining/select.js";
import { finishPendingProof } from "./mining/unproven.js";
import type { ReachTask } from "./task.js";

export type ReachUnit = { options: ReachOptions } & ({ step: "fuzz"; campaign: number } | { step: "select" });

type Job = MakeJob<ReachTask>;

/** The first stage runs the fuzzing campaigns, and the second selects tasks from what they found. */
export const maker: Maker<ReachTask, ReachOptions, ReachUnit> = {
  options: ReachOptions,
  commandLine: COMMAND_LINE,

  plan(options, targets) {
    if (options.from.type === "corpus") checkOneTarget(options.from.folders, targets);
    return [
      campaignIndices(options).map((campaign) => ({ step: "fuzz", campaign, options })),
      [{ step: "select", options }],
    ];
  },

  async perform(unit, job) {
    await finishPendingProof(job);
    if (unit.step === "select") return select(job, unit.options);
    await fuzz(job, unit.options, unit.campaign);
    return undefined;
  },
};

async function fuzz(job: Job, { from, count, seed }: ReachOptions, campaign: number): Promise<void> {
  const { context, target } = job;
  const existing = await job.existing();
  if (existing.length >= count || from.type !== "fuzzing") return;
  // This throws for a target that cannot be measured, which should fail now and not after hours of fuzzing.
  harnessTest(target, await coverageOf(target).programMap(context));
  await fuzzCampaign(job, from, seed, campaign);
}

/**
 * A top-up tries dropped directions again, because other tasks and longer campaigns change what becomes of them. The
 * journal has the latest result of each.
 */
async function select(job: Job, options: ReachOptions): Promise<Yield> {
  const settings = { ...options, count: 0, from: { ...options.from, seconds: 0 } };
  const journal = await Journal.open(NAMED_CANDIDATES, job.workDir, settings);
  const existing = await job.existing();
  const isFull = existing.length >= options.count;
  const mayProve = job.earlier !== undefined && existing.some(({ proven }) => !proven);
  if (isFull && !mayProve) return journal.yield();
  const campaigns = isFull ? [] : await readCampaigns(job, options);
  await selectTasks(job, campaigns, options, journal);
  return journal.yield();
}
