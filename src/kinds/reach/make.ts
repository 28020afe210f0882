import type { Maker } from "../../core/kind.js";
import { coverageOf } from "../../languages/registry.js";
import { checkOneTarget } from "../corpus.js";
import { harnessTest } from "../materials.js";
import { campaignsOf, fuzzCampaign, readCampaigns } from "./mining/campaigns.js";
import { ReachOptions } from "./mining/options.js";
import { selectTasks } from "./mining/select.js";
import { finishPendingProof } from "./mining/unproven.js";
import type { ReachTask } from "./task.js";

export type ReachUnit = { options: ReachOptions } & ({ step: "fuzz"; campaign: number } | { step: "select" });

export const maker: Maker<ReachTask, ReachOptions, ReachUnit> = {
  options: ReachOptions,

  plan(options, targets) {
    if (options.from.type === "corpus") checkOneTarget(options.from.folders, targets);
    return [
      campaignsOf(options).map((campaign) => ({ step: "fuzz", campaign, options })),
      [{ step: "select", options }],
    ];
  },

  async perform(unit, job) {
    const { context, target } = job;
    const { options } = unit;
    await finishPendingProof(job);
    const existing = await job.existing();
    const isFull = existing.length >= options.count;

    if (unit.step === "select") {
      const mayProve = job.earlier !== undefined && existing.some(({ proven }) => !proven);
      if (!isFull || mayProve) await selectTasks(job, isFull ? [] : await readCampaigns(job, options), options);
    } else if (!isFull && options.from.type === "fuzzing") {
      // A target that cannot be measured should fail now, not after hours of fuzzing.
      harnessTest(target, await coverageOf(target).programMap(context));
      await fuzzCampaign(job, options.from, options.seed, unit.campaign);
    }
    return undefined;
  },
};
