import { BranchmarkError, FatalError } from "../../support/errors.js";
import { printable } from "../../support/text.js";
import { parseJson, record, records, string } from "../protocols/json.js";
import { type Endpoint, redactor } from "./endpoint.js";

/** Why a model call gave no reply. */
export interface Failure {
  /** The HTTP status, if a response came and was not a success. */
  status?: number;
  reason: string;
}

/** The ways in which a provider can reject a conversation for what is in it. */
export type RejectionEnding = "context-limit" | "refused";

// Providers share no codes for these failures, so they are recognised by their wording.
const TOO_LONG =
  /context[ _]?(length|window|size|limit)|(prompt|input) is too long|input token count.*exceeds|maximum (prompt|model) length|request_too_large/i;
const NO_ACCESS =
  /API key (not valid|expired)|insufficient_quota|credit balance is too low|budget has been exceeded|specified (API|workspace API) usage limits/i;
const FLAGGED =
  /invalid_prompt|cyber_policy|content_policy_violation|content[_ ]filter|flagged (as|for) (potentially|possible)/i;
const MAX_REASON_LENGTH = 1000;

const BAD_REQUEST_STATUSES = [400, 413, 422];
/** These are a timeout, a conflict, "too early" and a rate limit. Every status from 500 up is transient too. */
const TRANSIENT_STATUSES = [408, 409, 425, 429];

/** The provider's own words in the body of an error. */
export function reasonIn(body: string): string {
  const [parsed = {}] = records(parseJson(body));
  const error = record(parsed.error ?? record(parsed.response).error ?? parsed);
  const message = string(error.message);
  const code = string(error.code) || string(error.type);
  if (!message) return body.trim();
  return code && code !== "error" ? `${message} (${code})` : message;
}

export const isBadRequest = ({ status }: Failure): boolean =>
  status !== undefined && BAD_REQUEST_STATUSES.includes(status);

/** The stop reason, where a failure is the outcome of what the agent sent and no fault of the provider's. */
export function stopReasonIn(failure: Failure): RejectionEnding | undefined {
  if (failure.status !== undefined && !isBadRequest(failure)) return undefined;
  if (TOO_LONG.test(failure.reason)) return "context-limit";
  if (FLAGGED.test(failure.reason)) return "refused";
  return undefined;
}

/** Whether every other call with this key would fail too. */
export function deniesAccess({ status, reason }: Failure): boolean {
  return status === 401 || status === 402 || NO_ACCESS.test(reason);
}

/** Whether the same request may work later. */
export function isTransient(failure: Failure): boolean {
  const { status } = failure;
  if (deniesAccess(failure) || stopReasonIn(failure)) return false;
  return status === undefined || TRANSIENT_STATUSES.includes(status) || status >= 500;
}

export function describeFailure(endpoint: Endpoint, { status, reason }: Failure): string {
  const cause = printable(redactor(endpoint)(reason).slice(0, MAX_REASON_LENGTH));
  const httpStatus = status ? ` (HTTP ${status})` : "";
  return `The call to ${endpoint.model} at ${endpoint.url} failed${httpStatus}: ${cause}`;
}

/** The error that ends one trial. */
export function failureError(endpoint: Endpoint, failure: Failure): BranchmarkError {
  return new BranchmarkError(describeFailure(endpoint, failure));
}

/** The error that ends the whole run. */
export function misconfiguredError(endpoint: Endpoint, failure: Failure): FatalError {
  const advice = "Check the key, the model's name and settings, and the base URL.";
  return new FatalError(`${describeFailure(endpoint, failure)}\n${advice}`);
}
