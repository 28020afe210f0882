import { Interrupted, throwIfCancelled } from "../support/errors.js";
import { overloaded } from "./refusal.js";

/** Runs `limits.jobs` jobs at a time, while the others wait in order. A job whose caller has left gives up its place. */
export class JobQueue {
  running = 0;
  /** For each waiting job, the function that starts it. */
  private readonly waiters = new Set<() => void>();
  private onDrained: (() => void) | undefined;

  constructor(
    /** What the jobs are, for messages: "tool calls". */
    private readonly label: string,
    private readonly limits: { jobs: number; queue: number },
  ) {}

  get waiting(): number {
    return this.waiters.size;
  }

  /** This check is separate from `enter`, so that a request which has begun is never refused half done. */
  refuseIfFull(): void {
    const { jobs, queue } = this.limits;
    if (this.running + this.waiting >= jobs + queue)
      throw overloaded(`The limit on ${this.label} is reached: ${this.running} running and ${this.waiting} waiting`);
  }

  async run<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    await this.enter(signal);
    try {
      return await work();
    } finally {
      this.leave();
    }
  }

  /** Waits for a free place. The caller must `leave` afterwards. */
  async enter(signal: AbortSignal): Promise<void> {
    throwIfCancelled(signal);
    if (this.running < this.limits.jobs) {
      this.running++;
      return;
    }
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.waiters.delete(start);
        reject(new Interrupted("Interrupted."));
      };
      const start = (): void => {
        signal.removeEventListener("abort", giveUp);
        resolve();
      };
      this.waiters.add(start);
      signal.addEventListener("abort", giveUp);
    });
  }

  leave(): void {
    const [startNext] = this.waiters;
    if (startNext) {
      // The next job takes over the place, so `running` stays the same.
      this.waiters.delete(startNext);
      startNext();
      return;
    }
    this.running--;
    if (this.running === 0) this.onDrained?.();
  }

  /** Resolves once nothing is running. */
  async drained(): Promise<void> {
    if (this.running === 0) return;
    return new Promise((resolve) => {
      this.onDrained = resolve;
    });
  }
}
