/** Each `code` of an error, with its HTTP status. */
export const STATUSES = {
  "malformed-request": 400,
  unauthorized: 401,
  "unknown-route": 404,
  "unknown-task": 404,
  "unknown-episode": 404,
  "wrong-method": 405,
  "episode-stopped": 409,
  "episode-closed": 410,
  "too-large": 413,
  "invalid-submission": 422,
  "unknown-mode": 422,
  "invalid-tool-call": 422,
  overloaded: 429,
  "infrastructure-error": 500,
} as const;
export type Code = keyof typeof STATUSES;

/** A failure whose message is meant for the caller. The message of any other error may quote a task's answer. */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    message: string,
  ) {
    super(message);
  }
}

export const overloaded = (what: string): Refusal => new Refusal("overloaded", `${what}. Nothing was done; try again.`);

const MAX_QUOTED_LENGTH = 200;

/** Quotes text that a caller sent, cut short enough for a message. */
export function quoted(text: string): string {
  const isLong = text.length > MAX_QUOTED_LENGTH;
  return JSON.stringify(isLong ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text);
}
