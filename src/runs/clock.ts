import type { Clock } from "../core/agent.js";

/** Counts an agent's time in one attempt, and aborts its signal when that is used up. Pauses may overlap. */
export class AttemptClock implements Clock {
  private readonly controller = new AbortController();
  private readonly cancel = (): void => this.controller.abort();
  private usedMs: number;
  private runningSince: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private pauses = 0;

  constructor(
    private readonly seconds: number,
    readonly cancelled: AbortSignal,
    secondsUsed = 0,
  ) {
    this.usedMs = secondsUsed * 1000;
    cancelled.addEventListener("abort", this.cancel);
    if (cancelled.aborted || secondsUsed >= seconds) this.cancel();
    this.resume();
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  secondsUsed(): number {
    const runningMs = this.runningSince === undefined ? 0 : performance.now() - this.runningSince;
    return (this.usedMs + runningMs) / 1000;
  }

  secondsLeft(): number {
    return Math.max(0, this.seconds - this.secondsUsed());
  }

  async paused<T>(work: () => Promise<T>): Promise<T> {
    if (this.pauses === 0) this.pause();
    this.pauses++;
    try {
      return await work();
    } finally {
      this.pauses--;
      if (this.pauses === 0 && !this.signal.aborted) this.resume();
    }
  }

  refund(seconds: number): void {
    if (this.signal.aborted) return;
    const running = this.runningSince !== undefined;
    this.pause();
    this.usedMs = Math.max(0, this.usedMs - seconds * 1000);
    if (running) this.resume();
  }

  /** Ends the attempt, and with it any tool call that the agent left running. */
  stop(): void {
    this.pause();
    this.cancel();
    this.cancelled.removeEventListener("abort", this.cancel);
  }

  private pause(): void {
    this.usedMs = this.secondsUsed() * 1000;
    this.runningSince = undefined;
    clearTimeout(this.timer);
  }

  private resume(): void {
    this.runningSince = performance.now();
    this.timer = setTimeout(() => this.stop(), this.secondsLeft() * 1000);
  }
}
