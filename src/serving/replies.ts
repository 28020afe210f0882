import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { TypedResponse } from "hono";
import type { JSONParsed } from "hono/utils/types";
import { type Code, STATUSES } from "./refusal.js";

const RETRY_SECONDS = 1;
const MAX_MESSAGE_LENGTH = 2000;
const ERROR_HEADERS: Partial<Record<Code, Record<string, string>>> = {
  unauthorized: { "WWW-Authenticate": "Bearer" },
  overloaded: { "Retry-After": String(RETRY_SECONDS) },
};
const NO_STORE = { "Cache-Control": "no-store" };

/** Building a web `Response` takes longer than a reach grade does, so replies go straight to Node's response. */
function writeJson(response: ServerResponse, status: number, value: unknown, headers = {}): Response {
  const body = JSON.stringify(value);
  const content = { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(body) };
  response.writeHead(status, { ...content, ...NO_STORE, ...headers }).end(body);
  return RESPONSE_ALREADY_SENT;
}

/** Stands in for Hono's `c.json`, and has its type, so that the compiler checks the reply against its route. */
export function sendJson<T, Status extends 200 | 201>(
  response: ServerResponse,
  status: Status,
  value: T,
): Response & TypedResponse<JSONParsed<T>, Status, "json"> {
  return writeJson(response, status, value) as Response & TypedResponse<JSONParsed<T>, Status, "json">;
}

export function sendNoContent(response: ServerResponse): Response {
  response.writeHead(204, NO_STORE).end();
  return RESPONSE_ALREADY_SENT;
}

export function sendError(
  response: ServerResponse,
  { code, message }: { code: Code; message: string },
  headers = ERROR_HEADERS[code],
): Response {
  const error = { code, message: message.slice(0, MAX_MESSAGE_LENGTH) };
  return writeJson(response, STATUSES[code], { error }, headers);
}
