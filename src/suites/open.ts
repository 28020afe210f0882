import { join, posix } from "node:path";
import type { TaskInHand } from "../core/kind.js";
import { kindNamed, modeOf } from "../kinds/registry.js";
import { WORKSPACE } from "../kinds/workspace.js";
import { BranchmarkError } from "../support/errors.js";
import { listIfPresent, statIfPresent } from "../support/files.js";
import { copyTree } from "../support/tree.js";

export interface OpenedTask {
  dir: string;
  mode: string;
  tools: string[];
}

/** Writes out the workspace of a real episode, so it is exactly what an agent gets. */
export async function openTask(held: TaskInHand, dir: string, modeName?: string): Promise<OpenedTask> {
  const kind = kindNamed(held.task.kind);
  const mode = modeOf(kind, modeName);
  if ((await statIfPresent(dir))?.isDirectory() === false || (await listIfPresent(dir)).length > 0) {
    throw new BranchmarkError(`${dir} already holds something. Choose a new or empty folder.`);
  }
  return held.context.cache.withScratch(async (scratch) => {
    const { workspace, tools } = await kind.begin(held, { mode, budget: kind.budget, dir: scratch, record: () => {} });
    await copyTree(workspace.dir, dir);
    for (const { host, path } of workspace.shared) await copyTree(host, join(dir, posix.relative(WORKSPACE, path)));
    return { dir, mode, tools: tools.map((tool) => tool.name) };
  });
}
