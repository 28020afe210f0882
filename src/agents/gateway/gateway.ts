import { setTimeout as sleep } from "node:timers/promises";
import type { Assignment, StopReason } from "../../core/agent.js";
import { BranchmarkError } from "../../support/errors.js";
import { type Endpoint, redactor } from "../models/endpoint.js";
import {
  deniesAccess,
  describeFailure,
  type Failure,
  failureError,
  isBadRequest,
  isPassing,
  stopReasonIn,
} from "../models/failures.js";
import type { Heard } from "../protocols/protocol.js";
import { Backoff } from "./backoff.js";
import { Meter } from "./meter.js";
import type { Narrator } from "./narrator.js";
import type { Route } from "./route.js";
import { type Asked, type Call, type Refusal, screen } from "./screen.js";
import { type Exchange, exchange, type Sink } from "./upstream.js";
import { ranOut, Vigil } from "./vigil.js";

const MOST_NOTICES = 50;
const NOTICE_LENGTH = 300;

/** An endpoint that has answered and then cannot be reached has an outage. One that never has is a wrong address. */
const reached = new WeakSet<Endpoint>();

type Latest = { ending: Heard["ending"] } | { failure: Failure };

export interface GatewayOptions {
  /** For an agent that keeps no transcript of its own. */
  narrator?: Narrator;
  /** The turns that an earlier try of this attempt used. */
  turns?: number;
  afterTurn?(turns: number): Promise<void>;
}

/**
 * All calls of a model in one attempt pass through here, whoever makes them. It alone has the key. It meters and limits
 * the calls, waits out the provider's troubles, and tells an agent's own ending from one that the provider caused.
 */
export class Gateway {
  /** Aborts when the agent must stop. */
  readonly signal: AbortSignal;
  /** Whether the agent left its latest call before the provider had said anything. */
  abandoned = false;
  private readonly halted = new AbortController();
  private readonly meter: Meter;
  private readonly backoff = new Backoff();
  private readonly hide: (text: string) => string;
  private readonly notices = new Set<string>();
  private readonly open = new Set<Promise<void>>();
  private verdict: { stop: StopReason } | { error: unknown } | undefined;
  /** What became of the latest call. Undefined until the provider has said anything. */
  private latest: Latest | undefined;
  private failedAt = 0;

  constructor(
    private readonly route: Route,
    private readonly assignment: Assignment,
    private readonly options: GatewayOptions = {},
  ) {
    this.signal = AbortSignal.any([this.halted.signal, assignment.clock.signal]);
    this.meter = new Meter(route, assignment, options.turns ?? 0);
    this.hide = redactor(route.endpoint);
    if (this.meter.turns > 0) this.latest = { ending: "complete" };
  }

  get turns(): number {
    return this.meter.turns;
  }

  /** Whether the latest call failed in a way that makes it worth asking again. */
  get setback(): boolean {
    return this.latest !== undefined && "failure" in this.latest && isPassing(this.latest.failure);
  }

  /** The limit that forbids another call, if any. */
  get limit(): StopReason | undefined {
    return this.meter.limit;
  }

  /** How the latest call ended. Undefined if there was none. It throws if that call failed, which must not become a score. */
  ending(): Heard["ending"] {
    if (this.latest && "failure" in this.latest) throw failureError(this.route.endpoint, this.latest.failure);
    return this.latest?.ending;
  }

  /** Answers one request. `left` aborts if the agent stops listening. */
  answer(asked: Asked, sink: Sink, left: AbortSignal): void {
    const done = this.serve(asked, sink, AbortSignal.any([this.signal, left]))
      .catch((error: unknown) => {
        this.halt({ error });
        sink.cut();
      })
      .finally(() => this.open.delete(done));
    this.open.add(done);
  }

  /** Runs an agent, which must stop when `signal` aborts, and gives the true reason why it did. */
  async oversee(agent: () => Promise<StopReason>): Promise<StopReason> {
    const own = await agent().finally(() => {
      this.halted.abort();
      return Promise.all(this.open);
    });
    if (this.verdict && "error" in this.verdict) throw this.verdict.error;
    const stop = this.verdict?.stop ?? own;
    // A dead endpoint must not score as a model that did nothing.
    if ((this.verdict || stop === "time-limit") && !this.ending())
      throw new BranchmarkError(`The agent met its ${stop} before the model answered once. Check the provider.`);
    return stop;
  }

  /** Stops the agent. The first cause stands. */
  halt(verdict: { stop: StopReason } | { error: unknown }): void {
    if ("error" in verdict || !this.signal.aborted) this.verdict ??= verdict;
    this.halted.abort();
  }

  private async serve(asked: Asked, sink: Sink, signal: AbortSignal): Promise<void> {
    const call = screen(this.route, asked);
    if ("refusal" in call) return this.refuse(sink, call);
    for (const field of call.dropped) this.notice(`The field ${field} is not passed on to the provider.`);
    this.options.narrator?.request(call.protocol.said(call.body));
    const limit = await this.meter.admit(() => this.forward(call, sink, signal));
    if (!limit) return;
    this.halt({ stop: limit });
    sink.cut();
  }

  private async forward(call: Call, sink: Sink, signal: AbortSignal): Promise<void> {
    const { clock, record } = this.assignment;
    const { endpoint } = this.route;
    const body = JSON.stringify(call.body);
    const announced = await this.assignment.beginCall?.();
    const charge = announced?.record ?? record;
    while (!signal.aborted) {
      const [started, secondsLeft] = [performance.now(), clock.secondsLeft()];
      const vigil = new Vigil(signal, this.assignment);
      const result = await exchange(call, body, sink, this.hide, vigil).finally(() => vigil.end());
      const { heard, failure, relayed, working } = result;
      const failed = failure !== undefined && isPassing(failure) && (vigil.kept ? !working : !signal.aborted);
      if (relayed || heard.tokens || signal.aborted) charge(this.meter.usageOf(heard, body.length, failed));
      if (failed && vigil.kept && !vigil.signal.aborted)
        throw new BranchmarkError(`The time ran out while the provider hung. ${describeFailure(endpoint, failure)}`);
      // Failed calls are off the clock, so an agent that has had a turn has used its time by itself.
      const hadItsTime = signal.aborted && (working || (ranOut(clock) && this.meter.turns > 0));
      if (relayed || hadItsTime) this.settle({ ending: heard.ending ?? "complete" }, started);
      if (relayed) reached.add(endpoint);
      this.abandoned = !relayed && signal.aborted;
      // An agent that leaves a call has used its turn, or leaving would be a way around that limit.
      if (!failure || signal.aborted) return this.complete(heard, sink, Boolean(failure));

      if (result.misdirected && !reached.has(endpoint)) throw failureError(endpoint, failure, true);
      if (!failed) return this.passOn(result, failure, sink, started);
      this.settle({ failure }, started);
      // Calls side by side lose the same time, and get it back once.
      clock.refund(Math.max(0, secondsLeft - clock.secondsLeft()));
      const seconds = this.backoff.after(result, started);
      if (seconds === undefined) throw failureError(endpoint, failure);
      record({ type: "wait", seconds: Number(seconds.toFixed(3)), reason: describeFailure(endpoint, failure) });
      await clock.paused(() => sleep(seconds * 1000, undefined, { signal }).catch(() => {}));
      if (relayed) return result.reported ? sink.end() : sink.cut();
      if (this.meter.limit) this.halt({ stop: this.meter.limit });
    }
    sink.cut();
  }

  /** Of calls side by side, one that succeeds says nothing of one that failed meanwhile. */
  private settle(latest: Latest, started: number): void {
    if ("failure" in latest) this.failedAt = performance.now();
    if ("failure" in latest || started >= this.failedAt) this.latest = latest;
  }

  private async complete(heard: Heard, sink: Sink, left: boolean): Promise<void> {
    this.meter.turns++;
    if (!left) this.backoff.reset();
    this.options.narrator?.reply(heard);
    if (left) sink.cut();
    else sink.end();
    if (heard.ending) await this.options.afterTurn?.(this.meter.turns);
  }

  /** For a failure that asking again would not mend. */
  private passOn({ held, relayed }: Exchange, failure: Failure, sink: Sink, started: number): void {
    const { endpoint } = this.route;
    const ending = stopReasonIn(failure);
    // A first request is not the model's doing. If it is wrong, every trial's will be, unless this brief is too long.
    if (deniesAccess(failure) || (this.meter.turns === 0 && ending !== "refused"))
      throw failureError(endpoint, failure, !ending || /max_(\w+_)?tokens/.test(failure.reason));
    // A program could otherwise turn any lost attempt into an error, by ending on a bad request.
    const isAgents = this.options.narrator !== undefined && isBadRequest(failure);
    if (isAgents) this.notice(describeFailure(endpoint, failure));
    this.settle(ending || isAgents ? { ending: ending ?? "complete" } : { failure }, started);
    if (!relayed) sink.begin(held.status, held.contentType);
    sink.write(held.text);
    sink.end();
  }

  private refuse(sink: Sink, { status, refusal }: Refusal): void {
    const message = `The gateway refused a request: ${refusal.slice(0, NOTICE_LENGTH)}.`;
    this.notice(message);
    sink.begin(status, "application/json");
    // All four protocols' clients find the message in this.
    sink.write(JSON.stringify({ type: "error", error: { type: "invalid_request_error", code: status, message } }));
    sink.end();
  }

  private notice(text: string): void {
    if (this.notices.has(text) || this.notices.size === MOST_NOTICES) return;
    this.notices.add(text);
    this.assignment.record({ type: "notice", text: text.slice(0, 2 * NOTICE_LENGTH) });
  }
}
