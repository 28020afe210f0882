import { z } from "zod";
import type { Files, Grade, Submission } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { decodeText, lastLines } from "../../support/text.js";
import { KiB } from "../../support/units.js";
import { runScript, ScriptFailure } from "./script.js";
import { type LoadedHarborTask, secretsUnder } from "./task.js";

export type HarborGrade = Grade & {
  outcome: "pass" | "partial" | "fail";
  /** As the verifier wrote it. */
  verifierReward: number;
  /** The end of what the verifier printed. */
  output: string;
  problem?: string;
};

export interface Verified {
  reward: number;
  output: string;
  /** The hosts that the verifier may reach and that gave no answer. */
  unreachable: string[];
  problem?: string;
}

/** What a shell prints of a command that SIGKILL has ended. */
const KILLED = /\bKilled\b/;
const MAX_REWARD_BYTES = 64 * KiB;
const Rewards = z.record(z.string(), z.number());

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$/i;

/** Reads `reward.json`, or `reward.txt` if that is absent. Where the JSON has several figures, `reward` counts. */
export function parseReward(json: string | undefined, text: string | undefined): number | undefined {
  if (json === undefined) return NUMBER.test(text?.trim() ?? "") ? Number(text) : undefined;
  try {
    const rewards = Rewards.parse(JSON.parse(json));
    const [only, second] = Object.values(rewards);
    return rewards.reward ?? (second === undefined ? only : undefined);
  } catch {
    return undefined;
  }
}

/** Runs the task's own verifier. One that gives no reward has failed, and so there is no grade. */
export function verify(loaded: LoadedHarborTask, changes: Files, signal?: AbortSignal): Promise<Verified> {
  const script = { path: "tests/test.sh", files: secretsUnder(loaded, "tests"), ...loaded.task.verifier, signal };
  return runScript(loaded, script, changes, "/logs/verifier", async (dir, { printed: output, unreachable }) => {
    const read = async (name: string): Promise<string | undefined> => {
      const bytes = await readInside(dir, name, MAX_REWARD_BYTES);
      return bytes && decodeText(bytes);
    };
    const reward = parseReward(await read("reward.json"), await read("reward.txt"));
    if (reward !== undefined) return { reward, output, unreachable };
    const problem = `The verifier of ${loaded.task.id} left no reward in /logs/verifier/reward.txt or reward.json.`;
    const cause = unreachable.length > 0 ? ` It could not reach ${unreachable.join(", ")}.` : "";
    throw new ScriptFailure(`${problem}${cause}\n${lastLines(output, 10)}`.trim());
  });
}

function mayHaveLostNetwork({ task }: LoadedHarborTask, run: Verified | ScriptFailure): boolean {
  const hasPassed = !(run instanceof ScriptFailure) && run.reward >= task.fullReward;
  return !hasPassed && run.unreachable.length > 0;
}

/**
 * A verifier that cannot install its tools usually writes a reward of 0, which is no verdict on the submission. The
 * submission may have asked for the dead host itself, and only a reference that passes now can show that.
 */
async function checkNetwork(
  loaded: LoadedHarborTask,
  unreachable: string[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const { id, proven, fullReward } = loaded.task;
  const control = proven ? await verify(loaded, secretsUnder(loaded, "reference"), signal) : undefined;
  if (!control || control.reward < fullReward)
    throw new BranchmarkError(`The verifier of ${id} could not reach ${unreachable.join(", ")}.`);
}

/**
 * A run that gave no reward, or that may have lost it to a kill or to the network, is repeated. If there is again none, and there is one
 * without the submission, then the submission has broken its verifier and earns nothing.
 */
async function verifyUndisturbed(
  loaded: LoadedHarborTask,
  files: Files,
  signal: AbortSignal | undefined,
): Promise<Verified> {
  const tryOnce = (): Promise<Verified | ScriptFailure> =>
    verify(loaded, files, signal).catch((error: unknown) => {
      if (error instanceof ScriptFailure) return error;
      throw error;
    });
  const first = await tryOnce();
  if (!(first instanceof ScriptFailure)) {
    const mayBeKilled = first.reward < loaded.task.fullReward && KILLED.test(first.output);
    if (!mayBeKilled && !mayHaveLostNetwork(loaded, first)) return first;
  }
  let last = await tryOnce();
  if (mayHaveLostNetwork(loaded, last)) {
    await checkNetwork(loaded, last.unreachable, signal);
    // The network may have come back only just now.
    last = await tryOnce();
  }
  if (!(last instanceof ScriptFailure)) return last;
  if (!(first instanceof ScriptFailure) || files.size === 0) throw last;
  // This throws if the verifier gives no reward without the submission either.
  await verify(loaded, new Map(), signal);
  const problem = "With this submission, the verifier twice gave no reward.";
  return { reward: 0, output: last.message, unreachable: [], problem };
}

export async function grade(
  loaded: LoadedHarborTask,
  { files, refused }: Submission,
  signal?: AbortSignal,
): Promise<HarborGrade> {
  const { id, proven, fullReward } = loaded.task;
  const { reward: verifierReward, output, problem } = await verifyUndisturbed(loaded, files, signal);
  if (!proven && verifierReward > fullReward) {
    const problem = `The verifier of ${id} gave ${verifierReward}, and a pass was taken to be ${fullReward}.`;
    throw new BranchmarkError(`${problem} Import it again with --full-reward.`);
  }
  const passed = verifierReward >= fullReward;
  const reward = passed || proven ? verifierReward : 0;
  const normalized = Math.min(1, Math.max(0, reward / fullReward));
  const shortOfPass = reward > 0 ? "partial" : "fail";
  const outcome = passed ? "pass" : shortOfPass;
  return { passed, reward, normalized, outcome, verifierReward, output, problem: problem ?? refused };
}
