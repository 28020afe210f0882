import { BranchmarkError, FatalError } from "../../support/errors.js";
import { printable } from "../../support/text.js";
import { type Endpoint, redact } from "./endpoint.js";

/** Why a model call gave no reply. */
export interface Failure {
  /** The HTTP status, if a response came and was not a success. */
  status?: number;
  reason: string;
}

const TOO_LONG =
  /context[ _](length|window|size|limit)|(prompt|input) is too long|input token count.*exceeds|maximum (prompt|model) length/i;
const MAX_REASON_LENGTH = 1000;

/** Providers share no code for this, so their wording has to tell. */
export function exceedsContext({ status, reason }: Failure): boolean {
  return (status === undefined || [400, 413, 422].includes(status)) && TOO_LONG.test(reason);
}

export function failureError(endpoint: Endpoint, { status, reason }: Failure): BranchmarkError {
  const cause = printable(redact(endpoint, reason).slice(0, MAX_REASON_LENGTH));
  const message = `The call to ${endpoint.model} at ${endpoint.url} failed${status ? ` (HTTP ${status})` : ""}: ${cause}`;
  // Google answers a wrong key with 400.
  const fatal = status === 401 || status === 403 || status === 404 || /API key not valid/.test(reason);
  return fatal
    ? new FatalError(`${message}\nCheck the key, the model's name and the base URL.`)
    : new BranchmarkError(message);
}
