import { randomUUID } from "node:crypto";
import { utimes } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { CacheEntry, type Fill, lockOf } from "./cache-entry.js";
import { Scratch } from "./cache-scratch.js";
import { Interrupted, MachineFault, messageOf, namingPath, throwIfCancelled } from "./errors.js";
import { makeDir, removeTree } from "./files.js";
import { withLock } from "./lock.js";

export function defaultCacheDir(): string {
  const { BRANCHMARK_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(BRANCHMARK_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "branchmark"));
}

/** Gets the path of an entry that changed while this process was using it. */
type DamageListener = (path: string) => void;

export const damageTo = (path: string): MachineFault =>
  new MachineFault(`${path} was damaged while it was in use. It is made again for the next use.`);

/** Folders named by their content, which any number of processes share, and this process's scratch space. */
export class Cache {
  private readonly scratch: Scratch;
  /** The entries are repaired in this order, which is the order in which they were first asked for. */
  private readonly entries = new Map<string, CacheEntry>();
  private readonly listeners = new Set<DamageListener>();
  /** How often an entry has changed while this process had it open. */
  damages = 0;

  constructor(
    readonly dir: string,
    private readonly signal?: AbortSignal,
    private readonly note: (text: string) => void = () => {},
  ) {
    this.scratch = new Scratch(dir, signal);
  }

  /**
   * Returns the folder for `key`. One process fills it while the others wait, and nobody sees it half made. Nothing may
   * write in it afterwards: that counts as damage, and `fill` is called again, for as long as this cache is open.
   */
  async entry(area: string, key: string, fill: Fill): Promise<string> {
    const name = join(area, key);
    await this.recordUse(name);
    const entry = this.entries.get(name) ?? new CacheEntry(this.dir, name, this.events, this.signal);
    this.entries.set(name, entry);
    await entry.open((dir) => this.failOnDamage(() => fill(dir)));
    return entry.path;
  }

  /** Whether the folder for `key` is there and whole. */
  async has(area: string, key: string): Promise<boolean> {
    const name = join(area, key);
    await this.recordUse(name);
    const entry = new CacheEntry(this.dir, name, this.events, this.signal);
    return entry.isWhole().finally(() => entry.close());
  }

  /** Returns a folder that a tool writes in and checks by itself, as ccache does. It has no seal. */
  async folder(area: string, key: string): Promise<string> {
    const name = join(area, key);
    await this.scratch.recordUse(name);
    const lock = lockOf(this.dir, name);
    return withLock(lock, this.signal, async () => {
      // With no seal, the lock's time is that of the last use.
      await utimes(lock, new Date(), new Date());
      return makeDir(join(this.dir, name));
    });
  }

  /** Returns a function that removes the listener. */
  onDamage(listener: DamageListener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Tells the listeners of all damage so far. A `thorough` look does not rely on the kernel's notices. */
  async inspect(thorough = false): Promise<void> {
    await noticesDelivered();
    for (const entry of this.entries.values()) entry.inspect(thorough);
  }

  /** Makes the damaged entries whole again, of those that this process has opened and that are `wanted`. */
  async repair(wanted: (path: string) => boolean = () => true): Promise<void> {
    await this.inspect();
    for (const entry of this.entries.values()) {
      if (!entry.isDamaged || !wanted(entry.path)) continue;
      try {
        await entry.reopen();
      } catch (error) {
        throwIfCancelled(this.signal);
        await entry.discard();
        throw new MachineFault(`${entry.path} is damaged, and cannot be made again: ${messageOf(error)}`);
      }
    }
  }

  /** Runs `work`. If an entry is damaged meanwhile, this throws a `MachineFault` in place of its result or error. */
  async failOnDamage<T>(work: () => Promise<T>): Promise<T> {
    await this.inspect();
    let damaged: string | undefined;
    const stopListening = this.onDamage((path) => {
      damaged ??= path;
    });
    const [outcome] = await Promise.allSettled([work()]);
    const hasFailed = outcome.status === "rejected" && !(outcome.reason instanceof Interrupted);
    await this.inspect(hasFailed).finally(stopListening);
    if (damaged !== undefined) throw damageTo(damaged);
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  /** Lends `work` an empty folder, and removes it afterwards. */
  async withScratch<T>(work: (dir: string) => Promise<T>): Promise<T> {
    const dir = await makeDir(join(await this.scratch.dir(), randomUUID()));
    try {
      return await work(dir);
    } catch (error) {
      throw namingPath(error, dir);
    } finally {
      await removeTree(dir);
    }
  }

  async close(): Promise<void> {
    for (const entry of this.entries.values()) entry.close();
    this.entries.clear();
    await this.scratch.close();
  }

  /** A use is recorded before the seal is read. Pruning takes the two steps in the other order. */
  private async recordUse(name: string): Promise<void> {
    await this.scratch.recordUse(name);
    await noticesDelivered();
  }

  private readonly events = {
    onDamage: ({ path }: CacheEntry): void => {
      this.damages++;
      for (const listener of this.listeners) listener(path);
    },
    onRebuild: ({ name }: CacheEntry): void =>
      this.note(`The cache's ${name} is damaged, or has no seal. It is made again.`),
  };
}

/** Waits for pending file-watch events. The event loop polls for them once between two immediates. */
async function noticesDelivered(): Promise<void> {
  await setImmediate();
  await setImmediate();
}
