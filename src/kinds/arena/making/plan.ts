import { join } from "node:path";
import type { MakeJob } from "../../../core/kind.js";
import { type Campaign, readCampaign, readCorpus, runCampaign } from "../../../execution/coverage/campaign.js";
import { coverageOf } from "../../../languages/registry.js";
import { digestOf, seedFrom, sha256 } from "../../../support/hash.js";
import { agentsInputs } from "../../making/agents-inputs.js";
import { storedInputs } from "../secrets.js";
import type { ArenaTask, Input } from "../task.js";
import { candidatesOf } from "./candidates.js";
import type { Candidate } from "./minimise.js";
import type { ArenaOptions } from "./options.js";

export type Job = MakeJob<ArenaTask>;

/** Where earlier rounds stopped. */
interface EarlierRounds {
  byAgents: Uint8Array[];
  /** The baselines of the tasks that the agents worked on. */
  baselines: Uint8Array[];
  /** It is absent in a first round. */
  digest?: string;
}

/** What one task is made from. It is known before any fuzzing. */
export interface TaskPlan {
  job: Job;
  options: ArenaOptions;
  /** Which of the target's tasks this is, from 0. */
  index: number;
  /** A digest of all that makes this task differ from others. It is the end of the task's id. */
  key: string;
  /** Names the task in messages. */
  label: string;
  /** The user's own corpus, which takes the place of a campaign. */
  corpus?: { folders: Campaign[]; inputs: Candidate[] };
  earlier: EarlierRounds;
}

export async function planTask(job: Job, options: ArenaOptions, index: number): Promise<TaskPlan> {
  const { target } = job;
  const folders = await Promise.all(options.corpus.map((folder) => readCorpus(folder)));
  const corpus = folders.length > 0 ? { folders, inputs: candidatesOf(folders) } : undefined;
  const origin = corpus
    ? corpus.inputs.map((input) => input.sha256).sort()
    : [options.engine, options.seed, options.time, index];
  const earlier = await earlierRounds(job);
  const identity = ["arena", target.digest, origin];
  if (earlier.digest) identity.push(earlier.digest);
  const label = options.count > 1 ? `${target.name}, campaign ${index + 1}` : target.name;
  return { job, options, index, key: digestOf(identity).slice(0, 12), label, corpus, earlier };
}

async function earlierRounds(job: Job): Promise<EarlierRounds> {
  const byAgents = await agentsInputs(job);
  const baselines: Uint8Array[] = [];
  for (const loaded of (await job.earlierTasks?.()) ?? []) {
    for (const { bytes } of await storedInputs(loaded, "baseline")) baselines.push(bytes);
  }
  const hashes = [...byAgents, ...baselines].map((bytes) => sha256(bytes)).sort();
  return { byAgents, baselines, digest: job.earlier && digestOf(hashes).slice(0, 12) };
}

/** Runs a campaign, or the rest of it. Its length is not in its folder's name, so more `seconds` extend it. */
export async function fuzz(
  { job, options }: TaskPlan,
  { name, label, seconds, start }: { name: string; label: string; seconds: number; start: Input[] },
): Promise<Campaign> {
  const { context, target } = job;
  const folder = `${options.engine}-seed-${options.seed}-${name}`;
  const dir = join(job.workDir, folder);
  await runCampaign(context, {
    dir,
    label,
    fuzzer: coverageOf(target).fuzzer(options.engine),
    seed: seedFrom(target.name, folder, options.seed),
    seconds,
    start: start.map(({ bytes }) => bytes),
  });
  return readCampaign(dir, seconds);
}
