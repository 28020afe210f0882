import { createHash, timingSafeEqual } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import type { Context, MiddlewareHandler } from "hono";
import { z } from "zod";
import { groupBy } from "../support/collections.js";
import { Interrupted } from "../support/errors.js";
import { validate } from "../support/validation.js";
import { BodyReader } from "./bodies.js";
import { addHandlers, type Backend, type RequestEnv } from "./handlers.js";
import { quoted, Refusal } from "./refusal.js";
import { sendError } from "./replies.js";
import { ROUTES } from "./routes.js";

/** Answers the routes for callers that have the token. Nothing else in a request is read before the token. */
export function listenerFor(backend: Backend, token: string): RequestListener {
  const app = appFor(backend);
  const dispatch = getRequestListener(app.fetch, { overrideGlobalObjects: false, autoCleanupIncoming: false });
  const expected = digest(token);
  return (request, response) => {
    if (timingSafeEqual(digest(bearerToken(request)), expected)) {
      void dispatch(request, response);
      return;
    }
    const message = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`.";
    sendError(response, { code: "unauthorized", message });
  };
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

function bearerToken({ headers }: IncomingMessage): string {
  return /^bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
}

function appFor(backend: Backend): OpenAPIHono<RequestEnv> {
  const app = new OpenAPIHono<RequestEnv>({ defaultHook: refuseIfInvalid });
  const onFailure = (error: unknown, { env }: Context<RequestEnv>): Response => {
    const callerHasLeft = error instanceof Interrupted && env.incoming.socket.destroyed;
    return callerHasLeft ? RESPONSE_ALREADY_SENT : sendError(env.outgoing, backend.explain(error));
  };
  app.onError(onFailure);
  // Hono passes only instances of Error to `onError`.
  app.use((c, next) => next().catch((thrown: unknown) => onFailure(thrown, c)));
  const bodies = new BodyReader();
  for (const [path, routes] of groupBy(Object.values(ROUTES), (route) => route.getRoutingPath()))
    app.use(path, prepareRequest(routes, bodies));
  addHandlers(app, backend);
  app.notFound((c) => {
    const message = `There is no route ${quoted(c.req.path)}. /v1/openapi.json lists them.`;
    return sendError(c.env.outgoing, { code: "unknown-route", message });
  });
  return app;
}

/** Runs before the library's validators, for all the `routes` of one path. It checks the method and reads the body. */
function prepareRequest(routes: RouteConfig[], bodies: BodyReader): MiddlewareHandler<RequestEnv> {
  const allowed = routes.map(({ method }) => method.toUpperCase()).join(", ");
  return async (c, next) => {
    const { incoming, outgoing } = c.env;
    const route = routes.find(({ method }) => method === c.req.method.toLowerCase());
    if (!route) {
      const message = `This route takes ${allowed}.`;
      return sendError(outgoing, { code: "wrong-method", message }, { Allow: allowed });
    }
    c.set("route", route);
    c.set("signal", abortedOnDisconnect(outgoing));
    if (!route.request?.body) return next();
    return bodies.withJson(incoming, (value) => {
      // Any body is read as JSON, as `curl -d` needs. The library would answer 415 to another content type,
      // and its own reader has no limits and replaces bytes that are not UTF-8.
      c.req.raw.headers.set("content-type", "application/json");
      Object.assign(c.req, { json: async () => value });
      return next();
    });
  };
}

function abortedOnDisconnect(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  // Each waiting grade of a batch listens to this signal.
  setMaxListeners(0, controller.signal);
  response.on("close", () => {
    if (!response.writableEnded) controller.abort();
  });
  return controller.signal;
}

/**
 * Throws a refusal that names each wrong field. The library's own error does not tell a missing field from one of
 * the wrong type, so the input is parsed once more.
 */
function refuseIfInvalid(result: { success: boolean; data?: unknown }, c: Context<RequestEnv>): void {
  if (result.success) return;
  const { query, body } = c.get("route").request ?? {};
  const content = body?.content["application/json"];
  const schema = content && "schema" in content ? content.schema : query;
  if (schema instanceof z.ZodType)
    validate(schema, result.data, (problems) => new Refusal("malformed-request", problems));
}
