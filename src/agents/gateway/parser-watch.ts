import type { BranchmarkError } from "../../support/errors.js";
import { printable } from "../../support/text.js";
import { type Endpoint, redactor } from "../models/endpoint.js";
import { setupError } from "../models/failures.js";
import { holdsToolCall } from "../models/text-calls.js";
import type { ParsedReply } from "../protocols/protocol.js";
import type { ProviderRequest } from "./screen.js";

const QUOTED_LENGTH = 200;

const LIKELY_CAUSE =
  "The server likely has no tool parser for this model. vLLM needs --enable-auto-tool-choice and --tool-call-parser, " +
  "SGLang --tool-call-parser, and llama.cpp --jinja.";

/** The endpoints that are known to have sent a real tool call. */
const parsingEndpoints = new WeakSet<Endpoint>();

export const noteParser = (endpoint: Endpoint): void => void parsingEndpoints.add(endpoint);

export const isUnparsedCall = (error: string): boolean => error.includes(LIKELY_CAUSE);

/** Notices a server that leaves the model's tool calls in its text, so that none of them ever runs. */
export class ParserWatch {
  private unparsed: string | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    /** A program that goes on after such a reply may have read the call by itself. */
    private readonly isProgram: boolean,
  ) {}

  /** Returns whether the reply has a call in its text, and no real one. */
  read({ protocol, body }: ProviderRequest, { text, calls, ending }: ParsedReply): boolean {
    if (calls.size > 0) noteParser(this.endpoint);
    if (this.isProgram) this.unparsed = undefined;
    if (calls.size > 0 || ending !== "complete") return false;
    const tools = protocol.toolsIn(body).map(({ name }) => name);
    if (!holdsToolCall(text, tools)) return false;
    this.unparsed = text;
    return true;
  }

  /** A server that has parsed one call has a parser, so any call that it leaves is the model's mistake. */
  get error(): BranchmarkError | undefined {
    const { endpoint, unparsed } = this;
    if (unparsed === undefined || parsingEndpoints.has(endpoint)) return undefined;
    const quote = printable(redactor(endpoint)(unparsed).trim().slice(-QUOTED_LENGTH));
    return setupError(`A tool call of ${endpoint.model} came as text, so nothing ran: ${quote}`, LIKELY_CAUSE);
  }
}
