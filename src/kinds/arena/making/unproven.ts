import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { NewTask } from "../../../core/kind.js";
import { createAtomic, removeTree, statIfPresent, writeAtomic } from "../../../support/files.js";
import { StoredFormat } from "../../../support/stored.js";
import { listTree } from "../../../support/tree.js";
import { packPart, storedInputs } from "../secrets.js";
import { summary } from "../summary.js";
import { ArenaTask, BY_AGENTS } from "../task.js";
import { candidatesOf } from "./candidates.js";
import type { Job } from "./plan.js";
import { referenceAmong } from "./reference.js";

/**
 * A suite that is stopped while it replaces a task cannot read that task. So the new one is written here first, and the
 * next command finishes the work.
 */
const pendingDir = (job: Job): string => join(job.workDir, "pending-proof");
const pendingFormat = new StoredFormat("pending-arena-task", 1, ArenaTask);

/** Gives a reference to each unproven task of the suite on which agents' inputs gain. Its baseline stays as it is. */
export async function proveByAgents(job: Job, inputs: Uint8Array[]): Promise<void> {
  const { context, target } = job;
  for (const loaded of await job.loadExisting()) {
    if (loaded.task.proven) continue;
    const baseline = await storedInputs(loaded, "baseline");
    const found = await referenceAmong(context, target, baseline, candidatesOf([], inputs));
    if (found.reward === 0) continue;
    const reference = { engine: BY_AGENTS, seconds: 0, inputs: found.inputs.length, reward: found.reward };
    const task = { ...loaded.task, proven: true, reference };
    const secrets = new Map([...loaded.secrets, ...(await packPart(context, target, "reference", found.inputs))]);
    await writePending(job, { task, secrets });
    await finishPendingProof(job);
    context.progress({ type: "note", text: `${task.id} is now proven: ${summary(task)}.` });
  }
}

function writePending(job: Job, { task, secrets }: NewTask<ArenaTask>): Promise<void> {
  return createAtomic(pendingDir(job), async (dir) => {
    await pendingFormat.write(join(dir, "task.json"), task);
    for (const [name, bytes] of secrets) await writeAtomic(join(dir, "secrets", name), bytes);
  });
}

export async function finishPendingProof(job: Job): Promise<void> {
  const dir = pendingDir(job);
  if (!(await statIfPresent(dir))) return;
  const task = await pendingFormat.readIfPresent(join(dir, "task.json"));
  if (task) {
    const secrets = new Map<string, Uint8Array>();
    const files = listTree(join(dir, "secrets")).filter(({ type }) => type === "file");
    for (const { path } of files) secrets.set(path, await readFile(join(dir, "secrets", path)));
    await job.add([{ task, secrets }]);
    // The task's file is removed first, so that a folder which is half removed is not taken for a task.
    await removeTree(join(dir, "task.json"));
  }
  await removeTree(dir);
}
