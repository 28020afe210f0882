import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { createAtomic, listIfPresent, makeDir, removeTree, statIfPresent } from "./files.js";
import { type Release, tryLock, withLock } from "./lock.js";

export function defaultCacheDir(): string {
  const { BRANCHMARK_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(BRANCHMARK_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "branchmark"));
}

/** Folders named by their content, which any number of processes share, and this process's scratch space. */
export class Cache {
  private scratchRoot: Promise<{ dir: string; release: Release }> | undefined;

  constructor(
    readonly dir: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** Returns the folder for `key`. One process fills it while the others wait, and nobody sees it half made. */
  async entry(area: string, key: string, fill: (dir: string) => Promise<void>): Promise<string> {
    const path = join(this.dir, area, key);
    if (await statIfPresent(path)) return path;
    await withLock(join(this.dir, "locks", `${area}-${key}`), this.signal, async () => {
      if (!(await statIfPresent(path))) await createAtomic(path, fill);
    });
    return path;
  }

  /** Lends `work` an empty folder, and removes it afterwards. */
  async withScratch<T>(work: (dir: string) => Promise<T>): Promise<T> {
    this.scratchRoot ??= this.claimScratch();
    const dir = await makeDir(join((await this.scratchRoot).dir, randomUUID()));
    return work(dir).finally(() => removeTree(dir));
  }

  async close(): Promise<void> {
    const root = await this.scratchRoot?.catch(() => undefined);
    this.scratchRoot = undefined;
    if (root) await removeTree(root.dir).finally(root.release);
  }

  /** Each process holds a lock in its own scratch folder, so one whose lock is free was left by a killed process. */
  private claimScratch(): Promise<{ dir: string; release: Release }> {
    const area = join(this.dir, "scratch");
    return withLock(join(this.dir, "locks", "scratch"), this.signal, async () => {
      for (const name of await listIfPresent(area)) {
        // Its owner may be removing it at this moment, which is as good.
        const release = await tryLock(join(area, name, "lock")).catch(() => undefined);
        if (release) await removeTree(join(area, name)).finally(release);
      }
      const dir = join(area, randomUUID());
      await mkdir(dir, { recursive: true, mode: 0o700 });
      const release = await tryLock(join(dir, "lock"));
      if (!release) throw new Error(`A new scratch folder was already locked: ${dir}`);
      return { dir, release };
    });
  }
}
