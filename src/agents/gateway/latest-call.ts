import type { Failure } from "../models/failures.js";
import type { ReplyEnding } from "../protocols/protocol.js";

export type CallResult =
  { type: "none" } | { type: "ended"; ending: ReplyEnding } | { type: "failed"; failure: Failure };

/** Tracks how an attempt's latest model call ended. An attempt that ends on a provider's failure gets no grade. */
export class LatestCall {
  private latest: CallResult = { type: "none" };
  private failedAt = 0;

  /** Each call that changes it makes a new object. */
  get result(): CallResult {
    return this.latest;
  }

  get ending(): ReplyEnding | undefined {
    return this.latest.type === "ended" ? this.latest.ending : undefined;
  }

  get failure(): Failure | undefined {
    return this.latest.type === "failed" ? this.latest.failure : undefined;
  }

  /** With concurrent calls, a success must not clear a failure that happened after it started. */
  ended(ending: ReplyEnding, startedAt: number): void {
    if (startedAt >= this.failedAt) this.latest = { type: "ended", ending };
  }

  failed(failure: Failure): void {
    this.latest = { type: "failed", failure };
    this.failedAt = performance.now();
  }
}
