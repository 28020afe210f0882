import { BranchmarkError, FatalError } from "../../support/errors.js";
import { printable } from "../../support/text.js";
import { type Endpoint, redactor } from "./endpoint.js";

/** Why a model call gave no reply. */
export interface Failure {
  /** The HTTP status, if a response came and was not a success. */
  status?: number;
  reason: string;
  /** Whether the reason repeats words of the request, which then say nothing about the account. */
  quotesRequest?: boolean;
  /** What is likely wrong, where the failure points to how the model is served or called. */
  likelyCause?: string;
}

/** The ways in which a provider can reject a conversation for what is in it. */
export type RejectionEnding = "context-limit" | "refused";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

// Providers share no codes for these failures, so they are recognised by their wording.
const TOO_LONG = anyOf(
  /context[ _]?(length|window|size|limit)/,
  // A request that took too long is a timeout.
  /\b(prompt|input|request|conversation)( (?!t(ook|ak)|wait|ran\b)[\w(),]+){0,5} (too long|too large|longer than)/,
  /\b(prompt|input)( [\w(),]+){0,5} exceed.{0,30}(max|limit|length)/,
  /\b(prompt|input) has [\d,]+ tokens/,
  /(maximum|range of) (allowed )?(prompt|model|input) length/,
  /model token limit|token limit exceeded|request_too_large|超长/,
);
const NO_ACCESS = anyOf(
  /API key (not valid|expired)/,
  /insufficient[ _](quota|balance|credit|funds)|exceeded_current_quota|arrearage|余额不足/,
  /balance[ _](is too low|(is )?exhausted)|budget has been exceeded/,
  /(spend|spending|usage)[ _]limit[ _](exceeded|reached)|specified (API|workspace API) usage limits/,
);
/** A 429 for a quota that no wait of ours outlasts. 1113 is Z.ai's code for an empty account. */
const SPENT_QUOTA = /Per-?Day|(daily|weekly|monthly)( \w+){0,2} (limit|quota|cap)|\(1113\)$/i;
const RATE_LIMIT = /rate[ _-]?limit|too[ _]many[ _]requests|resource[ _]exhausted/i;
const FLAGGED = anyOf(
  /invalid_prompt|cyber_policy|content_policy_violation|content[_ ]filter|flagged (as|for) (potentially|possible)/,
  /data_?inspection_?failed|content exists risk|unsafe or sensitive content/,
);
const MALFORMED_CALL = anyOf(
  /tool_use_failed|output_parse_failed|tool call validation failed/,
  /(error parsing|failed to parse) (the )?tool call|tool call parsing failed|XML syntax error on line/,
  /failed to parse input at pos|model produced output that does not match/,
);
const TRY_DOCTOR = "`branchmark doctor --model` tries the setup for a few tokens.";
const MAX_REASON_LENGTH = 1000;

const BAD_REQUEST_STATUSES = [400, 413, 422];
/** These are a timeout, a conflict, "too early" and a rate limit. Every status from 500 up is transient too. */
const TRANSIENT_STATUSES = [408, 409, 425, 429];

export const isBadRequest = ({ status }: Failure): boolean =>
  status !== undefined && BAD_REQUEST_STATUSES.includes(status);

/** The stop reason, where a failure is the outcome of what the agent sent and no fault of the provider's. */
export function stopReasonIn(failure: Failure): RejectionEnding | undefined {
  if (failure.status !== undefined && !isBadRequest(failure)) return undefined;
  // A request can be too large for an account's tokens a minute, and still fit the model.
  if (namesRateLimit(failure.reason)) return undefined;
  if (TOO_LONG.test(failure.reason)) return "context-limit";
  if (FLAGGED.test(failure.reason)) return "refused";
  return undefined;
}

/** Whether every other call with this key would fail too. */
export function deniesAccess({ status, reason, quotesRequest }: Failure): boolean {
  if (status === 401 || status === 402) return true;
  if (status === 429 && SPENT_QUOTA.test(reason)) return true;
  return !quotesRequest && NO_ACCESS.test(reason);
}

/** A provider quotes what it finds wrong with a request, so an agent could have it say that the account is empty. */
export function quotesRequest(failure: Failure, request: string): boolean {
  const words = isBadRequest(failure) ? NO_ACCESS.exec(failure.reason)?.[0] : undefined;
  return words !== undefined && request.toLowerCase().includes(words.toLowerCase());
}

export const namesRateLimit = (reason: string): boolean => RATE_LIMIT.test(reason);

/** Whether the model wrote a tool call that the server could not parse. That is the model's doing, whatever the status. */
export function isMalformedCall({ status = 400, reason }: Failure): boolean {
  return (status === 400 || status === 500) && MALFORMED_CALL.test(reason);
}

/** Whether the same request may work later. */
export function isTransient(failure: Failure): boolean {
  const { status } = failure;
  if (deniesAccess(failure) || stopReasonIn(failure) || isMalformedCall(failure)) return false;
  return status === undefined || TRANSIENT_STATUSES.includes(status) || status >= 500;
}

export function describeFailure(endpoint: Endpoint, { status, reason }: Failure): string {
  const cause = printable(redactor(endpoint)(reason).slice(0, MAX_REASON_LENGTH));
  const httpStatus = status ? ` (HTTP ${status})` : "";
  return `The call to ${endpoint.model} at ${endpoint.url} failed${httpStatus}: ${cause}`;
}

/** The error that ends one trial. */
export function failureError(endpoint: Endpoint, failure: Failure): BranchmarkError {
  const description = describeFailure(endpoint, failure);
  return failure.likelyCause ? setupError(description, failure.likelyCause) : new BranchmarkError(description);
}

/** The error of a trial whose model never got to work. A run does not go on after a first trial that ends so. */
export function setupError(problem: string, likelyCause: string): BranchmarkError {
  return new BranchmarkError(`${problem}\n${likelyCause} ${TRY_DOCTOR}`);
}

/** A stored trial has only its error's message. */
export const isSetupError = (message: string): boolean => message.endsWith(TRY_DOCTOR);

/** The error that ends the whole run. */
export function misconfiguredError(endpoint: Endpoint, failure: Failure): FatalError {
  const advice = deniesAccess(failure)
    ? "Check the key, and its account's balance and quota. The same command then goes on."
    : "Check the key, the model's name and settings, and the base URL.";
  return new FatalError(`${describeFailure(endpoint, failure)}\n${advice}`);
}
