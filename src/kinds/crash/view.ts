import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Subject } from "../../execution/faults/contract.js";
import { digestOf, sha256 } from "../../support/hash.js";
import { copyTree, listTree, type TreeEntry } from "../../support/tree.js";
import { listInputs } from "../../targets/inputs.js";
import { CODE } from "../../targets/source-view.js";
import { type Held, hiddenOf, referencesOf } from "./task.js";

const GIVEAWAY_FOLDER = /(^|\/)(debian|patches|\.pc|changes|changelogs?|news(\.d)?|release[-_]?notes)\//i;
const GIVEAWAY_NAME =
  /(^|\/)(change[-_]?log|changes|news|history|announce|release[-_]?notes|security|target\.yaml|(crash|leak|oom|timeout|poc|cve|clusterfuzz)[-_])[^/]*$|\.(patch|diff|orig|rej)$/i;

export const isCode = (path: string): boolean => CODE.test(path) || path.endsWith(".java");

/** Whether a file may tell of a bug or its fix. The program's own code never counts. */
export function isGiveaway(path: string): boolean {
  if (/(^|\/)\.pc\//.test(path)) return true;
  return !isCode(path) && (GIVEAWAY_FOLDER.test(path) || GIVEAWAY_NAME.test(path));
}

/**
 * The folders that an agent reads. Each is a fresh copy in name order, so that no time or link count marks the file
 * that was changed. A local source may hold its own references and fixes under any name, so those are known by content.
 */
export async function agentFolders(held: Held, { folders }: Subject): Promise<Record<string, string>> {
  const own = join(held.target.bundle, "crash");
  const answers = [
    ...referencesOf(held),
    ...listInputs(existsSync(own) ? [own] : []).map(({ path }) => readFileSync(path)),
  ];
  const { sha256: inputs, copies } = hiddenOf(held);
  const hashes = new Set([...answers.map(sha256), ...inputs]);
  const key = digestOf([folders, [...hashes], copies, GIVEAWAY_FOLDER.source, GIVEAWAY_NAME.source]);
  const dir = await held.context.cache.entry("crash-views", key, async (dir) => {
    for (const [name, from] of Object.entries(folders)) {
      const isAnswer = (path: string, type: TreeEntry["type"]): boolean => {
        if (isGiveaway(path.replace(`${held.target.name}/`, ""))) return true;
        if (type !== "file") return false;
        const hash = sha256(readFileSync(join(from, path)));
        return copies.includes(hash) || (!isCode(path) && hashes.has(hash));
      };
      const isShown = ({ path, type }: TreeEntry): boolean =>
        type !== "dir" && (name === "seeds" || !isAnswer(path, type));
      await copyTree(from, join(dir, name), listTree(from).filter(isShown));
    }
  });
  return Object.fromEntries(Object.keys(folders).map((name) => [name, join(dir, name)]));
}
