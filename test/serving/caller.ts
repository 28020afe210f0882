import { expect } from "vitest";
import { ROUTES } from "../../src/serving/routes.js";
import { Failure } from "../../src/serving/schemas.js";

/** Sends requests to a service, and holds each reply to what its route declares. A text or buffer is sent as it is. */
export function callerOf({ url, token }) {
  return async (line, body = undefined, options = {}) => {
    const [method, path] = line.split(" ");
    const response = await fetch(`${url}/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
      ...options,
    });
    const text = await response.text();
    const reply = text ? JSON.parse(text) : {};
    const route = Object.values(ROUTES).find(
      (own) =>
        own.method === method.toLowerCase() &&
        new RegExp(`^${own.path.replace("{id}", "[^/]+")}(\\?|$)`).test(`/v1${path}`),
    );
    if (route) expect(route.responses, line).toHaveProperty([response.status]);
    const schema = route ? route.responses[response.status].content?.["application/json"].schema : Failure;
    expect(schema?.safeParse(reply).error).toBeUndefined();
    return { status: response.status, headers: response.headers, text, ...reply };
  };
}
