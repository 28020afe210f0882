import { z } from "zod";
import { sum } from "../support/collections.js";
import { packageVersion } from "../support/package-files.js";
import { MAX_REQUEST_BYTES } from "./bodies.js";
import { describeApi } from "./openapi.js";
import type { Code } from "./refusal.js";
import type { Route } from "./route.js";
import * as api from "./schemas.js";

const route = <Input, Reply = void>(definition: Route<Input, Reply>): Route => definition as Route;

const OF_EPISODE: Code[] = ["unknown-episode", "episode-closed"];

export const ROUTES: Route[] = [
  route({
    name: "getDescription",
    method: "get",
    path: "/v1/openapi.json",
    summary: "This description",
    reply: z.object({ openapi: z.string() }),
    errors: [],
    handle: () => describeApi(ROUTES),
  }),
  route({
    name: "getStatus",
    method: "get",
    path: "/v1/status",
    summary: "The suite, the load and the limits",
    reply: api.Status,
    errors: [],
    handle({ shelf, grading, episodes, limits: { idle, ...limits } }) {
      const lanes = [...grading.lanes.values(), episodes.starts, episodes.calls];
      return {
        version: packageVersion(),
        suite: shelf.suite.id,
        tasks: shelf.tasks.length,
        episodes: episodes.count,
        running: sum(lanes.map(({ running }) => running)),
        waiting: sum(lanes.map(({ waiting }) => waiting)),
        limits: { ...limits, idleSeconds: idle, requestBytes: MAX_REQUEST_BYTES, batch: api.MAX_BATCH },
      };
    },
  }),
  route({
    name: "listTasks",
    method: "get",
    path: "/v1/tasks",
    summary: "One page of the tasks, in the suite's order",
    input: api.TaskQuery,
    reply: api.TaskPage,
    errors: [],
    handle: ({ shelf }, { input }) => shelf.page(input),
  }),
  route({
    name: "getTask",
    method: "get",
    path: "/v1/tasks/{id}",
    summary: "One task",
    reply: api.Task,
    errors: ["unknown-task"],
    handle: ({ shelf }, { id }) => shelf.task(id),
  }),
  route({
    name: "grade",
    method: "post",
    path: "/v1/grades",
    summary: "Grade one submission",
    input: api.Submission,
    reply: api.Graded,
    errors: ["unknown-task", "invalid-submission"],
    handle: async ({ grading }, { input, signal }) => ({ grade: await grading.one(input, signal) }),
  }),
  route({
    name: "gradeBatch",
    method: "post",
    path: "/v1/grades/batch",
    summary: "Grade many submissions. One that fails has an error in the place of its grade",
    input: api.Batch,
    reply: api.BatchResults,
    errors: [],
    handle: async ({ grading, explain }, { input, signal }) => ({
      results: await grading.batch(input.submissions, signal, explain),
    }),
  }),
  route({
    name: "startEpisode",
    method: "post",
    path: "/v1/episodes",
    summary: "Start an attempt at a task, in a workspace of its own",
    input: api.EpisodeRequest,
    reply: api.Episode,
    status: 201,
    errors: ["unknown-task", "unknown-mode"],
    handle: ({ episodes }, { input, signal }) => episodes.start(input, signal),
  }),
  route({
    name: "getEpisode",
    method: "get",
    path: "/v1/episodes/{id}",
    summary: "An open episode. Like any request to it, this keeps it from expiring",
    reply: api.Episode,
    errors: OF_EPISODE,
    handle: ({ episodes }, { id, signal }) => episodes.describe(id, signal),
  }),
  route({
    name: "callTool",
    method: "post",
    path: "/v1/episodes/{id}/calls",
    summary: "Call a tool. An episode's calls run one at a time",
    input: api.ToolCall,
    reply: api.ToolResult,
    errors: [...OF_EPISODE, "episode-stopped", "invalid-tool-call"],
    handle: ({ episodes }, { id, input, signal }) => episodes.call(id, input, signal),
  }),
  route({
    name: "endTurn",
    method: "post",
    path: "/v1/episodes/{id}/turns",
    summary: "Count one model call, after its tool calls, and learn whether the model goes on",
    input: api.Turn,
    reply: api.TurnResult,
    errors: OF_EPISODE,
    handle: ({ episodes }, { id, input, signal }) => episodes.endTurn(id, input, signal),
  }),
  route({
    name: "submitEpisode",
    method: "post",
    path: "/v1/episodes/{id}/submit",
    summary: "Grade what the agent has left, and end the episode. It is safe to repeat",
    input: api.HandIn,
    reply: api.Submitted,
    errors: OF_EPISODE,
    handle: ({ episodes }, { id, input, signal }) => episodes.submit(id, input, signal),
  }),
  route({
    name: "closeEpisode",
    method: "delete",
    path: "/v1/episodes/{id}",
    summary: "End an episode with no grade, or forget the grade of a submitted one",
    errors: OF_EPISODE,
    handle: ({ episodes }, { id }) => episodes.close(id),
  }),
];
