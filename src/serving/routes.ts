// The service's routes. These declarations check each request, type each handler, and make the OpenAPI document.
import { createRoute, type RouteConfig } from "@hono/zod-openapi";
import { z } from "zod";
import { groupBy } from "../support/collections.js";
import { type Code, STATUSES } from "./refusal.js";
import * as api from "./schemas.js";

const COMMON_ERRORS: Code[] = ["malformed-request", "unauthorized", "infrastructure-error"];
const BODY_ERRORS: Code[] = ["too-large", "overloaded"];
const EPISODE_ERRORS: Code[] = ["unknown-episode", "episode-closed"];

const SUCCESS = "It worked.";
const RETRY_AFTER = {
  "Retry-After": { description: "Seconds to wait.", schema: { type: "integer" as const } },
};

const params = z.object({ id: z.string() });

type JsonContent<S> = { content: { "application/json": { schema: S } } };

function json<S extends z.ZodType>(schema: S): JsonContent<S> {
  return { content: { "application/json": { schema } } };
}

/** An empty body counts as `{}`, so a body is required only where the schema refuses that. */
function body<S extends z.ZodType>(schema: S): JsonContent<S> & { required: boolean } {
  return { required: !schema.safeParse({}).success, ...json(schema) };
}

function success<S extends z.ZodType>(schema: S): JsonContent<S> & { description: string } {
  return { description: SUCCESS, ...json(schema) };
}

/** One response for each HTTP status of `codes` and of the errors that any request can meet. */
function failures(...codes: Code[]): RouteConfig["responses"] {
  const responses: RouteConfig["responses"] = {};
  for (const [status, group] of groupBy([...COMMON_ERRORS, ...codes], (code) => STATUSES[code])) {
    const headers = group.includes("overloaded") ? RETRY_AFTER : undefined;
    responses[status] = { description: group.join(", "), headers, ...json(api.Failure) };
  }
  return responses;
}

export const ROUTES = {
  getDescription: createRoute({
    operationId: "getDescription",
    method: "get",
    path: "/v1/openapi.json",
    summary: "This description",
    responses: { 200: success(z.object({ openapi: z.string() })), ...failures() },
  }),
  getStatus: createRoute({
    operationId: "getStatus",
    method: "get",
    path: "/v1/status",
    summary: "The suite, the load and the limits",
    responses: { 200: success(api.Status), ...failures() },
  }),
  listTasks: createRoute({
    operationId: "listTasks",
    method: "get",
    path: "/v1/tasks",
    summary: "One page of the tasks, in the suite's order",
    request: { query: api.TaskQuery },
    responses: { 200: success(api.TaskPage), ...failures() },
  }),
  getTask: createRoute({
    operationId: "getTask",
    method: "get",
    path: "/v1/tasks/{id}",
    summary: "One task",
    request: { params },
    responses: { 200: success(api.Task), ...failures("unknown-task") },
  }),
  grade: createRoute({
    operationId: "grade",
    method: "post",
    path: "/v1/grades",
    summary: "Grade one submission",
    request: { body: body(api.Submission) },
    responses: { 200: success(api.Graded), ...failures(...BODY_ERRORS, "unknown-task", "invalid-submission") },
  }),
  gradeBatch: createRoute({
    operationId: "gradeBatch",
    method: "post",
    path: "/v1/grades/batch",
    summary: "Grade many submissions. One that fails has an error in the place of its grade",
    request: { body: body(api.Batch) },
    responses: { 200: success(api.BatchResults), ...failures(...BODY_ERRORS) },
  }),
  startEpisode: createRoute({
    operationId: "startEpisode",
    method: "post",
    path: "/v1/episodes",
    summary: "Start an attempt at a task, in a workspace of its own",
    request: { body: body(api.EpisodeRequest) },
    responses: { 201: success(api.Episode), ...failures(...BODY_ERRORS, "unknown-task", "unknown-mode") },
  }),
  getEpisode: createRoute({
    operationId: "getEpisode",
    method: "get",
    path: "/v1/episodes/{id}",
    summary: "An open episode. Like any request to it, this keeps it from expiring",
    request: { params },
    responses: { 200: success(api.Episode), ...failures(...EPISODE_ERRORS) },
  }),
  callTool: createRoute({
    operationId: "callTool",
    method: "post",
    path: "/v1/episodes/{id}/calls",
    summary: "Call a tool. An episode's calls run one at a time",
    request: { params, body: body(api.ToolCall) },
    responses: {
      200: success(api.ToolResult),
      ...failures(...BODY_ERRORS, ...EPISODE_ERRORS, "episode-stopped", "invalid-tool-call"),
    },
  }),
  endTurn: createRoute({
    operationId: "endTurn",
    method: "post",
    path: "/v1/episodes/{id}/turns",
    summary: "Count one model call, after its tool calls, and learn whether the model goes on",
    request: { params, body: body(api.Turn) },
    responses: { 200: success(api.TurnResult), ...failures(...BODY_ERRORS, ...EPISODE_ERRORS) },
  }),
  submitEpisode: createRoute({
    operationId: "submitEpisode",
    method: "post",
    path: "/v1/episodes/{id}/submit",
    summary: "Grade what the agent has left, and end the episode. It is safe to repeat",
    request: { params, body: body(api.SubmitRequest) },
    responses: { 200: success(api.Submitted), ...failures(...BODY_ERRORS, ...EPISODE_ERRORS) },
  }),
  closeEpisode: createRoute({
    operationId: "closeEpisode",
    method: "delete",
    path: "/v1/episodes/{id}",
    summary: "End an episode with no grade, or forget the grade of a submitted one",
    request: { params },
    responses: { 204: { description: SUCCESS }, ...failures(...EPISODE_ERRORS) },
  }),
};
