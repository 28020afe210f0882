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

/** Where `path` is built before it is moved into place. */
export const partialOf = (path: string): string => join(dirname(path), `.${basename(path)}.partial`);

export interface EntryEvents {
  /** The entry has changed since this process opened it. */
  onDamage(entry: CacheEntry): void;
  onRebuild(entry: CacheEntry): void;
}

/**
 * One folder of the cache, as one process knows it. The folder is checked against its seal when it is opened, and
 * watched for changes from then on.
 */
export class CacheEntry {
  readonly path: string;
  private readonly sealPath: string;
  /** The stamp that the folder must keep. It is undefined until the entry is open, and after damage. */
  private stamp: string | undefined;
  private opening: Promise<void> | undefined;
  private fill: Fill | undefined;
  private watchers: FSWatcher[] = [];
  /** Whether every folder of the entry is watched, and the kernel has reported no change. */
  private isKnownUnchanged = false;
  /** Whether the entry changed after it was opened, and must be repaired before it is used again. */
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

  /** Opens the entry again, with the `fill` that it was last given. */
  async reopen(): Promise<void> {
    if (this.fill) await this.open(this.fill);
  }

  async isWhole(): Promise<boolean> {
    if (await this.acceptIfUnchanged()) return true;
    return this.locked(() => this.acceptIfIntact());
  }

  /** Looks for damage. While the kernel reports no change, only a `thorough` inspection reads the disk. */
  inspect(thorough = false): void {
    if (this.stamp === undefined) return;
    if (this.isKnownUnchanged && !thorough) return;
    const listing = this.listAndWatch();
    if (listing && stampOf(listing) === this.stamp) return;
    this.close();
    this.isDamaged = true;
    this.events.onDamage(this);
  }

  /** Removes a damaged entry that cannot be made again, so that its users fail and do not read a part of it. */
  async discard(): Promise<void> {
    this.isDamaged = false;
    await this.locked(async () => {
      if (!(await this.acceptIfIntact())) await removeTree(this.path);
    });
  }

  close(): void {
    this.stamp = undefined;
    this.stopWatching();
  }

  private stopWatching(): void {
    for (const watcher of this.watchers) watcher.close();
    this.watchers = [];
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

  /** The quick check, which compares names, modes, sizes and times with the seal. */
  private async acceptIfUnchanged(): Promise<boolean> {
    const seal = await readSeal(this.sealPath);
    if (!seal) return false;
    const listing = this.listAndWatch();
    if (!listing || stampOf(listing) !== seal.stamp) return false;
    this.accept(seal.stamp);
    // The seal's time is that of the entry's last use. Only its owner can set it.
    await utimes(this.sealPath, new Date(), new Date()).catch(() => {});
    return true;
  }

  /**
   * The full check, which compares contents. It accepts a copy of an entry, whose times differ, and renews the seal.
   * The caller holds the lock.
   */
  private async acceptIfIntact(): Promise<boolean> {
    if (await this.acceptIfUnchanged()) return true;
    const original = await readSeal(this.sealPath);
    if (!original) return false;
    const listing = this.listAndWatch();
    const current = listing && makeSeal(this.path, listing);
    if (!current || !isIntact(current, original)) return false;
    await sealFormat.write(this.sealPath, current);
    this.accept(current.stamp);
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
    this.stopWatching();
    this.isKnownUnchanged = true;
    const suspectChange = (): void => {
      this.isKnownUnchanged = false;
    };
    return listEntry(this.path, (folder) => {
      if (!this.isKnownUnchanged) return;
      try {
        const watcher = watch(folder, { persistent: false }, suspectChange);
        watcher.on("error", suspectChange);
        this.watchers.push(watcher);
      } catch {
        // The kernel has no more watches to give, so each inspection lists the folder.
        suspectChange();
      }
    });
  }
}

/**
 * Gives `to` the content of `from`, which `fresh` lists. Sandboxes may have `to` mounted, so its folders stay in place
 * and each file is replaced in one step.
 */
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
