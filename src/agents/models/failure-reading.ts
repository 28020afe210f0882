import { type Json, objectsIn, parseJson, record, records, string } from "../protocols/json.js";
import { type Failure, namesRateLimit } from "./failures.js";

/** The fields in which providers name an error, at any depth of it. */
const CODE_FIELDS = ["code", "type", "error_code", "quotaId"];

/** Reads the body of an error. One that came inside a stream has no `status`, and gets 429 if it is a rate limit. */
export function failureIn(body: string, status?: number): Failure {
  const reason = reasonIn(body);
  const isRateLimit = Number(errorIn(body).code) === 429 || namesRateLimit(reason);
  return { status: status ?? (isRateLimit ? 429 : undefined), reason };
}

/** Returns the seconds that the body of an error asks to wait, as Gemini's do. */
export function retryDelayIn(body: string): number | undefined {
  const delays = [...objectsIn(errorIn(body))].map(({ retryDelay }) => Number.parseFloat(string(retryDelay)));
  return delays.find(Number.isFinite);
}

function errorIn(body: string): Json {
  const [parsed = {}] = records(parseJson(body));
  return record(parsed.error ?? record(parsed.response).error ?? parsed);
}

/** The provider's own words, and all its codes for the error. */
function reasonIn(body: string): string {
  const error = errorIn(body);
  if (!string(error.message)) return body.trim();
  // A router says only that its provider failed, and keeps that provider's answer here.
  const { raw } = record(error.metadata);
  const inner = raw ? reasonIn(string(raw) || JSON.stringify(raw)) : "";
  const message = [error.message, inner].filter(Boolean).join(": ");

  const codes = new Set([...objectsIn(error)].flatMap((part) => CODE_FIELDS.map((field) => string(part[field]))));
  codes.delete("");
  codes.delete("error");
  return codes.size > 0 ? `${message} (${[...codes].join(", ")})` : message;
}
