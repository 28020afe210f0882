import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { namingPath } from "./errors.js";
import { listIfPresent, removeTree, unlessMissing } from "./files.js";
import { type Release, tryLock, withLock } from "./lock.js";

const LOCK = "lock";
/** The entries that the folder's process uses, one a line. None of them is pruned while it lives. */
const USES = "uses";

interface Claim {
  dir: string;
  release: Release;
}

const withScratchLock = <T>(cacheDir: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> =>
  withLock(join(cacheDir, "locks", "scratch"), signal, work);

/** Each process holds a lock in its own scratch folder, so one whose lock is free was left by a killed process. */
async function removeAbandoned(area: string): Promise<void> {
  for (const name of await listIfPresent(area)) {
    // Locking fails if the owner is removing the folder at this moment, and then nothing is left to do.
    const release = await tryLock(join(area, name, LOCK)).catch(() => undefined);
    if (release) await removeTree(join(area, name)).finally(release);
  }
}

/** Removes the scratch folders of processes that were killed. */
export const sweepScratch = (cacheDir: string, signal?: AbortSignal): Promise<void> =>
  withScratchLock(cacheDir, signal, () => removeAbandoned(join(cacheDir, "scratch")));

/** The entries that any process with a scratch folder uses. Sweep first, to leave out processes that were killed. */
export async function entriesInUse(cacheDir: string): Promise<Set<string>> {
  const area = join(cacheDir, "scratch");
  const folders = await listIfPresent(area);
  const lists = await Promise.all(folders.map((name) => unlessMissing(readFile(join(area, name, USES), "utf8"))));
  return new Set(lists.flatMap((list) => list?.split("\n") ?? []));
}

/** One process's own folder in the cache. */
export class Scratch {
  private claim: Promise<Claim> | undefined;
  private readonly uses = new Set<string>();

  constructor(
    private readonly cacheDir: string,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** The folder is made at its first use, and made again if it has been removed. */
  async dir(): Promise<string> {
    this.claim ??= this.claimFolder();
    const { claim } = this;
    try {
      const { dir, release } = await claim;
      if (existsSync(join(dir, LOCK))) return dir;
      // Somebody has emptied the cache.
      await release();
    } catch (error) {
      if (this.claim === claim) this.claim = undefined;
      throw error;
    }
    if (this.claim === claim) this.claim = undefined;
    return this.dir();
  }

  async recordUse(entry: string): Promise<void> {
    const dir = await this.dir();
    if (this.uses.has(entry)) return;
    appendUses(dir, [entry]);
    this.uses.add(entry);
  }

  async close(): Promise<void> {
    const claim = await this.claim?.catch(() => undefined);
    this.claim = undefined;
    this.uses.clear();
    if (claim) await removeTree(claim.dir).finally(claim.release);
  }

  private claimFolder(): Promise<Claim> {
    const area = join(this.cacheDir, "scratch");
    return withScratchLock(this.cacheDir, this.signal, async () => {
      await removeAbandoned(area);
      const dir = join(area, randomUUID());
      await mkdir(dir, { recursive: true, mode: 0o700 });
      appendUses(dir, [...this.uses]);
      const release = await tryLock(join(dir, LOCK));
      if (!release) throw new Error(`A new scratch folder was already locked: ${dir}`);
      return { dir, release };
    });
  }
}

function appendUses(dir: string, entries: string[]): void {
  try {
    // Each entry starts a new line, in case a full disk cut the last one short.
    appendFileSync(join(dir, USES), entries.map((entry) => `\n${entry}`).join(""));
  } catch (error) {
    throw namingPath(error, join(dir, USES));
  }
}
