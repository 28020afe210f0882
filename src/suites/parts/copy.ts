import type { Context } from "../../core/context.js";
import { throwIfCancelled } from "../../support/errors.js";
import { FILE_JOBS, inParallel } from "../../support/parallel.js";
import type { Suite } from "../suite.js";

/** Tasks are copied in batches, since each is in memory with its answers meanwhile. */
const BATCH_SIZE = 1000;

/** Copies tasks with their answers and targets. The makers' work stays behind, since its inputs solve other tasks too. */
export async function copyTasks(context: Context, from: Suite, ids: string[], to: Suite): Promise<void> {
  for (let start = 0; start < ids.length; start += BATCH_SIZE) {
    throwIfCancelled(context.signal);
    const batch = ids.slice(start, start + BATCH_SIZE);
    const loaded = await inParallel(batch, FILE_JOBS, (id) => from.load(context, id));
    for (const target of new Set(loaded.map((task) => task.target))) await to.addTarget(target);
    await to.addTasks(loaded);
  }
}
