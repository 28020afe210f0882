import { Interrupted } from "../support/errors.js";

interface Process {
  requests: number;
  close(): Promise<void>;
}

type Work<P, T> = (process: P) => Promise<{ result: T; reusable: boolean }>;

/** Lends resident processes, and starts one whenever none is idle. */
export class Pool<P extends Process> {
  private readonly idle: P[] = [];

  /** Class loaders and caches leak a little, so a process is replaced after `maxRequests` requests. */
  constructor(
    private readonly start: () => Promise<P>,
    private readonly maxRequests: number,
  ) {}

  /** A process may have been killed while it was idle, so work that fails in one is done again in a new one. */
  async use<T>(work: Work<P, T>): Promise<T> {
    const idle = this.idle.pop();
    try {
      if (idle) return await this.lend(idle, work);
    } catch (error) {
      if (error instanceof Interrupted) throw error;
    }
    return this.lend(await this.start(), work);
  }

  private async lend<T>(process: P, work: Work<P, T>): Promise<T> {
    let keep = false;
    try {
      const { result, reusable } = await work(process);
      keep = reusable && process.requests < this.maxRequests;
      return result;
    } finally {
      if (keep) this.idle.push(process);
      else await process.close();
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((process) => process.close()));
  }
}
