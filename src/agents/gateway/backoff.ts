import type { Failure } from "../models/failures.js";

/** The limit on failures in a row, other than rate limits. With doubling waits, they take about two minutes. */
const MAX_FAILURES = 8;
/** A rate limit always ends, so it gets more tries. */
const MAX_RATE_LIMITS = 60;
/** Before an endpoint's first answer, five minutes of them more likely mean that the account may not call the model. */
const MAX_RATE_LIMITS_UNANSWERED = 10;
/** A provider that asked for this many short waits in vain gets the gateway's own waits, where those are longer. */
const TRUSTED_RATE_LIMITS = 4;
const MAX_TOTAL_WAIT_SECONDS = 3600;
const MAX_STEP_SECONDS = 60;
/** A wait is longer by a random share up to this, so that trials which failed together do not retry together. */
const JITTER = 0.25;

/** Counts an attempt's failed calls in a row, and says how long to wait before each retry. */
export class Backoff {
  private inARow = { failures: 0, rateLimits: 0 };
  private secondsWaited = 0;
  private countedAt = 0;

  /** Returns the seconds until the next try, or undefined when it is time to give up. */
  nextWait(
    failure: Failure,
    retryAfter: number | undefined,
    startedAt: number,
    endpointHasAnswered: boolean,
  ): number | undefined {
    const counter = failure.status === 429 ? "rateLimits" : "failures";
    // Concurrent calls that fail together count once.
    const isNew = startedAt >= this.countedAt;
    if (isNew) {
      this.inARow[counter]++;
      this.countedAt = performance.now();
    }
    const tries = Math.max(1, this.inARow[counter]);
    const ownStep = Math.min(2 ** (tries - 1), MAX_STEP_SECONDS);
    // A wait of 0 says nothing about when the failure will end.
    const askedStep = retryAfter || ownStep;
    const step = this.inARow.rateLimits > TRUSTED_RATE_LIMITS ? Math.max(askedStep, ownStep) : askedStep;
    const seconds = step * (1 + JITTER * Math.random());
    if (isNew) this.secondsWaited += seconds;

    const maxRateLimits = endpointHasAnswered ? MAX_RATE_LIMITS : MAX_RATE_LIMITS_UNANSWERED;
    if (this.inARow.failures >= MAX_FAILURES || this.inARow.rateLimits >= maxRateLimits) return undefined;
    if (Math.max(this.secondsWaited, seconds) > MAX_TOTAL_WAIT_SECONDS) return undefined;
    return seconds;
  }

  reset(): void {
    this.inARow = { failures: 0, rateLimits: 0 };
    this.secondsWaited = 0;
  }
}
