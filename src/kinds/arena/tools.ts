import { z } from "zod";
import type { Tool, Workspace } from "../../core/agent.js";
import type { EpisodeSetup } from "../../core/kind.js";
import { DIMENSIONS } from "../../execution/coverage/totals.js";
import { groupBy } from "../../support/collections.js";
import { prompt } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import { readFromWorkspace, readOneFile } from "../agent-files.js";
import { checkedAsIn } from "../disabled-checks.js";
import { strictSubject, withCheck } from "./findings.js";
import { LIMITS } from "./limits.js";
import type { InputStatus, LiveCoverage } from "./live-coverage.js";
import { FAILURE_WORDS } from "./runs.js";
import type { Store } from "./store.js";
import { INPUTS } from "./submission.js";
import { percentOf } from "./summary.js";
import { type Input, inputOf, type LoadedArenaTask } from "./task.js";
import { NoSuchPlace, PAGE } from "./views/pages.js";

/** All that the tools of one trial share. */
export interface ToolState extends Pick<EpisodeSetup, "budget" | "record"> {
  loaded: LoadedArenaTask;
  workspace: Workspace;
  store: Store;
  clock: NonNullable<EpisodeSetup["clock"]>;
  coverage(): Promise<LiveCoverage>;
  /** Runs one piece of work at a time, since an agent may call tools concurrently. */
  oneAtATime<T>(work: () => Promise<T>): Promise<T>;
}

/** A reply names at most this many files in each list. */
const MOST_NAMED = 20;
const STATUS_WORDS: Record<InputStatus, string> = {
  kept: "added coverage, kept",
  "nothing-new": "covered nothing new",
  unsteady: "covered something new, but not on every run",
  "no-room": "added coverage, but the corpus is at its limit",
  ...FAILURE_WORDS,
};

const file = z.string().describe("A source file's path in the workspace, or an unambiguous end of it.");
const page = z.int().min(1).nullish().describe(`${PAGE.rows} rows a page, from 1.`);

export function arenaTools(state: ToolState): Tool[] {
  const tool = <Arguments>(
    name: string,
    input: z.ZodType<Arguments>,
    call: (input: Arguments, coverage: LiveCoverage, signal: AbortSignal) => string | Promise<string>,
  ): Tool<Arguments> => ({
    name,
    description: prompt(`arena/tools/${name}`, { ...LIMITS, ...PAGE }),
    input,
    call: (given, signal) =>
      state.oneAtATime(async () => {
        if (signal.aborted) return "The time is up.";
        try {
          return await call(given, await state.coverage(), signal);
        } catch (error) {
          if (error instanceof NoSuchPlace) return error.message;
          throw error;
        }
      }),
  });
  return [
    tool("coverage", z.object({}), (_, coverage) => describeCoverage(coverage)),
    tool("uncovered_functions", z.object({ file: file.nullish(), page }), (input, { pages }) =>
      pages.functions(input.file || undefined, input.page ?? 1),
    ),
    tool(
      "uncovered_branches",
      z.object({ file: file.nullish(), function: z.string().nullish(), page }),
      (input, { pages }) => pages.uncovered(input.file || undefined, input.function || undefined, input.page ?? 1),
    ),
    tool(
      "annotated_source",
      z.object({ file, from: z.int().min(1).nullish(), to: z.int().min(1).nullish() }),
      (input, { pages }) => pages.annotated(input.file, input.from ?? 1, input.to ?? undefined),
    ),
    tool(
      "add_inputs",
      z.object({ paths: z.array(z.string()).nullish().describe(`Files or folders. By default, ${INPUTS}.`) }),
      ({ paths }, coverage, signal) => addInputs(state, coverage, paths?.length ? paths : [INPUTS], signal),
    ),
    tool("report_finding", Report, (report) => reportFinding(state, report)),
  ];
}

function describeCoverage({ baseline, ledger, reward }: LiveCoverage): string {
  const totals = ledger.totals();
  const rows = DIMENSIONS.map((name) => {
    const { covered, count } = totals[name];
    return `${name}: ${covered} of ${count} (${percentOf(totals[name])}), from ${baseline[name].covered} at the start`;
  });
  return [...rows, `reward: ${Number(reward.toFixed(6))}`].join("\n");
}

async function addInputs(
  state: ToolState,
  coverage: LiveCoverage,
  paths: string[],
  signal: AbortSignal,
): Promise<string> {
  const { store, budget } = state;
  if (store.queries >= budget.queries) return `No calls are left. What you leave in ${INPUTS}/ is still graded.`;
  const fresh = new Map<string, Input & { path: string }>();
  const notes: string[] = [];
  let alreadyRun = 0;
  for await (const found of readFromWorkspace(state.workspace, paths, LIMITS.inputs)) {
    if ("problem" in found) {
      notes.push(`Refused: ${found.path} ${found.problem}.`);
      continue;
    }
    const input = { ...inputOf(found.bytes), path: found.path };
    if (coverage.hasRun(input) || fresh.has(input.sha256)) {
      alreadyRun++;
      continue;
    }
    if (fresh.size === LIMITS.inputsInCall) {
      notes.unshift(`One call runs ${plural(LIMITS.inputsInCall, "new input")}. Call again for the rest.`);
      break;
    }
    fresh.set(input.sha256, input);
  }
  const lines = notes.slice(0, MOST_NAMED);
  if (alreadyRun > 0) lines.push(`${plural(alreadyRun, "file")} had been run before.`);
  if (fresh.size === 0) return [...lines, "There was no new input to run."].join("\n");

  store.queries++;
  const results: { path: string; status: InputStatus }[] = [];
  for await (const [{ path }, status] of coverage.offer([...fresh.values()], state.clock.secondsUsed)) {
    results.push({ path, status });
    if (signal.aborted) break;
  }
  await store.save();
  state.record({ type: "query", reward: coverage.reward });
  for (const [status, group] of groupBy(results, (result) => result.status)) {
    const names = group.slice(0, MOST_NAMED).map(({ path }) => path);
    if (group.length > MOST_NAMED) names.push("...");
    lines.push(`${plural(group.length, "input")} ${STATUS_WORDS[status]}: ${names.join(", ")}`);
  }
  return [...lines, describeCoverage(coverage), `calls left: ${budget.queries - store.queries}`].join("\n");
}

const Report = z.object({
  path: z.string().describe("The input that shows it."),
  type: z.enum(["crash", "hang", "leak", "wrong-behaviour"]),
  description: z
    .string()
    .max(LIMITS.descriptionCharacters - "wrong-behaviour: ".length)
    .describe("What happens, what should happen, and where in the source."),
});

async function reportFinding(state: ToolState, { path, type, description }: z.infer<typeof Report>): Promise<string> {
  const { store, clock } = state;
  const { context, task } = state.loaded;
  const target = checkedAsIn(task, state.loaded.target);
  const found = await readOneFile(state.workspace, path);
  if ("problem" in found) return `Refused: ${found.path} ${found.problem}.`;
  const finding = { ...inputOf(found.bytes), seconds: clock.secondsUsed(), description: `${type}: ${description}` };
  const fits = store.addFinding(finding);
  if (!fits) return `Refused: a trial can report ${plural(LIMITS.findings, "finding")}.`;
  await store.save();
  // The first check has to build the target, and that is not the agent's time.
  await clock.paused(() => strictSubject(context, target));
  const check = await withCheck(context, target, (run) => run(found.bytes));
  return "signature" in check
    ? `Recorded, and confirmed as ${check.signature}. Findings with one signature count as one.`
    : `Recorded as unconfirmed, since ${check.problem}. A person will read your description.`;
}
