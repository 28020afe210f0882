interface Resident {
  close(): Promise<void>;
}

interface Idle<R> {
  key: string;
  resident: R;
  since: number;
}

/** When a key has several idle residents, all but the newest are closed after this long. */
const SPARE_MS = 10_000;

/**
 * Lends resident processes that keep no state between uses. Each has one user at a time, so slow work holds up no other
 * work. After a burst of concurrent use, one resident stays for each key. When too many are idle, the least recently
 * used is closed.
 */
export class WarmPool<R extends Resident> {
  /** Oldest first. */
  private readonly idle: Idle<R>[] = [];
  private readonly all = new Set<R>();
  private readonly sweeper = setInterval(() => this.retireSpares(), SPARE_MS).unref();

  constructor(private readonly maxIdle: number) {}

  async use<T>(key: string, start: () => R, work: (resident: R) => Promise<T>): Promise<T> {
    const resident = this.takeIdle(key) ?? start();
    this.all.add(resident);
    try {
      const result = await work(resident);
      this.idle.push({ key, resident, since: performance.now() });
      if (this.idle.length > this.maxIdle) this.retire(0);
      return result;
    } catch (error) {
      await this.end(resident);
      throw error;
    }
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    this.idle.length = 0;
    await Promise.all([...this.all].map((resident) => this.end(resident)));
  }

  /** Takes the most recently used resident of this key. */
  private takeIdle(key: string): R | undefined {
    const at = this.idle.findLastIndex((entry) => entry.key === key);
    if (at < 0) return undefined;
    const [entry] = this.idle.splice(at, 1);
    return entry?.resident;
  }

  private retireSpares(): void {
    const kept = new Set<string>();
    for (const [at, { key, since }] of [...this.idle.entries()].reverse()) {
      if (kept.has(key) && performance.now() - since >= SPARE_MS) this.retire(at);
      kept.add(key);
    }
  }

  private retire(at: number): void {
    for (const { resident } of this.idle.splice(at, 1)) this.end(resident).catch(() => {});
  }

  private end(resident: R): Promise<void> {
    return resident.close().finally(() => this.all.delete(resident));
  }
}
