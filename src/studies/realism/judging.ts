import { z } from "zod";
import type { Usage } from "../../core/agent.js";
import type { AgentJob, AgentJobRunner } from "../../core/agent-job.js";
import { activity, type Context } from "../../core/context.js";
import { totalUsage } from "../../core/usage.js";
import { createWorkspace } from "../../kinds/workspace.js";
import { BranchmarkError } from "../../support/errors.js";
import { digestOf } from "../../support/hash.js";
import { prompt } from "../../support/package-files.js";
import { inParallel } from "../../support/parallel.js";
import { shuffled } from "../../support/random.js";
import { fenced } from "../../support/text.js";
import type { Judged } from "./figures.js";
import type { Pair, Shown } from "./pairs.js";

const REPEATS = [1, 2, 3];
/** How often one question is asked, as long as the replies hold no probability. */
const TRIES = 3;
const MAX_UNANSWERED_IN_A_ROW = 10;
const STORED_REPLY_LENGTH = 4000;
const QUOTED_REPLY_LENGTH = 300;
const PROBABILITY = /\bprobability["'*]*\s*:[\s"'*]*(\d*\.?\d+(?:e-\d+)?)(?![\d,.]?\d)\s*(%?)/gi;

interface Question {
  brief: string;
  repeat: number;
}

const asDiff = ({ text }: Shown): string => fenced(text, "diff");

function questionsOf({ injected, historical, control }: Pair): Record<Exclude<keyof Judged, "cluster">, Question[]> {
  const alone = (shown: Shown): Question[] => {
    const brief = prompt("realism/single", { id: shown.id, patch: asDiff(shown) });
    return REPEATS.map((repeat) => ({ brief, repeat }));
  };
  const beside = (left: Shown, right: Shown): Question => ({
    brief: prompt("realism/pair", { leftId: left.id, left: asDiff(left), rightId: right.id, right: asDiff(right) }),
    repeat: 1,
  });
  const bothOrders = (other: Shown): Question[] => [beside(historical, other), beside(other, historical)];
  return {
    injected: alone(injected),
    historical: alone(historical),
    paired: bothOrders(injected),
    control: control ? bothOrders(control) : [],
  };
}

export const countJudgments = (pairs: Pair[]): number =>
  pairs.flatMap((pair) => Object.values(questionsOf(pair)).flat()).length;

/** The last probability that a reply gives, since a model may think aloud first. */
export function probabilityIn(reply: string): number | null {
  const [, digits, percent] = [...reply.matchAll(PROBABILITY)].at(-1) ?? [];
  const value = Number(digits) / (percent ? 100 : 1);
  return value >= 0 && value <= 1 ? value : null;
}

const Answer = z.object({ probability: z.number().nullable(), reply: z.string() });

function jobFor({ brief, repeat }: Question, attempt: number): AgentJob<z.infer<typeof Answer>> {
  return {
    id: `${digestOf(brief).slice(0, 20)}-${repeat}-${attempt}`,
    result: Answer,
    async begin(dir) {
      let reply = "";
      return {
        brief,
        tools: [],
        workspace: await createWorkspace(dir, {}),
        async answer(text) {
          reply = text;
        },
        collect: async () => ({ probability: probabilityIn(reply), reply: reply.slice(-STORED_REPLY_LENGTH) }),
      };
    },
  };
}

/** Asks every question in a context of its own, in a seeded order. `usage` is what these answers cost, whenever they were given. */
export async function judgePairs(
  context: Context,
  judge: AgentJobRunner,
  pairs: Pair[],
  { seed, jobs }: { seed: number; jobs: number },
): Promise<{ judged: Judged[]; usage: Usage }> {
  const asked = pairs.map((pair) => ({ cluster: pair.cluster, questions: questionsOf(pair) }));
  const all = asked.flatMap(({ questions }) => Object.values(questions).flat());
  const answers = new Map<Question, number | null>();
  let usage = totalUsage([]);
  let unansweredInARow = 0;
  const ask = async (question: Question, attempt = 1): Promise<number | null> => {
    const { result, stop, usage: used } = await judge.perform(jobFor(question, attempt));
    usage = totalUsage([usage, used]);
    if (result.probability === null && attempt < TRIES) return ask(question, attempt + 1);
    unansweredInARow = result.probability === null ? unansweredInARow + 1 : 0;
    if (unansweredInARow < MAX_UNANSWERED_IN_A_ROW) return result.probability;
    throw new BranchmarkError(
      `The judge gave no probability for ${unansweredInARow} questions in a row. Its last reply (${stop}) was: ${result.reply.slice(-QUOTED_REPLY_LENGTH)}`,
    );
  };
  const order = shuffled(all, seed, ({ brief, repeat }) => `${repeat} ${brief}`);
  await activity(context, "Judging patches", (update) =>
    inParallel(order, jobs, async (question) => {
      answers.set(question, await ask(question));
      update(`${answers.size} of ${all.length} judgments`);
    }),
  );
  const given = (questions: Question[]): (number | null)[] =>
    questions.map((question) => answers.get(question) ?? null);
  const judged = asked.map(({ cluster, questions }) => ({
    cluster,
    injected: given(questions.injected),
    historical: given(questions.historical),
    paired: given(questions.paired),
    control: given(questions.control),
  }));
  return { judged, usage };
}
