import { z } from "zod";
import type { Project } from "../../../../execution/project.js";
import { BranchmarkError, messageOf, systemCode } from "../../../../support/errors.js";
import { readInside } from "../../../../support/files.js";
import { byteView } from "../../../../support/text.js";
import { listTree, type TreeEntry } from "../../../../support/tree.js";
import { MiB } from "../../../../support/units.js";
import { readClean } from "../../materials.js";
import { BRIEF_FILE } from "../../submission.js";
import type { SourceFile } from "../source.js";

/** The file may grow by this much. */
const MAX_GROWTH_BYTES = MiB;
/** An agent can cause these errors by what it leaves in its workspace. */
const AGENT_ERROR_CODES = ["EACCES", "ENAMETOOLONG"];

/** What an agent left in its workspace: the edited file, or why there is none. Its own account counts for nothing. */
export const AgentEdit = z.union([
  z.object({ view: z.string() }),
  z.object({ reason: z.enum(["declined", "edits-tests", "edits-other-files"]), detail: z.string() }),
]);
export type AgentEdit = z.infer<typeof AgentEdit>;

/** The brief is ours, and Python leaves its caches wherever it is run. */
export const isProjectEntry = ({ path }: TreeEntry): boolean => path !== BRIEF_FILE && !/(^|\/)__pycache__$/.test(path);

/** Reads the edited file from the workspace `dir`. No other file may differ from the clean project. */
export async function readEdit(
  project: Project,
  source: SourceFile,
  testFile: string,
  dir: string,
): Promise<AgentEdit> {
  try {
    const stray = await strayChange(project, source, testFile, dir);
    if (stray) {
      const reason = project.roleOf(stray.path, testFile) === "test" ? "edits-tests" : "edits-other-files";
      return { reason, detail: `${stray.path} was ${stray.change}.` };
    }
    const bytes = await readInside(dir, source.path, source.view.length + MAX_GROWTH_BYTES);
    return { view: bytes ? byteView(bytes) : "" };
  } catch (error) {
    const isAgentsDoing = error instanceof BranchmarkError || AGENT_ERROR_CODES.includes(systemCode(error) ?? "");
    if (!isAgentsDoing) throw error;
    return { reason: "edits-other-files", detail: messageOf(error).replaceAll(dir, "/workspace") };
  }
}

/** Finds a change to another file than `source`. New files outside the source folders, such as notes, are ignored. */
async function strayChange(
  project: Project,
  source: SourceFile,
  testFile: string,
  dir: string,
): Promise<{ path: string; change: "added" | "replaced" | "changed" | "removed" } | undefined> {
  const unseen = new Map(listTree(project.root, isProjectEntry).map((entry) => [entry.path, entry]));
  for (const { path, type, size } of listTree(dir, isProjectEntry)) {
    const before = unseen.get(path);
    unseen.delete(path);
    if (!before) {
      if (type !== "dir" && project.roleOf(path, testFile) !== "other") return { path, change: "added" };
      continue;
    }
    if (type !== before.type) return { path, change: "replaced" };
    if (type !== "file" || path === source.path) continue;
    const bytes = size === before.size ? await readInside(dir, path, size) : undefined;
    if (!bytes?.equals(readClean(project, path))) return { path, change: "changed" };
  }
  const removed = [...unseen.values()].find(({ type }) => type !== "dir");
  return removed && { path: removed.path, change: "removed" };
}
