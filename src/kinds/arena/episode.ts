import { join } from "node:path";
import pLimit from "p-limit";
import type { Clock, Reminder } from "../../core/agent.js";
import type { Episode, EpisodeSetup } from "../../core/kind.js";
import type { Submission } from "../../core/task.js";
import { coverageOf } from "../../languages/registry.js";
import { listIfPresent, makeDir, writeReadable } from "../../support/files.js";
import { digestOf, seedFrom } from "../../support/hash.js";
import { prompt } from "../../support/package-files.js";
import { formatDuration } from "../../support/units.js";
import { readPaths, refusalOf } from "../agent-files.js";
import { readableFolders } from "../materials.js";
import { subjectOf } from "../subjects.js";
import { createWorkspace, shellTool, unlock, WITH_FUZZER } from "../workspace.js";
import { writeBrief } from "./brief.js";
import { LIMITS } from "./limits.js";
import { LiveCoverage } from "./live-coverage.js";
import { baselineHashes, storedInputs } from "./secrets.js";
import { Store } from "./store.js";
import {
  CORPUS,
  type Contents,
  FINDINGS,
  INPUTS,
  packSubmission,
  SubmissionQuota,
  unpackSubmission,
} from "./submission.js";
import { inputOf, type LoadedArenaTask } from "./task.js";
import { arenaTools, type ToolState } from "./tools.js";

/** After this many stops in a row the model is no longer told to go on, since each refusal costs a call. */
const MOST_STOPS_IN_A_ROW = 10;

const UNTIMED: ToolState["clock"] = { paused: (work) => work(), secondsUsed: () => 0 };

/** The host folders that an agent reads. The corpus stands in for the seeds. */
export async function givenFolders(loaded: LoadedArenaTask): Promise<Record<string, string>> {
  const { seeds: _, ...source } = await readableFolders(loaded.context, loaded.target);
  const corpus = await loaded.context.cache.entry("corpora", digestOf([...baselineHashes(loaded)]), async (dir) => {
    for (const { sha256, bytes } of await storedInputs(loaded, "baseline"))
      await writeReadable(join(dir, sha256.slice(0, 16)), bytes);
  });
  return { ...source, [CORPUS]: corpus };
}

export async function begin(
  loaded: LoadedArenaTask,
  { mode, budget, dir, record, clock = UNTIMED }: EpisodeSetup,
): Promise<Episode> {
  const { context, target } = loaded;
  const hasFuzzer = mode === WITH_FUZZER;
  const workspace = await createWorkspace(dir, {
    ...(await givenFolders(loaded)),
    ...(hasFuzzer && { fuzzer: await (await subjectOf(context, target)).fuzzerFolder() }),
  });
  const brief = await writeBrief(loaded, mode, budget);
  await unlock(workspace);
  // Only a new workspace is written to. In one that an agent has had, any name may be a link to a file of the host.
  if ((await listIfPresent(workspace.dir)).length === 0) {
    await writeReadable(join(workspace.dir, "TASK.md"), brief);
    for (const folder of [INPUTS, FINDINGS]) await makeDir(join(workspace.dir, folder));
  }

  const store = await Store.open(join(dir, "kept"));
  const executor = coverageOf(target).executor(context);
  let coverage: Promise<LiveCoverage> | undefined;
  const state: ToolState = {
    loaded,
    workspace,
    store,
    budget,
    record,
    clock: {
      paused: (work) => clock.paused(work),
      secondsUsed: () => Number(clock.secondsUsed().toFixed(3)),
    },
    oneAtATime: pLimit(1),
    coverage() {
      coverage ??= clock.paused(() => LiveCoverage.open(loaded, executor, store));
      return coverage;
    },
  };
  return {
    brief,
    workspace,
    tools: [shellTool(context, workspace, { sparseMemory: hasFuzzer }), ...arenaTools(state)],
    remind: reminder(),
    collect: () => state.oneAtATime(async () => collect(state, await coverage)),
    peek: async () => peek(state, await coverage),
    close: () => executor.close(),
    fuzz: (seed, time) => fuzzOn(state, seed, time),
    async placeReference() {
      const reference = (await storedInputs(loaded, "reference")).filter(({ sha256 }) => !store.inputs.has(sha256));
      for (const input of reference) store.addInput({ ...input, seconds: state.clock.secondsUsed() });
      await store.save();
      return loaded.task.proven;
    },
  };
}

function reminder(): Reminder {
  let stops = 0;
  return ({ stopping, secondsLeft, turnsLeft }) => {
    stops = stopping ? stops + 1 : 0;
    if (!stopping || stops >= MOST_STOPS_IN_A_ROW) return undefined;
    return prompt("arena/go-on", { time: formatDuration(Math.ceil(secondsLeft)), turns: turnsLeft });
  };
}

/** What lies in the agent's two folders. */
async function readFolders({ loaded, workspace }: ToolState): Promise<Contents & { problems: string[] }> {
  await unlock(workspace);
  const files = new Map<string, Uint8Array>();
  const problems: string[] = [];
  const present = await listIfPresent(workspace.dir);
  for (const folder of [INPUTS, FINDINGS].filter((name) => present.includes(name))) {
    for await (const found of readPaths(workspace.dir, [folder], LIMITS.inputs)) {
      if ("problem" in found) problems.push(`${found.path} ${found.problem}`);
      else files.set(found.path, found.bytes);
    }
  }
  return { ...unpackSubmission(loaded, files), problems };
}

/**
 * The inputs that `collect` would take now. It keeps none, since the agent may yet remove them or offer them itself.
 */
async function peek(state: ToolState, coverage: LiveCoverage | undefined): Promise<Submission> {
  const { inputs } = await readFolders(state);
  const kept = state.store.inputs;
  const untried = inputs.filter((input) => !kept.has(input.sha256) && !coverage?.hasRun(input));
  const quota = new SubmissionQuota();
  const files = new Map<string, Uint8Array>();
  for (const { sha256, bytes } of [...kept.values(), ...untried]) {
    const fits = quota.take(bytes);
    if (fits) files.set(`${INPUTS}/${sha256}`, bytes);
  }
  return { files };
}

/** What the tools took, and whatever else the agent left in its two folders. */
async function collect(state: ToolState, coverage: LiveCoverage | undefined): Promise<Submission> {
  const { store, clock } = state;
  const { inputs, findings, problems } = await readFolders(state);
  const seconds = clock.secondsUsed();
  for (const input of inputs) {
    if (store.inputs.has(input.sha256) || coverage?.hasRun(input)) continue;
    const fits = store.addInput({ ...input, seconds });
    if (!fits) problems.push(`${input.file} is past the limit of ${SubmissionQuota.limits}`);
  }
  for (const finding of findings) {
    const fits = store.addFinding({ ...finding, seconds });
    if (!fits) problems.push(`${finding.file} is past the limit on findings`);
  }
  return {
    files: packSubmission([...store.inputs.values()], [...store.findings.values()]),
    refused: refusalOf(problems),
  };
}

/** The fuzzer goes on from the baseline, and all that it finds is offered as an agent would. */
async function fuzzOn(state: ToolState, seed: number, clock: Clock): Promise<void> {
  const { loaded, store } = state;
  const { context, target } = loaded;
  const fuzzer = coverageOf(target).fuzzer();
  await clock.paused(() => fuzzer.prepare(context));
  const coverage = await state.coverage();
  await fuzzer.fuzz(context, {
    seed: seedFrom(seed, store.inputs.size),
    seconds: Number.POSITIVE_INFINITY,
    known: [...(await storedInputs(loaded, "baseline")), ...store.inputs.values()].map(({ bytes }) => bytes),
    signal: clock.signal,
    async onProgress(finds) {
      const inputs = finds.map(({ bytes }) => inputOf(bytes)).filter((input) => !coverage.hasRun(input));
      for await (const [, status] of coverage.offer(inputs, state.clock.secondsUsed)) {
        if (status !== "nothing-new") await store.save();
      }
    },
  });
}
