import { join } from "node:path";
import type { Episode, EpisodeSetup } from "../../core/kind.js";
import { makeDir, removeTree, replaceEntry, statIfPresent } from "../../support/files.js";
import { prompt } from "../../support/package-files.js";
import { copyTree, listTree, type TreeEntry } from "../../support/tree.js";
import { GiB } from "../../support/units.js";
import { createWorkspace, shellTool, unlock } from "../workspace.js";
import { environmentOf } from "./environment.js";
import { BRIEF_FILE, collectChanges, unpackChanges } from "./submission.js";
import { type LoadedHarborTask, secretsUnder } from "./task.js";

/** A task from elsewhere may have its agent build a large program. */
const LIMIT = { bytes: 8 * GiB, files: 1_000_000 };

export async function begin(loaded: LoadedHarborTask, { dir }: EpisodeSetup): Promise<Episode> {
  const { context, task } = loaded;
  const { pristine, ...inImage } = await environmentOf(loaded);
  const workspace = { ...(await createWorkspace(dir, {}, LIMIT)), inImage };
  const brief = prompt("harbor/task", { instruction: task.instruction.trim(), folder: inImage.folder });
  await copyTree(pristine, workspace.dir);
  if (!(await statIfPresent(join(pristine, BRIEF_FILE)))) await replaceEntry(workspace.dir, BRIEF_FILE, brief);
  return {
    brief,
    workspace,
    tools: [shellTool(context, workspace, { sparseMemory: true })],
    async collect() {
      await unlock(workspace);
      return collectChanges(pristine, workspace.dir, true);
    },
    async placeReference() {
      const changed = join(dir, "reference");
      const reference = secretsUnder(loaded, "reference");
      if (reference.size === 0) return false;
      // The image's links may lead to the host's files, so the workspace is made anew and nothing is written
      // through one.
      const gone = new Set(await unpackChanges(reference, await makeDir(changed)));
      const fresh = listTree(changed);
      const folders = new Set(fresh.flatMap(({ path, type }) => (type === "dir" ? [path] : [])));
      const isKept = ({ path, type }: TreeEntry): boolean => {
        if (gone.has(path) || reference.has(path)) return false;
        return type === "dir" || !folders.has(path);
      };
      const kept = listTree(pristine, isKept);
      await removeTree(workspace.dir);
      await copyTree(pristine, workspace.dir, kept);
      await copyTree(changed, workspace.dir, fresh);
      return true;
    },
  };
}
