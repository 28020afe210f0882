import type { HttpBindings } from "@hono/node-server";
import type { OpenAPIHono, RouteConfig } from "@hono/zod-openapi";
import type { z } from "zod";
import { sum } from "../support/collections.js";
import { packageVersion } from "../support/package-files.js";
import { MAX_REQUEST_BYTES } from "./bodies.js";
import type { Episodes } from "./episodes.js";
import type { Grading } from "./grading.js";
import type { Limits } from "./options.js";
import type { Refusal } from "./refusal.js";
import { sendJson, sendNoContent } from "./replies.js";
import { ROUTES } from "./routes.js";
import * as api from "./schemas.js";
import type { ServedTasks } from "./served-tasks.js";

/** What the handlers work with. */
export interface Backend {
  served: ServedTasks;
  grading: Grading;
  episodes: Episodes;
  limits: Limits;
  /** Turns a failure into what the caller may be told of it. */
  explain(error: unknown): Pick<Refusal, "code" | "message">;
}

export interface RequestEnv {
  Bindings: HttpBindings;
  Variables: {
    route: RouteConfig;
    /** Aborts when the caller disconnects. */
    signal: AbortSignal;
  };
}

/** Gives each route its handler. A handler runs only for a request that has passed its route's schemas. */
export function addHandlers(app: OpenAPIHono<RequestEnv>, backend: Backend): void {
  const { served, grading, episodes, explain } = backend;

  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  app.openapi(ROUTES.getDescription, (c) => {
    const document: { openapi: string } = app.getOpenAPI31Document({
      openapi: "3.1.0",
      info: { title: "Branchmark", version: packageVersion(), description: "Tasks and rewards for training loops." },
      security: [{ token: [] }],
    });
    return sendJson(c.env.outgoing, 200, document);
  });
  app.openapi(ROUTES.getStatus, (c) => sendJson(c.env.outgoing, 200, statusOf(backend)));

  app.openapi(ROUTES.listTasks, (c) => sendJson(c.env.outgoing, 200, served.page(c.req.valid("query"))));
  app.openapi(ROUTES.getTask, (c) => sendJson(c.env.outgoing, 200, served.task(c.req.param("id"))));

  app.openapi(ROUTES.grade, async (c) => {
    const grade = await grading.one(c.req.valid("json"), c.get("signal"));
    return sendJson(c.env.outgoing, 200, { grade });
  });
  app.openapi(ROUTES.gradeBatch, async (c) => {
    const results = await grading.batch(c.req.valid("json").submissions, c.get("signal"), explain);
    return sendJson(c.env.outgoing, 200, { results });
  });

  app.openapi(ROUTES.startEpisode, async (c) => {
    const episode = await episodes.start(c.req.valid("json"), c.get("signal"));
    return sendJson(c.env.outgoing, 201, episode);
  });
  app.openapi(ROUTES.getEpisode, async (c) => {
    const episode = await episodes.describe(c.req.param("id"), c.get("signal"));
    return sendJson(c.env.outgoing, 200, episode);
  });
  app.openapi(ROUTES.callTool, async (c) => {
    const result = await episodes.call(c.req.param("id"), c.req.valid("json"), c.get("signal"));
    return sendJson(c.env.outgoing, 200, result);
  });
  app.openapi(ROUTES.endTurn, async (c) => {
    const result = await episodes.endTurn(c.req.param("id"), c.req.valid("json"), c.get("signal"));
    return sendJson(c.env.outgoing, 200, result);
  });
  app.openapi(ROUTES.submitEpisode, async (c) => {
    const result = await episodes.submit(c.req.param("id"), c.req.valid("json"), c.get("signal"));
    return sendJson(c.env.outgoing, 200, result);
  });
  app.openapi(ROUTES.closeEpisode, async (c) => {
    await episodes.close(c.req.param("id"));
    return sendNoContent(c.env.outgoing);
  });
}

function statusOf({ served, grading, episodes, limits }: Backend): z.infer<typeof api.Status> {
  const { idle, ...counts } = limits;
  const queues = [...grading.queues.values(), episodes.starts, episodes.calls];
  return {
    version: packageVersion(),
    suite: served.suite.id,
    tasks: served.tasks.length,
    episodes: episodes.count,
    running: sum(queues.map(({ running }) => running)),
    waiting: sum(queues.map(({ waiting }) => waiting)),
    limits: { ...counts, idleSeconds: idle, requestBytes: MAX_REQUEST_BYTES, batch: api.MAX_BATCH },
  };
}
