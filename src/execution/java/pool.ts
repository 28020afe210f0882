import type { Jvm } from "./jvm.js";

/** Lends resident JVMs, and starts one whenever none is idle. */
export class JvmPool {
  private readonly idle: Jvm[] = [];

  /** Class loaders and javac's caches leak a little, so a JVM is replaced after `lifetime` requests. */
  constructor(
    private readonly start: () => Promise<Jvm>,
    private readonly lifetime: number,
  ) {}

  async use<T>(work: (jvm: Jvm) => Promise<{ result: T; reusable: boolean }>): Promise<T> {
    const jvm = this.idle.pop() ?? (await this.start());
    let keep = false;
    try {
      const { result, reusable } = await work(jvm);
      keep = reusable && jvm.requests < this.lifetime;
      return result;
    } finally {
      if (keep) this.idle.push(jvm);
      else await jvm.close();
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((jvm) => jvm.close()));
  }
}
