// These parse the requests, type the replies, and make the OpenAPI description.
import { z } from "zod";
import { Grade as AnyGrade } from "../core/task.js";
import { Count, InnerPath } from "../support/validation.js";
import { STATUSES } from "./refusal.js";

export const MAX_BATCH = 1000;
const MAX_FILES = 25_000;
const MAX_PAGE = 10_000;
const MAX_SECONDS = 14 * 86_400;

export const NAMED = z.registry<{ id: string }>();

function named<S extends z.ZodType>(id: string, schema: S): S {
  NAMED.add(schema, { id });
  return schema;
}

/** zod parses each item before it counts them, and millions of wrong ones would take seconds. */
function listOf<S extends z.ZodType>(item: S, most: number): z.ZodType<z.output<S>[]> {
  const countFirst = (value: unknown, context: z.RefinementCtx): unknown => {
    if (Array.isArray(value) && value.length > most) context.addIssue(`can have up to ${most} items`);
    return value;
  };
  return z.preprocess(countFirst, z.array(item).max(most));
}

const Problem = named(
  "Problem",
  z.object({
    code: z.string().describe(`More may be added. So far: ${Object.keys(STATUSES).join(", ")}.`),
    message: z.string(),
  }),
);
export type Problem = z.infer<typeof Problem>;

export const Failure = named("Failure", z.object({ error: Problem }));

export const Grade = named("Grade", AnyGrade.describe("A kind adds the evidence that tells nothing of an answer."));

export const Status = named(
  "Status",
  z.object({
    version: z.string(),
    suite: z.string().describe("The suite's id."),
    tasks: z.int(),
    episodes: z.int().describe("Those that are open."),
    running: z.int(),
    waiting: z.int(),
    limits: z.object({
      jobs: z.int(),
      queue: z.int(),
      episodes: z.int(),
      idleSeconds: z.number(),
      requestBytes: z.int(),
      batch: z.int(),
    }),
  }),
);

export const Task = named(
  "Task",
  z.object({
    id: z.string(),
    kind: z.string(),
    target: z.string(),
    language: z.string(),
    proven: z.boolean().describe("False where no reference shows that the task can be solved."),
    modes: z.array(z.string()).describe("The first is the default."),
  }),
);
export type Task = z.infer<typeof Task>;

export const TaskQuery = z.strictObject({
  kind: z.string().optional(),
  target: z.string().optional(),
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(MAX_PAGE).default(1000),
});

export const TaskPage = named(
  "TaskPage",
  z.object({ tasks: z.array(Task), total: z.int(), next: z.int().nullable().describe("The next page's offset.") }),
);

const SubmittedFile = named(
  "SubmittedFile",
  z
    .strictObject({
      path: InnerPath.max(1000)
        .optional()
        .describe("As in the workspace. Without one, the file is an input, or for a witness task the test."),
      text: z.string().optional().describe("It is encoded as UTF-8."),
      base64: z.base64("expected base64").optional(),
    })
    .refine(({ text, base64 }) => (text === undefined) !== (base64 === undefined), "expected either text or base64")
    .describe("It has either `text` or `base64`."),
);

export const Submission = named(
  "Submission",
  z.strictObject({ task: z.string(), files: listOf(SubmittedFile, MAX_FILES) }),
);
export type Submission = z.infer<typeof Submission>;

export const Graded = named("Graded", z.object({ grade: Grade }));

export const Batch = named("Batch", z.strictObject({ submissions: listOf(Submission, MAX_BATCH) }));

export const BatchResults = named(
  "BatchResults",
  z.object({ results: z.array(z.union([Graded, Failure])).describe("In the order of the submissions.") }),
);
export type BatchResults = z.infer<typeof BatchResults>;

const budget = {
  seconds: z.number().positive().max(MAX_SECONDS).describe("Wall time, but not builds or waits in a queue."),
  turns: Count.describe("Model calls, as the caller reports them."),
  queries: Count.describe("Calls of the tool that runs a submission."),
};

export const EpisodeRequest = named(
  "EpisodeRequest",
  z.strictObject({
    task: z.string(),
    mode: z.string().optional(),
    budget: z.strictObject(budget).partial().optional().describe("The kind's own by default."),
  }),
);
export type EpisodeRequest = z.infer<typeof EpisodeRequest>;

const Stop = z.enum(["time-limit", "turn-limit", "disk-limit", "finished"]);
export type Stop = z.infer<typeof Stop>;

const progress = {
  secondsLeft: z.number(),
  turnsLeft: z.int(),
  stop: Stop.nullable().describe("Once it is set, all that is left is to submit."),
};
export type Progress = z.infer<z.ZodObject<typeof progress>>;

const Tool = named(
  "Tool",
  z.object({
    name: z.string(),
    description: z.string(),
    inputSchema: z.record(z.string(), z.unknown()).describe("A JSON Schema."),
  }),
);

export const Episode = named(
  "Episode",
  z.object({
    id: z.string(),
    task: z.string(),
    kind: z.string(),
    mode: z.string(),
    brief: z.string(),
    tools: z.array(Tool).describe("Empty in a mode where the model's reply is its answer."),
    budget: z.object(budget),
    ...progress,
  }),
);
export type Episode = z.infer<typeof Episode>;

export const ToolCall = named(
  "ToolCall",
  z.strictObject({ tool: z.string(), input: z.unknown().default({}).describe("As the tool's `inputSchema` says.") }),
);
export type ToolCall = z.infer<typeof ToolCall>;

export const ToolResult = named("ToolResult", z.object({ output: z.string(), ...progress }));
export type ToolResult = z.infer<typeof ToolResult>;

export const Turn = named(
  "Turn",
  z.strictObject({ stopping: z.boolean().default(false).describe("Whether the model called no tool.") }),
);

export const TurnResult = named(
  "TurnResult",
  z.object({ reminder: z.string().nullable().describe("Give it to the model as a user's message."), ...progress }),
);
export type TurnResult = z.infer<typeof TurnResult>;

export const HandIn = named(
  "HandIn",
  z.strictObject({
    reply: z.string().optional().describe("The model's reply. It counts only in a mode without tools."),
  }),
);

export const Submitted = named("Submitted", z.object({ grade: Grade, stop: Stop, seconds: z.number() }));
export type Submitted = z.infer<typeof Submitted>;
