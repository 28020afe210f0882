import { join } from "node:path";
import { z } from "zod";
import type { Usage } from "../../core/agent.js";
import { type AgentJobRunner, OutOfFunds } from "../../core/agent-job.js";
import { activity, type Context } from "../../core/context.js";
import { relatedExtensions } from "../../languages/registry.js";
import { createAgentJobRunner, type Hiring } from "../../runs/agent-job-runner.js";
import { groupBy, mean } from "../../support/collections.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { withOutputFolder } from "../../support/output-folder.js";
import { StoredFormat } from "../../support/stored.js";
import { plural } from "../../support/text.js";
import { Count, Seed, validate } from "../../support/validation.js";
import { type InjectedPatch, injectedPatches } from "../injected.js";
import type { Size } from "./change.js";
import { type Figures, figuresOf } from "./figures.js";
import { type Historical, type History, readHistory } from "./history.js";
import { countJudgments, judgePairs } from "./judging.js";
import { matchPairs, Pair } from "./pairs.js";

const Request = z.strictObject({
  suite: z.string(),
  out: z.string(),
  /** A git repository or a folder of patches for each target, by its name. A suite of one target may give the path alone. */
  history: z.union([z.string(), z.record(z.string(), z.string())], "expected a path, or one for each target"),
  /** What the patches of a folder do. */
  direction: z.enum(["fix", "bug"], "expected fix or bug").default("fix"),
  bugType: z.array(z.string()).optional(),
  depth: z.array(z.int("expected a whole number")).optional(),
  pairs: Count.max(10_000).default(700),
  controls: z.int("expected a whole number").min(0, "must be 0 or more").default(100),
  seed: Seed,
  /** Judgments at a time. */
  jobs: Count.default(8),
});

export type RealismRequest = z.input<typeof Request> & {
  /** Without a judge, the pairs are matched and no model is called. */
  judge?: Hiring;
};

export interface Matching {
  pairs: number;
  controls: number;
  /** Model calls that one judge needs. */
  judgments: number;
  /** Tasks that were passed over, since no historical patch of their size was free. */
  unmatched: number;
  /** Pairs whose two patches have the same shape, and pairs whose historical one is shown in today's code. */
  sameShape: number;
  inPresentCode: number;
  /** Means over the pairs. */
  sizes: Record<"injected" | "historical", Size>;
  targets: { name: string; tasks: number; historical: number; skipped: Record<string, number>; pairs: number }[];
}

export interface RealismResult {
  study: string;
  matching: Matching;
  /** No person has labelled anything here. */
  labels: "model-labelled";
  judge?: AgentJobRunner["who"];
  /** Present once all judgments are in. */
  figures?: Figures;
  /** What the judgments behind the figures cost. Where the study was `stopped`, all that its folder has cost. */
  usage?: Usage;
  stopped?: string;
}

const studyFormat = new StoredFormat("realism-study", 1, z.object({ seed: z.int(), pairs: z.array(Pair) }));
const resultFormat = new StoredFormat("realism-result", 1, z.looseObject({}));

/** Asks a model to tell a suite's injected bugs from historical ones. The same request goes on after an interruption. */
export async function studyRealism(
  context: Context,
  { judge: hiring, ...rest }: RealismRequest,
): Promise<RealismResult> {
  const request = validate(Request, rest, (problems) => new UsageError(problems));
  const { out, seed } = request;
  const judge = hiring && (await createAgentJobRunner(context, hiring, join(out, "judgments")));
  const { pairs, matching } = await activity(context, "Matching patches", () => match(context, request));
  return withOutputFolder(out, "study", async () => {
    await studyFormat.write(join(out, "study.json"), { seed, pairs });
    const begun = { study: out, matching, labels: "model-labelled", ...(judge && { judge: judge.who }) } as const;
    if (!judge) return begun;
    try {
      const { judged, usage } = await judgePairs(context, judge, pairs, request);
      const result = { ...begun, figures: figuresOf(judged, seed), usage };
      const { study: _, ...stored } = result;
      const answers = judged.map((own, index) => ({ task: pairs[index]?.task, ...own }));
      await resultFormat.write(join(out, `result-${judge.terms}.json`), { ...stored, seed, answers });
      return result;
    } catch (error) {
      if (!(error instanceof OutOfFunds)) throw error;
      return { ...begun, usage: await judge.spent(), stopped: error.message };
    }
  });
}

function historyPaths(history: z.output<typeof Request>["history"], targets: string[]): Map<string, string> {
  const names = targets.join(", ");
  if (typeof history === "string") {
    if (targets.length > 1)
      throw new UsageError(`The suite has several targets (${names}). Give each history as TARGET=PATH.`);
    return new Map(targets.map((name) => [name, history]));
  }
  const unknown = Object.keys(history).find((name) => !targets.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`The suite has no such task of the target "${unknown}". Its targets are: ${names}.`);
  return new Map(Object.entries(history));
}

/** A fix to a TypeScript project's JavaScript, or to a module of another flavour, is of the same project. */
function extensionsOf(patches: InjectedPatch[]): Set<string> {
  return new Set(patches.flatMap(({ task }) => relatedExtensions(task.file)));
}

const NO_HISTORY: History = { patches: [], skipped: {} };

async function match(
  context: Context,
  request: z.output<typeof Request>,
): Promise<{ pairs: Pair[]; matching: Matching }> {
  const byTarget = groupBy(await injectedPatches(context, request.suite, request), ({ task }) => task.target);
  const histories = new Map<string, Historical[]>();
  const found: Omit<Matching["targets"][number], "pairs">[] = [];
  const paths = historyPaths(request.history, [...byTarget.keys()]);
  for (const [name, injected] of byTarget) {
    const path = paths.get(name);
    const { patches, skipped } =
      path === undefined ? NO_HISTORY : await readHistory(context, path, extensionsOf(injected), request.direction);
    histories.set(name, patches);
    found.push({ name, tasks: injected.length, historical: patches.length, skipped });
  }
  const { pairs, ...counts } = matchPairs([...byTarget.values()].flat(), histories, request);
  const pairsOf = (name: string): number => pairs.filter(({ target }) => target === name).length;
  const targets = found.map((target) => ({ ...target, pairs: pairsOf(target.name) }));
  if (pairs.length === 0)
    throw new BranchmarkError(
      ["No task has a historical patch of about its size.", ...targets.map(describeTarget)].join("\n"),
    );
  const meanSize = (source: "injected" | "historical"): Size => {
    const of = (field: keyof Size): number => mean(pairs.map((pair) => pair[source][field]));
    return { lines: of("lines"), hunks: of("hunks"), files: of("files") };
  };
  const matching = {
    pairs: pairs.length,
    controls: pairs.filter(({ control }) => control).length,
    judgments: countJudgments(pairs),
    ...counts,
    sizes: { injected: meanSize("injected"), historical: meanSize("historical") },
    targets,
  };
  return { pairs, matching };
}

export function describeTarget({ name, tasks, historical, skipped, pairs }: Matching["targets"][number]): string {
  const left = Object.entries(skipped).map(([reason, count]) => `${count} ${reason}`);
  const counts = `${plural(pairs, "pair")}, from ${plural(tasks, "task")} and ${plural(historical, "historical bug")}`;
  return `${name}: ${counts}.${left.length > 0 ? ` Left out of the history: ${left.join(", ")}.` : ""}`;
}
