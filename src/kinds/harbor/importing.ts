import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Files } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { lastLines } from "../../support/text.js";
import { environmentOf } from "./environment.js";
import { type Verified, verify } from "./grade.js";
import { runScript, type Script } from "./script.js";
import { collectChanges } from "./submission.js";
import { type HarborTask, type LoadedHarborTask, SEED_FILE } from "./task.js";

/** SWE-Test gives 1 for entering the function, which is no pass. */
const SWE_TEST_PASS = 2;
const USUAL_PASS = 1;
const SHOWN_LINES = 5;

/** What a task's folder says, before anything of it has run. */
export interface TaskParts {
  task: Omit<HarborTask, "proven" | "fullReward">;
  target: Target;
  /** The verifier's files. */
  tests: Files;
}

const under = (folder: string, files: Files): [string, Uint8Array][] =>
  [...files].map(([path, bytes]) => [`${folder}/${path}`, bytes]);

/** `statedPass` is the reward for a pass, if the user has stated it. Otherwise it is guessed from the instruction. */
export function unprovenTask(context: Context, parts: TaskParts, statedPass?: number): LoadedHarborTask {
  const { task, target, tests } = parts;
  const guessedPass = task.instruction.includes(SEED_FILE) ? SWE_TEST_PASS : USUAL_PASS;
  return {
    context,
    target,
    task: { ...task, proven: false, fullReward: statedPass ?? guessedPass },
    secrets: new Map(under("tests", tests)),
  };
}

/** A reward that an outage had lowered would be stored as the full one, unless the user has stated that. */
async function verifyWithNetwork(loaded: LoadedHarborTask, files: Files, statedPass?: number): Promise<Verified> {
  const first = await verify(loaded, files);
  if (first.unreachable.length === 0) return first;
  const second = await verify(loaded, files);
  if (second.unreachable.length === 0 || statedPass !== undefined) return second;
  const problem = `Its verifier could not reach ${second.unreachable.join(", ")}.`;
  throw new BranchmarkError(`${problem} If it works without that, give --full-reward.`);
}

/**
 * Runs the solution, and keeps what it changes as the reference. The solution's reward is then the reward for a pass,
 * unless the user has stated one. Throws if the solution does not pass, or if doing nothing does as well.
 */
export async function proveTask(
  loaded: LoadedHarborTask,
  solution: Script,
  statedPass?: number,
): Promise<LoadedHarborTask> {
  const { folder, pristine } = await environmentOf(loaded);
  const { files, printed } = await runScript(loaded, solution, new Map(), folder, async (dir, { printed }) => {
    const { files } = await collectChanges(pristine, dir, true);
    return { files, printed };
  });
  const solved = await verifyWithNetwork(loaded, files, statedPass);
  const untouched = await verifyWithNetwork(loaded, new Map(), statedPass);

  const gainsNothing = solved.reward <= Math.max(0, untouched.reward);
  const contradictsUser = statedPass !== undefined && (solved.reward < statedPass || untouched.reward >= statedPass);
  if (gainsNothing || contradictsUser) {
    const rewards = `Its solution earns ${solved.reward}, and doing nothing ${untouched.reward}.`;
    const hint =
      solved.unreachable.length > 0
        ? `Its verifier could not reach ${solved.unreachable.join(", ")}.`
        : `Like an agent, the solution has no network, and only its changes in ${folder} reach the verifier.`;
    const output = lastLines(`${printed}\n${solved.output}`.trim(), SHOWN_LINES);
    throw new BranchmarkError(`${rewards} ${hint}\n${output}`.trim());
  }
  return {
    ...loaded,
    task: { ...loaded.task, proven: true, fullReward: statedPass ?? solved.reward },
    secrets: new Map([...loaded.secrets, ...under("reference", files)]),
  };
}
