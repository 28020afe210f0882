import { join } from "node:path";
import { BranchmarkError, namingPath, UsageError } from "./errors.js";
import { listIfPresent, statIfPresent } from "./files.js";
import { tryLock } from "./lock.js";
import { isStarter } from "./starters.js";

/** The empty lock file of a suite or a run. It also keeps such a folder, with its answers, out of a target's source. */
export const OUTPUT_MARK = ".branchmark";

type Output = "suite" | "run" | "study";

export function refuseStarter(dir: string): void {
  if (isStarter(dir))
    throw new UsageError(`A starter suite cannot be changed. For a copy: branchmark merge ${dir} --out DIR`);
}

async function existsAsFile(path: string): Promise<boolean> {
  const stats = await statIfPresent(path);
  return stats !== undefined && !stats.isDirectory();
}

/** Refuses `dir` unless it is new, is empty, or already holds this sort of output. */
export async function checkOutputFolder(dir: string, what: Output): Promise<void> {
  refuseStarter(dir);
  if (await existsAsFile(dir)) throw new BranchmarkError(`${dir} is a file, and a ${what} is a folder.`);
  const names = (await listIfPresent(dir)).filter((name) => !name.startsWith("."));
  if (names.length > 0 && !names.includes(`${what}.json`)) {
    throw new BranchmarkError(
      `${dir} is not empty and holds no ${what}.json, so it is not a ${what}. Choose another folder.`,
    );
  }
}

/** Runs `work` as the only writer of a suite or run. */
export async function withOutputFolder<T>(dir: string, what: Output, work: () => Promise<T>): Promise<T> {
  await checkOutputFolder(dir, what);
  const release = await tryLock(join(dir, OUTPUT_MARK));
  if (!release) throw new BranchmarkError(`Another process is writing the ${what} ${dir}. Wait for it, or stop it.`);
  try {
    return await work();
  } catch (error) {
    throw namingPath(error, dir);
  } finally {
    await release();
  }
}

export async function checkNewOrEmpty(dir: string): Promise<void> {
  if ((await existsAsFile(dir)) || (await listIfPresent(dir)).length > 0)
    throw new BranchmarkError(`${dir} already holds something. Choose a new or empty folder.`);
}
