// The campaigns that tasks are mined from, and where they are kept.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { MakeJob } from "../../../core/kind.js";
import {
  type Campaign,
  readCampaign,
  readCampaignSoFar,
  readCorpus,
  runCampaign,
} from "../../../execution/coverage/campaign.js";
import { coverageOf } from "../../../languages/registry.js";
import { BranchmarkError } from "../../../support/errors.js";
import { digestOf, seedFrom, sha256 } from "../../../support/hash.js";
import { withExecutor } from "../../coverage.js";
import { agentsInputs } from "../../making/agents-inputs.js";
import type { ReachTask } from "../task.js";
import { replayAgents } from "./agents.js";
import type { ReachOptions } from "./options.js";

type Job = MakeJob<ReachTask>;
type Fuzzing = Extract<ReachOptions["from"], { type: "fuzzing" }>;

export const campaignIndices = ({ from }: ReachOptions): number[] =>
  from.type === "fuzzing" ? [...Array(from.campaigns).keys()] : [];

/** Where a campaign is kept, and what it starts from besides the seeds. */
interface Start {
  dir: string;
  byAgents: Uint8Array[];
  /** A campaign with agents' inputs goes on from the suite's campaign of the same number that had none. */
  before: Campaign;
}

const NO_CAMPAIGN: Campaign = { seconds: 0, inputs: [] };

/** The folder's name says what a campaign starts from. It does not have the length, so a longer `time` extends it. */
async function startOf(job: Job, { engine }: Fuzzing, seed: number, index: number): Promise<Start> {
  const dir = join(job.workDir, `${engine}-seed-${seed}-campaign-${index + 1}`);
  const byAgents = await agentsInputs(job);
  if (byAgents.length === 0) return { dir, byAgents, before: NO_CAMPAIGN };
  const digest = digestOf(byAgents.map(sha256).sort()).slice(0, 12);
  return { dir: `${dir}-after-${digest}`, byAgents, before: (await readCampaignSoFar(dir)) ?? NO_CAMPAIGN };
}

export async function fuzzCampaign(job: Job, from: Fuzzing, seed: number, index: number): Promise<void> {
  const { context, target } = job;
  const { dir, byAgents, before } = await startOf(job, from, seed, index);
  // An input that crashes or hangs would only stop the fuzzer.
  const { clean } = await withExecutor(context, target, {}, (executor) => replayAgents(executor, byAgents));
  await runCampaign(context, {
    dir,
    label: from.campaigns > 1 ? `${target.name}, campaign ${index + 1}` : target.name,
    fuzzer: coverageOf(target).fuzzer(from.engine),
    seed: seedFrom(seed, target.name, index),
    seconds: from.seconds,
    start: [...clean, ...before.inputs.map(({ path }) => readFileSync(path))],
  });
}

export async function readCampaigns(job: Job, options: ReachOptions): Promise<Campaign[]> {
  const { from, seed, policy } = options;
  if (from.type === "fuzzing") {
    return Promise.all(
      campaignIndices(options).map(async (index) => {
        const { dir, before } = await startOf(job, from, seed, index);
        return joined(before, await readCampaign(dir, from.seconds));
      }),
    );
  }
  return Promise.all(
    from.folders.map(async (folder) => {
      const campaign = await readCorpus(folder, from.seconds);
      if (policy !== "roadblock" || campaign.seconds >= 1) return campaign;
      throw new BranchmarkError(
        `The files in ${folder} are all of one age, so they show no roadblock. ` +
          "Use the frontier policy, or give --time.",
      );
    }),
  );
}

/** One campaign in which `second` follows `first`. */
function joined(first: Campaign, second: Campaign): Campaign {
  const later = second.inputs.map(({ path, seconds }) => ({ path, seconds: first.seconds + seconds }));
  return { seconds: first.seconds + second.seconds, inputs: [...first.inputs, ...later] };
}
