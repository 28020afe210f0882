import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Target } from "../../core/target.js";
import type { Subject } from "../../execution/faults/contract.js";
import { isCodeFor } from "../../languages/registry.js";
import { digestOf, sha256 } from "../../support/hash.js";
import { copyTree, listTree, type TreeEntry } from "../../support/tree.js";
import { listInputs } from "../../targets/inputs.js";
import { folderOf } from "../../targets/source-view.js";
import { hiddenOf, type LoadedCrashTask, referencesOf } from "./task.js";

const GIVEAWAY_FOLDER = /(^|\/)(debian|patches|\.pc|changes|changelogs?|news(\.d)?|release[-_]?notes)\//i;
const GIVEAWAY_NAME =
  /(^|\/)(change[-_]?log|changes|news|history|announce|release[-_]?notes|security|target\.yaml|(crash|leak|oom|timeout|poc|cve|clusterfuzz)[-_])[^/]*$|\.(patch|diff|orig|rej)$/i;

export const isCode = (path: string): boolean => isCodeFor("faults", path);

/**
 * Turns a path in a folder of the workspace into one from the source's root. The source may lie in a folder of its
 * own.
 */
export function fromRoot(target: Target, path: string): string {
  const prefix = `${folderOf(target)}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : path;
}

/** Whether a file may tell of a bug or its fix. The program's own code never counts. */
export function isGiveaway(path: string): boolean {
  if (/(^|\/)\.pc\//.test(path)) return true;
  return !isCode(path) && (GIVEAWAY_FOLDER.test(path) || GIVEAWAY_NAME.test(path));
}

const SAMPLE_FOLDER =
  /(^|\/)(t|(\w+[-_.])?tests?|testing|test[-_]?(suite|data|cases|files|images)|regress\w*|results?|samples?|examples?|fixtures?|corpus|corpora|bench(marks?)?)\//i;

/** A project's tests and samples guide injection, so an injected task hides them. Code is shown wherever it lies. */
export const isSample = (path: string): boolean => !isCode(path) && SAMPLE_FOLDER.test(path);

/**
 * The folders that an agent reads. Each is a fresh copy in name order, so that no time or link count marks the file
 * that was changed. A local source may hold its own references and fixes under any name, so those are known by content.
 */
export async function agentFolders(loaded: LoadedCrashTask, { folders }: Subject): Promise<Record<string, string>> {
  const bundled = join(loaded.target.bundle, "crash");
  const bundledFiles = existsSync(bundled) ? listInputs([bundled]) : [];
  const answers = [...(await referencesOf(loaded)), ...bundledFiles.map(({ path }) => readFileSync(path))];
  const { sha256: inputs, copies, samples } = hiddenOf(loaded);
  const hashes = new Set([...answers.map(sha256), ...inputs]);
  const patterns = [GIVEAWAY_FOLDER, GIVEAWAY_NAME, ...(samples ? [SAMPLE_FOLDER] : [])];
  const key = digestOf([folders, [...hashes], copies, ...patterns.map(({ source }) => source)]);
  const dir = await loaded.context.cache.entry("crash-views", key, async (dir) => {
    for (const [name, from] of Object.entries(folders)) {
      const isAnswer = (path: string, type: TreeEntry["type"]): boolean => {
        const inSource = fromRoot(loaded.target, path);
        if (isGiveaway(inSource) || (samples && isSample(inSource))) return true;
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
