import { setTimeout as sleep } from "node:timers/promises";
import type { Assignment, StopReason, TranscriptEvent } from "../../core/agent.js";
import { BranchmarkError } from "../../support/errors.js";
import { type Endpoint, redactor } from "../models/endpoint.js";
import {
  describeFailure,
  type Failure,
  failureError,
  isBadRequest,
  misconfiguredError,
  stopReasonIn,
} from "../models/failures.js";
import type { Extra, ParsedReply, ReplyEnding } from "../protocols/protocol.js";
import { Backoff } from "./backoff.js";
import { Extras } from "./extras.js";
import { FollowUps } from "./follow-ups.js";
import { type CallResult, LatestCall } from "./latest-call.js";
import { Meter } from "./meter.js";
import { type Circumstances, classifyExchange, type ExchangeOutcome, failedAtProvider } from "./outcome.js";
import { ParserWatch } from "./parser-watch.js";
import type { Route } from "./route.js";
import { type AgentRequest, type ProviderRequest, type Refusal, screen } from "./screen.js";
import { SilenceWatch } from "./silence-watch.js";
import type { Transcriber } from "./transcriber.js";
import { type Exchange, type Sink, sendOnce } from "./upstream.js";

const MAX_NOTICES = 50;
const MAX_REFUSAL_LENGTH = 300;
const MAX_NOTICE_LENGTH = 600;
/** A setup that does not work shows within this many turns. Later, an agent could know that it is losing. */
export const OPENING_TURNS = 5;
/** After its first turn, a model that answers one request with nothing this often has nothing more to say. */
const EMPTY_REPLIES_BELIEVED = 3;
/** An agent that leaves a silent call sooner than this cannot blame the provider. */
const FAIR_WAIT_MS = 20_000;

const EMPTY_CAUSE = "The server may have failed to load the model, or have the wrong chat template for it.";
const REJECTION_CAUSE =
  "The provider took the first call, and refused the conversation once it held the model's reply. " +
  "This agent may not send back the reasoning or the signature that the model needs.";

/** The endpoints that have sent content to any trial of this process. */
const answeringEndpoints = new WeakSet<Endpoint>();

/** Why the gateway stopped the agent. */
type HaltCause = { stop: StopReason } | { error: unknown };

/** One request of the agent's, which can take several tries. */
interface Call {
  request: ProviderRequest;
  /** How many of its tries have had an empty reply. */
  emptyReplies: number;
  sink: Sink;
  /** Aborts when the agent stops listening for the reply. */
  signal: AbortSignal;
  recordUsage(event: TranscriptEvent): void;
}

interface Try {
  exchange: Exchange;
  outcome: ExchangeOutcome;
  /** What the gateway added to the request. */
  extras: Extra[];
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
  /** Whether the agent left its latest call after a long wait in which the provider sent nothing. */
  abandoned = false;
  private readonly halted = new AbortController();
  private readonly meter: Meter;
  private readonly backoff = new Backoff();
  private readonly latestCall = new LatestCall();
  private readonly followUps = new FollowUps();
  private readonly parserWatch: ParserWatch;
  private readonly extras: Extras;
  private readonly isProgram: boolean;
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
    this.isProgram = options.transcriber !== undefined;
    this.parserWatch = new ParserWatch(route.endpoint, this.isProgram);
    this.extras = Extras.of(route.endpoint);
    this.redact = redactor(route.endpoint);
    if (this.meter.turns > 0) this.latestCall.ended("complete", performance.now());
  }

  get turns(): number {
    return this.meter.turns;
  }

  /** What the latest call came to. */
  get latest(): CallResult {
    return this.latestCall.result;
  }

  /** The limit that forbids another call, if any. */
  get limit(): StopReason | undefined {
    return this.meter.limit;
  }

  /** How the latest call ended, if there was one. Throws if that call failed, which must not become a score. */
  ending(): ReplyEnding | undefined {
    const { failure, ending } = this.latestCall;
    if (failure) throw failureError(this.route.endpoint, failure);
    this.checkParser();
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
    this.checkParser();
    const stop = cause?.stop ?? agentsReason;
    const metLimit = cause !== undefined || stop === "time-limit";
    // A dead endpoint must not score as a model that did nothing.
    if (metLimit && !this.ending())
      throw new BranchmarkError(`The agent met its ${stop} before the model answered once. Check the provider.`);
    return stop;
  }

  /** Whether the attempt is so young that the model has yet to read a tool's result. */
  private get isOpening(): boolean {
    return this.meter.turns <= OPENING_TURNS && !this.followUps.hasTakenResults;
  }

  private checkParser(): void {
    const { error } = this.parserWatch;
    if (error && this.isOpening) throw error;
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
    const announced = await this.assignment.beginCall?.();
    const call = { request, emptyReplies: 0, sink, signal, recordUsage: announced?.record ?? this.assignment.record };
    while (!signal.aborted) {
      const tried = await this.tryOnce(call);
      const { exchange, outcome, startedAt } = tried;
      if (this.givesUpExtras(tried)) continue;
      switch (outcome.type) {
        case "answered":
          this.noteAnswer(request, tried);
          return this.finishTurn(exchange.reply, () => sink.end());
        case "agent-left":
          if (outcome.hadFairTurn) this.latestCall.ended(exchange.reply.ending ?? "complete", startedAt);
          // An agent that leaves a call has used its turn, or leaving would be a way around the turn limit.
          return this.finishTurn(exchange.reply, () => sink.cut());
        case "provider-hung": {
          const cause = describeFailure(endpoint, outcome.failure);
          throw new BranchmarkError(`The time ran out while the provider hung. ${cause}`);
        }
        case "malformed-call":
          this.backoff.reset();
          this.notice(describeFailure(endpoint, outcome.failure));
          this.latestCall.ended("malformed-call", startedAt);
          return this.finishTurn({ ...exchange.reply, ending: "malformed-call" }, () => relayFailure(exchange, sink));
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
        case "permanent-failure": {
          const likelyCause = isBadRequest(outcome.failure) && this.isOpening ? REJECTION_CAUSE : undefined;
          this.latestCall.failed({ ...outcome.failure, likelyCause });
          return relayFailure(exchange, sink);
        }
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
  private async tryOnce(call: Call): Promise<Try> {
    const { request, sink, signal, recordUsage } = call;
    const { endpoint } = this.route;
    // What a program asks for is its own choice.
    const extras = this.isProgram ? [] : this.extras.wanted(request);
    const body = JSON.stringify(extras.reduce((asked, extra) => extra.addTo(asked), request.body));
    const hasHadTurn = this.meter.turns > 0;
    const acceptsEmpty = hasHadTurn && call.emptyReplies + 1 >= EMPTY_REPLIES_BELIEVED;
    const startedAt = performance.now();
    const secondsLeftAtStart = this.assignment.clock.secondsLeft();
    const watch = new SilenceWatch(signal, this.assignment);
    const reception = { sink, redact: this.redact, watch, acceptsEmpty };
    const exchange = await sendOnce(request, body, reception).finally(() => watch.dispose());
    const { reply, relayed, failure } = exchange;
    if (exchange.isEmpty) call.emptyReplies++;
    if (exchange.isEmpty && failure && !hasHadTurn) failure.likelyCause = EMPTY_CAUSE;
    const isRejected = this.isProgram && failure !== undefined && isBadRequest(failure) && !stopReasonIn(failure);
    const circumstances: Circumstances = {
      agent: watch.agentState,
      hasHadTurn: this.meter.turns > 0,
      endpointHasAnswered: answeringEndpoints.has(endpoint),
      isProgram: this.isProgram,
      isWellFormed: isRejected && this.followUps.isWellFormed(request, failure, this.isOpening),
    };
    const outcome = classifyExchange(exchange, circumstances);

    const agentHasLeft = circumstances.agent !== "listening";
    const isBilled = relayed || reply.tokens !== undefined || agentHasLeft || outcome.type === "malformed-call";
    if (isBilled) recordUsage(this.meter.usageOf(reply, body.length, failedAtProvider(exchange, circumstances.agent)));
    const wasSilent = !relayed && !exchange.modelWasWorking;
    this.abandoned = agentHasLeft && wasSilent && performance.now() - startedAt >= FAIR_WAIT_MS;
    if (relayed && outcome.type !== "provider-hung") {
      answeringEndpoints.add(endpoint);
      this.latestCall.ended(reply.ending ?? "complete", startedAt);
    }
    return { exchange, outcome, extras, startedAt, secondsLeftAtStart };
  }

  /** Returns whether the call should be sent again with fewer extras. */
  private givesUpExtras({ exchange: { failure }, extras }: Try): boolean {
    if (!failure) return false;
    const givenUp = this.extras.giveUp(extras, failure);
    const cause = describeFailure(this.route.endpoint, failure);
    for (const { name } of givenUp) this.notice(`The model is no longer asked for ${name}. ${cause}`);
    return givenUp.length > 0;
  }

  private noteAnswer(request: ProviderRequest, { exchange: { reply, signatures }, extras }: Try): void {
    this.backoff.reset();
    this.extras.noteAnswer(extras);
    this.followUps.noteAnswer({ request, reply, signatures });
    if (this.parserWatch.read(request, reply)) this.notice("A tool call came as text, which the server did not parse.");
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
    const { exchange, startedAt } = tried;
    const seconds = this.backoff.nextWait(failure, exchange.retryAfter, startedAt, answeringEndpoints.has(endpoint));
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
