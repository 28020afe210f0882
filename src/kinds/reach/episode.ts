import { z } from "zod";
import type { Clock, Tool } from "../../core/agent.js";
import type { Episode, EpisodeSetup } from "../../core/kind.js";
import type { Submission } from "../../core/task.js";
import { coverageOf } from "../../languages/registry.js";
import { Interrupted } from "../../support/errors.js";
import { replaceEntry } from "../../support/files.js";
import { prompt } from "../../support/package-files.js";
import { withExecutor } from "../coverage.js";
import { readableFolders } from "../materials.js";
import { createWorkspace, shellTool, unlock } from "../workspace.js";
import { writeBrief } from "./brief.js";
import { bestRuns, judgeFor } from "./grade.js";
import { guide } from "./guidance/guide.js";
import { hasVerifier, WITH_PROGRAM } from "./modes.js";
import { collectSubmission, INPUT_FILE, SCRIPT_FILE, scriptIn } from "./submission.js";
import { answerOf, type LoadedReachTask } from "./task.js";

export async function begin(loaded: LoadedReachTask, setup: EpisodeSetup): Promise<Episode> {
  const { context, target } = loaded;
  const { mode, budget, dir } = setup;
  const hasTools = mode !== "one-shot";
  const workspace = await createWorkspace(dir, {
    ...(hasTools && (await readableFolders(context, target))),
    ...(mode === WITH_PROGRAM && { program: await coverageOf(target).programFolder(context) }),
  });
  const place = async (name: string, content: string | Uint8Array): Promise<void> => {
    await unlock(workspace);
    await replaceEntry(workspace.dir, name, content);
  };
  const collect = async (): Promise<Submission> => {
    await unlock(workspace);
    return collectSubmission(workspace.dir);
  };

  const brief = await writeBrief(loaded, mode, budget);
  await place("TASK.md", brief);
  const answer = async (reply: string): Promise<void> => {
    const script = scriptIn(reply);
    if (script !== undefined) await place(SCRIPT_FILE, script);
  };
  return {
    brief,
    workspace,
    tools: [
      ...(hasTools ? [shellTool(context, workspace)] : []),
      ...(hasVerifier(mode) ? [verifyTool(loaded, setup, collect)] : []),
    ],
    answer: hasTools ? undefined : answer,
    collect,
    async placeReference() {
      const reference = answerOf(loaded)?.reference;
      if (reference) await place(INPUT_FILE, reference);
      return reference !== undefined;
    },
    async fuzz(seed, clock) {
      const best = await bestFuzzedInput(loaded, seed, clock);
      if (best) await place(INPUT_FILE, best);
    },
  };
}

function verifyTool(
  loaded: LoadedReachTask,
  { mode, budget, record }: EpisodeSetup,
  collect: () => Promise<Submission>,
): Tool {
  const guided = mode === "guided";
  let left = budget.queries;
  return {
    name: "verify",
    description: prompt(`reach/tools/verify${guided ? "-guided" : ""}`, { input: INPUT_FILE, script: SCRIPT_FILE }),
    input: z.object({}),
    async call(_, signal) {
      const submission = await collect();
      if (submission.files.size === 0)
        return `Nothing to grade: ${submission.refused ?? `write ${INPUT_FILE} or ${SCRIPT_FILE} first`}.`;
      if (left === 0) return "No queries are left. Leave your best answer in place.";
      left--;
      // Another call may lower `left` before this one replies.
      const queriesLeft = left;
      try {
        const runs = await bestRuns(loaded, submission, signal);
        const { reward } = runs[0].grade;
        record({ type: "query", reward });
        return JSON.stringify({
          reward: Number(reward.toFixed(4)),
          queriesLeft,
          ...(guided && (await guide(loaded, runs))),
        });
      } catch (error) {
        if (error instanceof Interrupted && signal.aborted) return "The time is up.";
        throw error;
      }
    },
  };
}

/**
 * The fuzzer knows nothing of the task. This returns the input with the highest reward among the seeds and all that it
 * finds.
 */
async function bestFuzzedInput(loaded: LoadedReachTask, seed: number, clock: Clock): Promise<Buffer | undefined> {
  const { context, target } = loaded;
  const fuzzer = coverageOf(target).fuzzer();
  await clock.paused(() => fuzzer.prepare(context));
  const judge = await judgeFor(loaded);
  const solved = new AbortController();
  let best: { bytes: Buffer; reward: number } | undefined;
  await withExecutor(context, target, {}, async (executor) => {
    const consider = async (inputs: { bytes: Buffer }[]): Promise<void> => {
      for await (const [{ bytes }, result] of executor.runAll(inputs, (input) => input.bytes)) {
        if (!result) continue;
        const { reward, passed } = judge(result);
        if (!best || reward > best.reward) best = { bytes, reward };
        if (passed) return solved.abort();
      }
    };
    await consider((await coverageOf(target).startingInputs(context)).seeds);
    const signal = AbortSignal.any([clock.signal, solved.signal]);
    await fuzzer.fuzz(context, {
      seed,
      seconds: Number.POSITIVE_INFINITY,
      signal,
      onProgress: consider,
    });
  });
  return best?.bytes;
}
