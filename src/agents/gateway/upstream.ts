import { createParser, type EventSourceParser } from "eventsource-parser";
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { messageOf } from "../../support/errors.js";
import { formatSize, MiB } from "../../support/units.js";
import { failureIn, retryDelayIn } from "../models/failure-reading.js";
import { type Failure, quotesRequest } from "../models/failures.js";
import { type Json, parseJson, record, records } from "../protocols/json.js";
import type { ParsedReply, Protocol } from "../protocols/protocol.js";
import { signaturesIn } from "./follow-ups.js";
import type { ProviderRequest } from "./screen.js";
import type { SilenceWatch } from "./silence-watch.js";

export const MAX_BODY_BYTES = 64 * MiB;
/** A reply that is not streamed comes all at once, and a model may think for this long. */
const MAX_SILENCE_MS = 20 * 60_000;

const EVENT_END = "\n\n";

const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|Connect Timeout|certificate|wrong version number/;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** Where a reply goes. */
export interface Sink {
  begin(status: number, contentType: string): void;
  write(text: string): void;
  end(): void;
  /** Breaks the connection, as the provider did. */
  cut(): void;
}

/** One request to the provider, and what came of it. */
export interface Exchange {
  reply: ParsedReply;
  /** The signatures and the encrypted reasoning in the reply, which a provider may want back. */
  signatures: Set<string>;
  /** Whether the reply ended normally, but has no content and not one output token. */
  isEmpty: boolean;
  /** Whether any of the response went to the sink. If so, the gateway cannot retry without the agent noticing. */
  relayed: boolean;
  /** Whether the provider took the call and sent something other than an error, if only a sign of thinking. */
  modelWasWorking: boolean;
  /** The part of the response that has not gone to the sink. */
  unsent: { status: number; contentType: string; text: string };
  failure?: Failure;
  /** Whether the reply itself reports the failure, in a form that the agent's client understands. */
  failureIsInReply: boolean;
  /** Whether nothing that speaks the protocol seems to be at this address. */
  looksMisdirected: boolean;
  /** The wait that the provider asked for, in seconds. */
  retryAfter?: number;
}

/** How to treat a response. */
export interface Reception {
  sink: Sink;
  redact(text: string): string;
  watch: SilenceWatch;
  /** Whether an empty reply to a prompt that the provider counted is taken for the model's own. */
  acceptsEmpty: boolean;
}

let dispatchers: Record<"direct" | "proxied", Dispatcher> | undefined;

function dispatcherFor({ hostname }: URL): Dispatcher {
  const timeouts = { headersTimeout: MAX_SILENCE_MS, bodyTimeout: MAX_SILENCE_MS };
  dispatchers ??= { direct: new Agent(timeouts), proxied: new EnvHttpProxyAgent(timeouts) };
  return LOOPBACK.test(hostname) ? dispatchers.direct : dispatchers.proxied;
}

/** Sends a request once, and relays the reply from its first piece of content on. A redirect is never followed. */
export async function sendOnce(
  { protocol, url, headers }: ProviderRequest,
  body: string,
  reception: Reception,
): Promise<Exchange> {
  const { watch } = reception;
  const reader = new ResponseReader(protocol, reception);
  try {
    const dispatcher = dispatcherFor(url);
    await reader.read(await request(url, { method: "POST", headers, body, signal: watch.signal, dispatcher }));
  } catch (error) {
    reader.noteLostConnection(error);
  }
  const { failure } = reader.exchange;
  if (failure && quotesRequest(failure, body)) failure.quotesRequest = true;
  return reader.exchange;
}

/** Fills in an `Exchange` as the provider's response arrives. */
class ResponseReader {
  readonly exchange: Exchange = {
    reply: { text: "", reasoning: "", calls: new Map() },
    signatures: new Set(),
    isEmpty: false,
    unsent: { status: 502, contentType: "application/json", text: "" },
    relayed: false,
    modelWasWorking: false,
    failureIsInReply: false,
    looksMisdirected: false,
  };
  private eventCount = 0;

  constructor(
    private readonly protocol: Protocol,
    private readonly reception: Reception,
  ) {}

  async read(response: Dispatcher.ResponseData): Promise<void> {
    const { exchange } = this;
    const { watch, redact } = this.reception;
    const { reply, unsent } = exchange;
    unsent.status = response.statusCode;
    unsent.contentType = String(response.headers["content-type"] ?? unsent.contentType);
    exchange.retryAfter = retryAfterIn(response.headers);
    const isAccepted = unsent.status < 300;
    const isStream = isAccepted && unsent.contentType.includes("event-stream");
    const events = createParser({ onEvent: ({ data }) => this.readEvents(data) });

    for await (const lines of wholeLines(response.body)) {
      const text = redact(lines);
      unsent.text += text;
      if (isStream) events.feed(text);
      exchange.modelWasWorking = isAccepted && !exchange.failure;
      // The call was kept open only to learn this.
      if (watch.inOvertime && exchange.modelWasWorking) {
        exchange.failure = { reason: "it came too late" };
        return;
      }
      watch.noteData();
      if (isStream && !watch.inOvertime && hasContent(reply)) this.relay();
    }
    if (!isAccepted) {
      this.noteError(unsent.text, unsent.status);
      return;
    }
    if (isStream) this.endLastEvent(events);
    else this.readEvents(unsent.text);
    this.checkEmptiness();
    if (reply.ending || (isStream && hasContent(reply))) this.relay();
    if (!reply.ending && !exchange.failure) this.noteMissingEnding(isStream);
  }

  noteLostConnection(error: unknown): void {
    const { exchange } = this;
    // A host with several addresses fails with one error for each, and no message of its own.
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    const isReplyWhole = exchange.reply.ending && exchange.relayed && exchange.reply.tokens;
    if (!isReplyWhole) exchange.failure ??= { reason };
    const closedByGateway = this.reception.watch.signal.aborted;
    if (!closedByGateway) exchange.modelWasWorking = false;
    exchange.looksMisdirected = UNREACHABLE.test(reason);
  }

  /** A stream may lack the blank line that ends its last event. The agent's client needs it too, or drops the event. */
  private endLastEvent(events: EventSourceParser): void {
    const before = this.eventCount;
    events.feed(EVENT_END);
    if (this.eventCount > before) this.exchange.unsent.text += EVENT_END;
  }

  private noteError(body: string, status?: number): void {
    const { exchange } = this;
    exchange.failure = failureIn(body, status);
    exchange.retryAfter ||= retryDelayIn(body);
  }

  /** A model that chooses to say nothing still writes the token that ends its reply. */
  private checkEmptiness(): void {
    const { exchange } = this;
    const { reply } = exchange;
    if (exchange.failure || reply.ending !== "complete" || hasContent(reply) || reply.tokens?.outputTokens) return;
    exchange.isEmpty = true;
    if (this.reception.acceptsEmpty && reply.tokens?.inputTokens) return;
    exchange.failure = { reason: "the reply is empty, and has no output tokens" };
    exchange.modelWasWorking = false;
  }

  private noteMissingEnding(isStream: boolean): void {
    const { exchange } = this;
    const { text } = exchange.unsent;
    const { unknownEnding } = exchange.reply;
    exchange.modelWasWorking = false;
    if (unknownEnding) {
      exchange.failure = {
        reason: `the reply ended with "${unknownEnding}", which is not known to mean that it is whole`,
      };
      return;
    }
    const brokeOff = isStream || isTruncatedJson(text);
    exchange.failure = { reason: brokeOff ? "the reply broke off" : `this is no reply: ${text}` };
    exchange.looksMisdirected = !brokeOff;
  }

  private readEvents(json: string): void {
    for (const event of records(parseJson(json))) {
      this.eventCount++;
      this.protocol.readEvent(this.exchange.reply, event);
      for (const signature of signaturesIn(event)) this.exchange.signatures.add(signature);
      if (!isError(event)) continue;
      this.noteError(json);
      this.exchange.failureIsInReply = true;
    }
  }

  /** Nothing is relayed until there is content, so that an early failure can be retried unnoticed. */
  private relay(): void {
    const { exchange } = this;
    const { sink } = this.reception;
    const { unsent } = exchange;
    // A client would take any finish reason for the end of a whole reply. Without it, the client asks again.
    if (exchange.reply.unknownEnding && !exchange.failureIsInReply) return;
    if (!exchange.relayed) {
      if (exchange.failure) return;
      sink.begin(unsent.status, unsent.contentType);
      exchange.relayed = true;
    }
    sink.write(unsent.text);
    unsent.text = "";
  }
}

const hasContent = ({ text, reasoning, calls }: ParsedReply): boolean => Boolean(text || reasoning || calls.size > 0);

const isTruncatedJson = (text: string): boolean => text.trimStart().startsWith("{") && parseJson(text) === undefined;

const isError = (event: Json): boolean =>
  event.type === "error" || Boolean(event.error ?? record(event.response).error);

/** Yields text in whole lines, so that a key which the server echoes is never split, and can be redacted. */
async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = "";
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Error(`the reply is longer than ${formatSize(MAX_BODY_BYTES)}`);
    const text = decoder.decode(chunk, { stream: true });
    const end = text.lastIndexOf("\n") + 1;
    if (end > 0) {
      yield rest + text.slice(0, end);
      rest = "";
    }
    rest += text.slice(end);
  }
  if (rest) yield rest;
}

/** Returns seconds. Providers give the wait in milliseconds, in seconds or as a date. */
function retryAfterIn(headers: Record<string, unknown>): number | undefined {
  const retryAfter = String(headers["retry-after"]);
  const fromMilliseconds = Number(headers["retry-after-ms"]) / 1000;
  const fromDate = (Date.parse(retryAfter) - Date.now()) / 1000;
  const seconds = [fromMilliseconds, Number(retryAfter), fromDate].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(0, seconds);
}
