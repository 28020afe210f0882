import { setTimeout as sleep } from "node:timers/promises";
import type { Assignment, StopReason, TranscriptEvent } from "../../core/agent.js";
import { BranchmarkError } from "../../support/errors.js";
import { type Endpoint, redactor } from "../models/endpoint.js";
import { describeFailure, type Failure, failureError, isTransient, misconfiguredError } from "../models/failures.js";
import type { ParsedReply, ReplyEnding } from "../protocols/protocol.js";
import { Backoff } from "./backoff.js";
import { LatestCall } from "./latest-call.js";
import { Meter } from "./meter.js";
import { type Circumstances, classifyExchange, type ExchangeOutcome, failedAtProvider } from "./outcome.js";
import type { Route } from "./route.js";
import { type AgentRequest, type ProviderRequest, type Refusal, screen } from "./screen.js";
import { SilenceWatch } from "./silence-watch.js";
import type { Transcriber } from "./transcriber.js";
import { type Exchange, type Sink, sendOnce } from "./upstream.js";

const MAX_NOTICES = 50;
const MAX_REFUSAL_LENGTH = 300;
const MAX_NOTICE_LENGTH = 600;

/** The endpoints that have sent content to any trial of this process. */
const answeringEndpoints = new WeakSet<Endpoint>();

/** Why the gateway stopped the agent. */
type HaltCause = { stop: StopReason } | { error: unknown };

/** One request of the agent's, which can take several tries. */
interface Call {
  request: ProviderRequest;
  /** The request's body, as it is sent. */
  body: string;
  sink: Sink;
  /** Aborts when the agent stops listening for the reply. */
  signal: AbortSignal;
  recordUsage(event: TranscriptEvent): void;
}

interface Try {
  exchange: Exchange;
  outcome: ExchangeOutcome;
  startedAt: number;
  /** What the agent's clock showed when the try began. */
  secondsLeftAtStart: number;
}

export interface GatewayOptions {
  /** Present for an agent that is a program, which keeps no transcript of its own. */
  transcriber?: Transcriber;
  /** The turns that this attempt used before it was resumed. */
  turns?: number;
  afterTurn?(turns: number): Promise<void>;
}

/**
 * All calls of a model in one attempt pass through here, whoever makes them. Only the gateway has the key. It meters
 * and limits the calls, retries transient failures, and tells an agent's own ending from one that the provider caused.
 */
export class Gateway {
  /** Aborts when the agent must stop. */
  readonly signal: AbortSignal;
  /** Whether the agent left its latest call before the provider had sent any content. */
  abandoned = false;
  private readonly halted = new AbortController();
  private readonly meter: Meter;
  private readonly backoff = new Backoff();
  private readonly latestCall = new LatestCall();
  private readonly redact: (text: string) => string;
  private readonly notices = new Set<string>();
  private readonly openRequests = new Set<Promise<void>>();
  private haltCause: HaltCause | undefined;

  constructor(
    private readonly route: Route,
    private readonly assignment: Assignment,
    private readonly options: GatewayOptions = {},
  ) {
    this.signal = AbortSignal.any([this.halted.signal, assignment.clock.signal]);
    this.meter = new Meter(route, assignment, options.turns ?? 0);
    this.redact = redactor(route.endpoint);
    if (this.meter.turns > 0) this.latestCall.ended("complete", performance.now());
  }

  get turns(): number {
    return this.meter.turns;
  }

  /** Whether the latest call failed in a way that makes it worth asking again. */
  get canRetry(): boolean {
    const { failure } = this.latestCall;
    return failure !== undefined && isTransient(failure);
  }

  /** The limit that forbids another call, if any. */
  get limit(): StopReason | undefined {
    return this.meter.limit;
  }

  /** How the latest call ended, if there was one. Throws if that call failed, which must not become a score. */
  ending(): ReplyEnding | undefined {
    const { failure, ending } = this.latestCall;
    if (failure) throw failureError(this.route.endpoint, failure);
    return ending;
  }

  /** Answers one request. `agentLeft` aborts if the agent stops listening. */
  answer(request: AgentRequest, sink: Sink, agentLeft: AbortSignal): void {
    const done = this.serve(request, sink, AbortSignal.any([this.signal, agentLeft]))
      .catch((error: unknown) => {
        this.halt({ error });
        sink.cut();
      })
      .finally(() => this.openRequests.delete(done));
    this.openRequests.add(done);
  }

  /** Runs an agent, which must stop when `signal` aborts, and returns the true reason why it stopped. */
  async supervise(agent: () => Promise<StopReason>): Promise<StopReason> {
    const agentsReason = await agent().finally(() => {
      this.halted.abort();
      return Promise.all(this.openRequests);
    });
    const cause = this.haltCause;
    if (cause && "error" in cause) throw cause.error;
    const stop = cause?.stop ?? agentsReason;
    const metLimit = cause !== undefined || stop === "time-limit";
    // A dead endpoint must not score as a model that did nothing.
    if (metLimit && !this.ending())
      throw new BranchmarkError(`The agent met its ${stop} before the model answered once. Check the provider.`);
    return stop;
  }

  /** Stops the agent. The first cause stands. */
  private halt(cause: HaltCause): void {
    if ("error" in cause || !this.signal.aborted) this.haltCause ??= cause;
    this.halted.abort();
  }

  private async serve(agentRequest: AgentRequest, sink: Sink, signal: AbortSignal): Promise<void> {
    const request = screen(this.route, agentRequest);
    if ("refusal" in request) return this.refuse(sink, request);
    for (const field of request.dropped) this.notice(`The field ${field} is not passed on to the provider.`);
    const { protocol, body } = request;
    this.options.transcriber?.request(protocol.requestParts(body), protocol.toolsIn(body));
    const limit = await this.meter.admit(() => this.forward(request, sink, signal));
    if (!limit) return;
    this.halt({ stop: limit });
    sink.cut();
  }

  /** Sends a request until it has an outcome other than a transient failure, and acts on that outcome. */
  private async forward(request: ProviderRequest, sink: Sink, signal: AbortSignal): Promise<void> {
    const { endpoint } = this.route;
    const body = JSON.stringify(request.body);
    const announced = await this.assignment.beginCall?.();
    const call = { request, body, sink, signal, recordUsage: announced?.record ?? this.assignment.record };
    while (!signal.aborted) {
      const tried = await this.tryOnce(call);
      const { exchange, outcome, startedAt } = tried;
      switch (outcome.type) {
        case "answered":
          this.backoff.reset();
          return this.finishTurn(exchange.reply, () => sink.end());
        case "agent-left":
          if (outcome.hadFairTurn) this.latestCall.ended(exchange.reply.ending ?? "complete", startedAt);
          // An agent that leaves a call has used its turn, or leaving would be a way around the turn limit.
          return this.finishTurn(exchange.reply, () => sink.cut());
        case "provider-hung": {
          const cause = describeFailure(endpoint, outcome.failure);
          throw new BranchmarkError(`The time ran out while the provider hung. ${cause}`);
        }
        case "misconfigured":
          throw misconfiguredError(endpoint, outcome.failure);
        case "trial-impossible":
          throw failureError(endpoint, outcome.failure);
        case "bad-request":
          this.notice(describeFailure(endpoint, outcome.failure));
          this.latestCall.ended(outcome.ending, startedAt);
          return relayFailure(exchange, sink);
        case "conversation-rejected":
          this.latestCall.ended(outcome.ending, startedAt);
          return relayFailure(exchange, sink);
        case "permanent-failure":
          this.latestCall.failed(outcome.failure);
          return relayFailure(exchange, sink);
        case "transient-failure":
          this.latestCall.failed(outcome.failure);
          await this.waitBeforeRetry(outcome.failure, tried, signal);
          // An agent that has seen a part of the reply must ask again by itself.
          if (exchange.relayed) return exchange.failureIsInReply ? sink.end() : sink.cut();
          if (this.meter.limit) this.halt({ stop: this.meter.limit });
          break;
        default:
          outcome satisfies never;
      }
    }
    sink.cut();
  }

  /** Makes one exchange with the provider, classifies it, and does the accounting that all outcomes share. */
  private async tryOnce({ request, body, sink, signal, recordUsage }: Call): Promise<Try> {
    const { endpoint } = this.route;
    const startedAt = performance.now();
    const secondsLeftAtStart = this.assignment.clock.secondsLeft();
    const watch = new SilenceWatch(signal, this.assignment);
    const exchange = await sendOnce(request, body, sink, this.redact, watch).finally(() => watch.dispose());
    const { reply, relayed } = exchange;
    const circumstances: Circumstances = {
      agent: watch.agentState,
      hasHadTurn: this.meter.turns > 0,
      endpointHasAnswered: answeringEndpoints.has(endpoint),
      isProgram: this.options.transcriber !== undefined,
    };
    const outcome = classifyExchange(exchange, circumstances);

    const agentHasLeft = circumstances.agent !== "listening";
    const isBilled = relayed || reply.tokens !== undefined || agentHasLeft;
    if (isBilled) recordUsage(this.meter.usageOf(reply, body.length, failedAtProvider(exchange, circumstances.agent)));
    this.abandoned = agentHasLeft && !relayed;
    if (relayed && outcome.type !== "provider-hung") {
      answeringEndpoints.add(endpoint);
      this.latestCall.ended(reply.ending ?? "complete", startedAt);
    }
    return { exchange, outcome, startedAt, secondsLeftAtStart };
  }

  private async finishTurn(reply: ParsedReply, closeSink: () => void): Promise<void> {
    this.meter.turns++;
    this.options.transcriber?.reply(reply);
    closeSink();
    if (reply.ending) await this.options.afterTurn?.(this.meter.turns);
  }

  /** Neither the failed try nor the wait costs the agent any time. Throws when it is time to give up. */
  private async waitBeforeRetry(failure: Failure, tried: Try, signal: AbortSignal): Promise<void> {
    const { clock, record } = this.assignment;
    const { endpoint } = this.route;
    // The loss is read from the clock, so that concurrent calls which lose the same time get it back once.
    clock.refund(Math.max(0, tried.secondsLeftAtStart - clock.secondsLeft()));
    const seconds = this.backoff.nextWait(failure, tried.exchange.retryAfter, tried.startedAt);
    if (seconds === undefined) throw failureError(endpoint, failure);
    record({ type: "wait", seconds: Number(seconds.toFixed(3)), reason: describeFailure(endpoint, failure) });
    await clock.paused(() => sleep(seconds * 1000, undefined, { signal }).catch(() => {}));
  }

  private refuse(sink: Sink, { status, refusal }: Refusal): void {
    const message = `The gateway refused a request: ${refusal.slice(0, MAX_REFUSAL_LENGTH)}.`;
    this.notice(message);
    sink.begin(status, "application/json");
    // The clients of all four protocols find the message in a body of this shape.
    sink.write(JSON.stringify({ type: "error", error: { type: "invalid_request_error", code: status, message } }));
    sink.end();
  }

  private notice(text: string): void {
    if (this.notices.has(text) || this.notices.size === MAX_NOTICES) return;
    this.notices.add(text);
    this.assignment.record({ type: "notice", text: text.slice(0, MAX_NOTICE_LENGTH) });
  }
}

/** Gives the agent the provider's own account of a failure. */
function relayFailure({ unsent, relayed }: Exchange, sink: Sink): void {
  if (!relayed) sink.begin(unsent.status, unsent.contentType);
  sink.write(unsent.text);
  sink.end();
}
