import { coverageOf } from "../../../languages/registry.js";
import { BranchmarkError } from "../../../support/errors.js";
import { countTable } from "../../coverage.js";
import { liftedInputs } from "../../lifting/lift.js";
import { sourceFiles } from "../../materials.js";
import { FAILURE_WORDS, type Failure, withRunner } from "../runs.js";
import type { Growth, Input } from "../task.js";
import { candidatesOf } from "./candidates.js";
import { growthOf } from "./growth.js";
import { type Candidate, minimised } from "./minimise.js";
import { fuzz, type Job, type TaskPlan } from "./plan.js";

/** These tell a broken harness from one that has no seeds. */
const PROBES = ["\n", "0", "a b", "\0".repeat(64), "A".repeat(1024)].map((text) => Buffer.from(text));

/** The corpus that an agent must cover more than. */
export interface Baseline {
  inputs: Input[];
  /** The inputs that a fuzzer runs without ever saving them, and that anybody would try. No corpus has them. */
  unsaved: Uint8Array[];
  /** How many distinct inputs there were, how many crashed or were stopped, and how many came out of the source. */
  counts: { candidates: number; failed: number; lifted: number };
  growth: Growth | null;
}

/** Gathers all that an agent has for nothing, fuzzes from there unless the user gave a corpus, and minimises it all. */
export async function makeBaseline(plan: TaskPlan): Promise<Baseline> {
  const { job, options, corpus, earlier } = plan;
  const { context, target } = job;
  const table = await countTable(context, target);
  const seeds = (await coverageOf(target).startingInputs(context)).seeds.map(({ bytes }) => bytes);
  const unsaved = [...seeds, Buffer.alloc(0), Buffer.from("\n")];
  await refuseBrokenHarness(job, [...candidatesOf([], [...seeds, ...PROBES]), ...(corpus?.inputs ?? [])]);

  // An agent could hand in what it takes from the source, so what that covers is no gain.
  const lifted = (await liftedInputs(context, target)).map(({ bytes }) => bytes);
  const files = (await sourceFiles(context, target)).map((path) => ({ path, seconds: 0 }));
  const given = candidatesOf(
    [{ seconds: 0, inputs: files }, ...(corpus?.folders ?? [])],
    [...unsaved, ...lifted, ...earlier.byAgents, ...earlier.baselines],
  );
  const noCounts = new Float64Array(table.size);
  const start = await minimised(context, target, given, noCounts);

  const found = corpus ? [] : await fuzzFrom(plan, start.inputs);
  const { inputs, firstSeen, failed: failedLater } = corpus ? start : await minimised(context, target, found, noCounts);
  const failed = new Set([...start.failed, ...failedLater]);
  const corpusInputs = corpus?.inputs ?? [];
  const wholeCorpusFails = corpusInputs.length > 0 && corpusInputs.every(({ sha256 }) => failed.has(sha256));
  if (inputs.length === 0 || wholeCorpusFails)
    throw new BranchmarkError(
      `Every input of the corpus crashes ${target.name} or is stopped, so there is no baseline.`,
    );

  const seconds = corpus ? Math.max(...corpus.folders.map((folder) => folder.seconds)) : options.time;
  const isAllOfOneAge = corpus !== undefined && seconds < 1;
  const candidates = new Set([...given, ...found].map(({ sha256 }) => sha256)).size;
  return {
    inputs,
    unsaved,
    counts: { candidates, failed: failed.size, lifted: lifted.length },
    growth: isAllOfOneAge ? null : growthOf(table, firstSeen, seconds),
  };
}

/** Returns `start` and all that the task's campaign finds from there. */
async function fuzzFrom(plan: TaskPlan, start: Input[]): Promise<Candidate[]> {
  const { options, index, label, earlier } = plan;
  const round = earlier.digest ? `-round-${earlier.digest}` : "";
  const campaign = await fuzz(plan, { name: `campaign-${index + 1}${round}`, label, seconds: options.time, start });
  const startBytes = start.map(({ bytes }) => bytes);
  return candidatesOf([campaign], startBytes);
}

/** A broken harness should fail now, and not after hours of fuzzing. */
async function refuseBrokenHarness({ context, target }: Job, candidates: Candidate[]): Promise<void> {
  // Many harnesses return at once on an empty input, so that one shows nothing.
  const tried = candidates.filter(({ size }) => size > 0);
  const failures = new Set<Failure>();
  await withRunner(context, target, async (runner) => {
    for await (const [, { failure }] of runner.runAll(tried, ({ read }) => read())) {
      if (!failure) return;
      failures.add(failure);
    }
    const how = [...failures].map((failure) => FAILURE_WORDS[failure]).join(" or ");
    throw new BranchmarkError(
      `${target.name} crashes or is stopped on every input: each of the ${tried.length} tried ${how}. ` +
        "Mend its harness, or give it a seed that it accepts.",
    );
  });
}
