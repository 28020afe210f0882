import { join, posix } from "node:path";
import type { Budget } from "../core/agent.js";
import type { Episode, LoadedTask } from "../core/kind.js";
import { kindNamed, modeOf } from "../kinds/registry.js";
import { WORKSPACE } from "../kinds/workspace.js";
import { checkNewOrEmpty } from "../support/output-folder.js";
import { copyTree } from "../support/tree.js";
import { withEpisode } from "./episodes.js";

export interface OpenedTask {
  dir: string;
  mode: string;
  tools: string[];
}

/** Writes out the workspace of a real episode, so it is exactly what an agent gets. */
export async function openTask(
  loaded: LoadedTask,
  budget: Budget,
  dir: string,
  modeName?: string,
): Promise<OpenedTask> {
  const mode = modeOf(kindNamed(loaded.task.kind), modeName);
  await checkNewOrEmpty(dir);
  const writeOut = async ({ workspace, tools }: Episode): Promise<OpenedTask> => {
    await copyTree(workspace.dir, dir);
    for (const { host, path } of workspace.shared) await copyTree(host, join(dir, posix.relative(WORKSPACE, path)));
    return { dir, mode, tools: tools.map((tool) => tool.name) };
  };
  return withEpisode(loaded, mode, writeOut, budget);
}
