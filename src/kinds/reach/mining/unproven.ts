// Proving unproven tasks with the inputs of earlier agents.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { LoadedTask, MakeJob, NewTask } from "../../../core/kind.js";
import { StoredFormat } from "../../../support/stored.js";
import { catchDrop } from "../../making/drop.js";
import { locate } from "../grade.js";
import { type Answer, functionOf, packAnswer, ReachTask } from "../task.js";
import type { AgentCoverage } from "./agents.js";
import type { Goal } from "./candidates.js";
import { ReachDrop } from "./drop.js";
import type { Prover } from "./proof.js";

type Job = MakeJob<ReachTask>;

export async function goalOf(loaded: LoadedTask<ReachTask>): Promise<Goal> {
  const { enclosing, branch } = await locate(loaded);
  return { source: enclosing, branch, direction: loaded.task.direction };
}

/** The answer that an agent's input gives to a goal, if one is fit to be its reference. */
export async function agentsAnswer(goal: Goal, agents: AgentCoverage, prover: Prover): Promise<Answer | undefined> {
  for (const input of agents.inputsRaising(goal.branch.counters(goal.direction))) {
    const answer = await catchDrop(ReachDrop, prover.prove(goal, input));
    if (!(answer instanceof ReachDrop)) return answer;
  }
  return undefined;
}

/**
 * A task and the suite's index are two files, and a kill between their writes would leave them at odds. So the change
 * is written here first, and the next command finishes it.
 */
const pendingFormat = new StoredFormat("reach-proof", 1, z.object({ task: ReachTask, reference: z.base64() }));
const pendingFile = (job: Job): string => join(job.workDir, "pending-proof.json");

/** Gives a reference to each unproven task of the suite that an agent has solved. Returns how many those are. */
export async function proveInPlace(job: Job, agents: AgentCoverage, prover: Prover): Promise<number> {
  let proved = 0;
  for (const loaded of await job.loadExisting()) {
    const { task } = loaded;
    if (task.proven) continue;
    const answer = await agentsAnswer(await goalOf(loaded), agents, prover);
    if (!answer) continue;
    await pendingFormat.write(pendingFile(job), { task, reference: Buffer.from(answer.reference).toString("base64") });
    await finishPendingProof(job);
    proved++;
  }
  return proved;
}

export async function finishPendingProof(job: Job): Promise<void> {
  const pending = await pendingFormat.readIfPresent(pendingFile(job));
  if (!pending) return;
  await job.add([gradedAsBefore(pending.task, Buffer.from(pending.reference, "base64"))]);
  await rm(pendingFile(job), { force: true });
}

/** The reference's call stack is left out. It would pay rewards between 0 and 1 that the suite's runs did not get. */
function gradedAsBefore(task: ReachTask, reference: Uint8Array): NewTask<ReachTask> {
  return { task: { ...task, proven: true }, secrets: packAnswer({ reference, path: [functionOf(task)] }) };
}
