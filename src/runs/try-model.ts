import { join } from "node:path";
import { z } from "zod";
import { OPENING_TURNS } from "../agents/gateway/gateway.js";
import type { Tool, TranscriptEvent } from "../core/agent.js";
import type { AgentJob } from "../core/agent-job.js";
import type { Context } from "../core/context.js";
import { createWorkspace } from "../kinds/workspace.js";
import { messageOf, throwIfCancelled, UsageError } from "../support/errors.js";
import { prompt } from "../support/package-files.js";
import { createAgentJobRunner, type Hiring } from "./agent-job-runner.js";
import { ModelSigns } from "./model-signs.js";

export type ModelToTry = Omit<Hiring, "time" | "turns" | "queries" | "dollars">;

export interface ModelCheck {
  name: string;
  ok: boolean;
  detail: string;
}

const SECONDS = 600;
/** A provider caches no prompt below some length. That is 1,024 tokens for most, and 4,096 for some of these. */
const LONG_CACHE_MINIMUM = /claude|gemini/i;
/** Each number of the filler is two tokens or more. */
const FILLER_NUMBERS = { usual: 550, long: 2100 };

/** Has an agent hold one short conversation with its model, with a tool call and its result, and says what that showed. */
export async function tryModel(context: Context, request: ModelToTry): Promise<ModelCheck[]> {
  const signs = new ModelSigns(request);
  const notices = new Set<string>();
  const onEvent = (event: TranscriptEvent): void => {
    signs.add(event);
    if (event.type === "notice") notices.add(event.text);
    const isCutOff =
      event.type === "usage" && event.usage.outputTokens >= (request.maxOutput ?? Number.POSITIVE_INFINITY);
    if (isCutOff) notices.add("A reply reached --max-output, so the model may have had no room for a tool call.");
  };
  let problem: string | undefined;
  let stop: string | undefined;
  try {
    stop = await context.cache.withScratch(async (dir) => {
      const hiring = { ...request, time: SECONDS, turns: OPENING_TURNS };
      const runner = await createAgentJobRunner(context, hiring, join(dir, "jobs"), onEvent);
      return (await runner.perform(conversation(request, () => signs.noteResult()))).stop;
    });
  } catch (error) {
    throwIfCancelled(context.signal);
    if (error instanceof UsageError) throw error;
    problem = messageOf(error);
  }

  const summary = problem ?? `${request.model} answered, and the agent stopped with ${stop}.`;
  const model = { name: "model", ok: problem === undefined, detail: [summary, ...notices].join("\n") };
  if (signs.turns === 0) return [model];
  const checks = signs.describe().map((sign) => ({ ...sign, ok: sign.name !== "tools" || signs.hasReadResult }));
  return [model, ...checks];
}

function conversation({ model = "" }: ModelToTry, onCall: () => void): AgentJob<null> {
  const lookUp: Tool = {
    name: "look_up",
    description: prompt("doctor/look-up"),
    input: z.object({ name: z.string() }),
    async call() {
      onCall();
      return "marigold";
    },
  };
  const length = LONG_CACHE_MINIMUM.test(model) ? FILLER_NUMBERS.long : FILLER_NUMBERS.usual;
  const filler = Array.from({ length }, (_, index) => index % 10).join(" ");
  return {
    id: "doctor",
    result: z.null(),
    begin: async (dir) => ({
      brief: prompt("doctor/task", { filler }),
      tools: [lookUp],
      workspace: await createWorkspace(dir, {}),
      collect: async () => null,
    }),
  };
}
