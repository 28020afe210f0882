import { chmodSync, type FSWatcher, lstatSync, mkdirSync, renameSync, watch } from "node:fs";
import { utimes } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isIntact, type Listing, listEntry, makeSeal, readSeal, sealFormat, sealOf, stampOf } from "./cache-seal.js";
import { MachineFault, namingPath } from "./errors.js";
import { makeDir, removeTree, statIfPresent } from "./files.js";
import { withLock } from "./lock.js";

export type Fill = (dir: string) => Promise<void>;

/** Whoever makes, repairs or removes the entry `AREA/KEY` holds this lock. */
export const lockOf = (cacheDir: string, name: string): string => join(cacheDir, "locks", name.replace("/", "-"));

export const partialOf = (path: string): string => join(dirname(path), `.${basename(path)}.partial`);

export interface EntryEvents {
  /** It has changed since this process opened it. */
  onDamage(entry: CacheEntry): void;
  onRebuild(entry: CacheEntry): void;
}

/** One folder of the cache, as one process knows it. It is checked when it is opened, and watched from then on. */
export class CacheEntry {
  readonly path: string;
  private readonly sealPath: string;
  /** Undefined until it is open, and after damage. */
  private stamp: string | undefined;
  private opening: Promise<void> | undefined;
  private fill: Fill | undefined;
  private watchers: FSWatcher[] = [];
  /** Whether the kernel would have told us of a change, and has told of none. */
  private isQuiet = false;
  /** Whether it was open once, and must be made whole before it is used again. */
  isDamaged = false;

  constructor(
    private readonly cacheDir: string,
    readonly name: string,
    private readonly events: EntryEvents,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.path = join(cacheDir, name);
    this.sealPath = join(cacheDir, sealOf(name));
  }

  /** Resolves once the folder is whole. It is made or repaired if need be. */
  async open(fill: Fill): Promise<void> {
    this.fill = fill;
    this.inspect();
    if (this.stamp !== undefined) return;
    this.opening ??= this.makeWhole(fill).finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  /** Like the last `open`. */
  async reopen(): Promise<void> {
    if (this.fill) await this.open(this.fill);
  }

  async isWhole(): Promise<boolean> {
    return (await this.acceptIfUnchanged()) || this.locked(() => this.acceptIfIntact());
  }

  /** Looks for damage. That costs nothing while the folder is quiet, unless it is `thorough`. */
  inspect(thorough = false): void {
    if (this.stamp === undefined || (this.isQuiet && !thorough)) return;
    const listing = this.listAndWatch();
    if (listing && stampOf(listing) === this.stamp) return;
    this.close();
    this.isDamaged = true;
    this.events.onDamage(this);
  }

  /** For a damaged entry that cannot be made again. Whatever still needs it then fails, and is not misled by a part. */
  async discard(): Promise<void> {
    this.isDamaged = false;
    await this.locked(async () => {
      if (!(await this.acceptIfIntact())) await removeTree(this.path);
    });
  }

  close(): void {
    this.stamp = undefined;
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(lockOf(this.cacheDir, this.name), this.signal, work);
  }

  private async makeWhole(fill: Fill): Promise<void> {
    if (await this.acceptIfUnchanged()) return;
    await this.locked(async () => {
      if (await this.acceptIfIntact()) return;
      await this.rebuild(fill);
      if (!(await this.acceptIfIntact()))
        throw new MachineFault(`${this.path} changed just after it was made. Something else writes in the cache.`);
    });
  }

  private async acceptIfUnchanged(): Promise<boolean> {
    const seal = await readSeal(this.sealPath);
    const listing = seal && this.listAndWatch();
    if (!listing || stampOf(listing) !== seal.stamp) return false;
    this.accept(seal.stamp);
    // The seal's time is that of the entry's last use. Only its owner can set it.
    await utimes(this.sealPath, new Date(), new Date()).catch(() => {});
    return true;
  }

  /** A copy of an entry has other times, and is as good. The caller holds the lock. */
  private async acceptIfIntact(): Promise<boolean> {
    if (await this.acceptIfUnchanged()) return true;
    const made = await readSeal(this.sealPath);
    const listing = made && this.listAndWatch();
    const now = listing && makeSeal(this.path, listing);
    if (!now || !isIntact(now, made)) return false;
    await sealFormat.write(this.sealPath, now);
    this.accept(now.stamp);
    return true;
  }

  private accept(stamp: string): void {
    this.stamp = stamp;
    this.isDamaged = false;
  }

  private async rebuild(fill: Fill): Promise<void> {
    if (await statIfPresent(this.path)) this.events.onRebuild(this);
    const partial = partialOf(this.path);
    await removeTree(partial);
    await makeDir(partial);
    try {
      await fill(partial);
      const listing = listEntry(partial);
      const seal = listing && makeSeal(partial, listing);
      if (!seal) throw new MachineFault(`${partial} cannot be read, just after it was made.`);
      await sealFormat.write(this.sealPath, seal);
      await moveInto(partial, listing, this.path);
    } catch (error) {
      throw namingPath(error, this.path);
    } finally {
      await removeTree(partial);
    }
  }

  private listAndWatch(): Listing | undefined {
    for (const watcher of this.watchers.splice(0)) watcher.close();
    this.isQuiet = true;
    const disturb = (): void => {
      this.isQuiet = false;
    };
    return listEntry(this.path, (folder) => {
      try {
        if (this.isQuiet) this.watchers.push(watch(folder, { persistent: false }, disturb).on("error", disturb));
      } catch {
        // The kernel has no more watches to give, so each inspection lists the folder.
        disturb();
      }
    });
  }
}

/** Makes `to` what `from` is. Its folders stay and each file is replaced in one step, for the sandboxes that have it mounted. */
async function moveInto(from: string, fresh: Listing, to: string): Promise<void> {
  const old = listEntry(to);
  if (!old?.[0]?.stats.isDirectory()) {
    await removeTree(to);
    return renameSync(from, to);
  }
  const isFolder = new Map(fresh.map(({ path, stats }) => [path, stats.isDirectory()]));
  for (const { path, stats } of old.reverse())
    if (isFolder.get(path) !== stats.isDirectory()) await removeTree(to + path);
  for (const { path, stats } of fresh) {
    if (!stats.isDirectory()) {
      renameSync(from + path, to + path);
      continue;
    }
    if (!lstatSync(to + path, { throwIfNoEntry: false })) mkdirSync(to + path);
    chmodSync(to + path, stats.mode);
  }
}
