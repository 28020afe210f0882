// These schemas parse the requests, type the replies, and are the components of the OpenAPI document.
import { z } from "zod";
import { Score } from "../core/curve.js";
import { Grade as AnyGrade } from "../core/task.js";
import { Count, InnerPath } from "../support/validation.js";
import { STATUSES } from "./refusal.js";

export const MAX_BATCH = 1000;
const MAX_FILES = 25_000;
const MAX_PAGE = 10_000;
const MAX_USAGE = 1e9;
const MAX_SECONDS = 14 * 86_400;

/** Gives a schema its name among the components of the OpenAPI document. */
function named<S extends z.ZodType>(id: string, schema: S): S {
  return schema.meta({ id, description: schema.description });
}

/** A list whose length is checked first. zod parses each item before it counts, and millions would take seconds. */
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
    solveRate: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe("From `branchmark calibrate`, where it has rated the task."),
  }),
);
export type Task = z.infer<typeof Task>;

export const TaskQuery = z.strictObject({
  kind: z.string().optional(),
  target: z.string().optional(),
  // Without the type, the document would allow null, which coerces to 0.
  offset: z.coerce.number().int().min(0).default(0).meta({ type: "integer", minimum: 0, default: 0 }),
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
      base64: z.base64("expected base64").meta({ format: "base64", contentEncoding: "base64" }).optional(),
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
  tokens: Count.optional().describe("Input and output, as the caller reports them in `usage`."),
  dollars: z.number().positive().optional().describe("As the caller reports them in `usage`."),
};

const Usage = named(
  "Usage",
  z
    .strictObject({
      tokens: z.int().min(0).max(MAX_USAGE).describe("Input and output, cached ones included."),
      dollars: z.number().min(0).max(MAX_USAGE).optional().describe("Without it, the cost is unknown from here on."),
    })
    .describe("What one model call cost. Send it once: with that call's first tool call, or else with its turn."),
);
export type Usage = z.infer<typeof Usage>;

const spent = {
  tokens: z.int().nullable().describe("Null unless the caller reports `usage`."),
  dollars: z.number().nullable().describe("Null unless each `usage` has them."),
  turns: z.int().nullable().describe("Null unless the caller reports turns or `usage`."),
  toolCalls: z.int(),
};
const Spent = named("Spent", z.object(spent));
export type Spent = z.infer<typeof Spent>;

const Step = named(
  "Step",
  z
    .object({ ...spent, score: Score.nullable().describe("Null where it is not known.") })
    .describe(
      "The grade of what was in place once this much was spent. It holds until the next step. After a turn without `usage`, tokens and dollars are null.",
    ),
);

export const EpisodeRequest = named(
  "EpisodeRequest",
  z.strictObject({
    task: z.string(),
    mode: z.string().optional(),
    budget: z.strictObject(budget).partial().optional().describe("The suite's own by default, or else the kind's."),
    curve: z.boolean().optional().describe("Whether `submit` also grades what was in place after each tool call."),
  }),
);
export type EpisodeRequest = z.infer<typeof EpisodeRequest>;

const Stop = z.enum(["time-limit", "turn-limit", "token-limit", "cost-limit", "disk-limit", "finished"]);
export type Stop = z.infer<typeof Stop>;

const progress = {
  secondsLeft: z.number(),
  turnsLeft: z.int(),
  tokensLeft: z.int().nullable().describe("Null where there is no such limit."),
  dollarsLeft: z.number().nullable().describe("Null where there is no such limit."),
  spent: Spent,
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
  z.strictObject({
    tool: z.string(),
    input: z.unknown().default({}).meta({ default: {}, description: "As the tool's `inputSchema` says." }),
    usage: Usage.optional(),
  }),
);
export type ToolCall = z.infer<typeof ToolCall>;

export const ToolResult = named("ToolResult", z.object({ output: z.string(), ...progress }));
export type ToolResult = z.infer<typeof ToolResult>;

export const Turn = named(
  "Turn",
  z.strictObject({
    stopping: z.boolean().default(false).describe("Whether the model called no tool."),
    usage: Usage.optional(),
  }),
);
export type Turn = z.infer<typeof Turn>;

export const TurnResult = named(
  "TurnResult",
  z.object({ reminder: z.string().nullable().describe("Give it to the model as a user's message."), ...progress }),
);
export type TurnResult = z.infer<typeof TurnResult>;

export const SubmitRequest = named(
  "HandIn",
  z.strictObject({
    reply: z.string().optional().describe("The model's reply. It counts only in a mode without tools."),
    usage: Usage.optional(),
  }),
);
export type SubmitRequest = z.infer<typeof SubmitRequest>;

export const Submitted = named(
  "Submitted",
  z.object({
    grade: Grade,
    stop: Stop,
    seconds: z.number(),
    spent: Spent,
    curve: z
      .array(Step)
      .optional()
      .describe("Where the episode was started with `curve`. Its last step has the grade."),
  }),
);
export type Submitted = z.infer<typeof Submitted>;
