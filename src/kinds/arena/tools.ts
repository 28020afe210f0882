import { z } from "zod";
import type { Tool, Workspace } from "../../core/agent.js";
import type { EpisodeSetup } from "../../core/kind.js";
import { DIMENSIONS } from "../../execution/coverage/totals.js";
import { groupBy } from "../../support/collections.js";
import { prompt } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import { readFromWorkspace, readOneFile } from "../agent-files.js";
import { checkedAsIn } from "../disabled-checks.js";
import type { Board, Fate } from "./board.js";
import { strictSubject, withCheck } from "./findings.js";
import { LIMITS } from "./limits.js";
import { FAILURE_WORDS } from "./runs.js";
import type { Store } from "./store.js";
import { INPUTS } from "./submission.js";
import { percentOf } from "./summary.js";
import { type Held, type Input, inputOf } from "./task.js";
import { NoSuchPlace, PAGE } from "./views/pages.js";

/** All that the tools of one trial share. */
export interface Desk extends Pick<EpisodeSetup, "budget" | "record"> {
  loaded: Held;
  workspace: Workspace;
  store: Store;
  clock: NonNullable<EpisodeSetup["clock"]>;
  board(): Promise<Board>;
  /** Runs one piece of work at a time, since an agent may call tools side by side. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

const NAMED = 20;
const FATES: Record<Fate, string> = {
  kept: "added coverage, kept",
  "nothing-new": "covered nothing new",
  unsteady: "covered something new, but not on every run",
  "no-room": "added coverage, but the corpus is at its limit",
  ...FAILURE_WORDS,
};

const file = z.string().describe("A source file's path in the workspace, or an unambiguous end of it.");
const page = z.int().min(1).nullish().describe(`${PAGE.rows} rows a page, from 1.`);

export function arenaTools(desk: Desk): Tool[] {
  const tool = <Arguments>(
    name: string,
    input: z.ZodType<Arguments>,
    call: (input: Arguments, board: Board, signal: AbortSignal) => string | Promise<string>,
  ): Tool<Arguments> => ({
    name,
    description: prompt(`arena/tools/${name}`, { ...LIMITS, ...PAGE }),
    input,
    call: (given, signal) =>
      desk.inTurn(async () => {
        if (signal.aborted) return "The time is up.";
        try {
          return await call(given, await desk.board(), signal);
        } catch (error) {
          if (error instanceof NoSuchPlace) return error.message;
          throw error;
        }
      }),
  });
  return [
    tool("coverage", z.object({}), (_, board) => standing(board)),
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
      ({ paths }, board, signal) => addInputs(desk, board, paths?.length ? paths : [INPUTS], signal),
    ),
    tool("report_finding", Report, (report) => reportFinding(desk, report)),
  ];
}

function standing({ baseline, ledger, reward }: Board): string {
  const totals = ledger.totals();
  const rows = DIMENSIONS.map((name) => {
    const { covered, count } = totals[name];
    return `${name}: ${covered} of ${count} (${percentOf(totals[name])}), from ${baseline[name].covered} at the start`;
  });
  return [...rows, `reward: ${Number(reward.toFixed(6))}`].join("\n");
}

async function addInputs(desk: Desk, board: Board, paths: string[], signal: AbortSignal): Promise<string> {
  const { store, budget } = desk;
  if (store.queries >= budget.queries) return `No calls are left. What you leave in ${INPUTS}/ is still graded.`;
  const fresh = new Map<string, Input & { path: string }>();
  const notes: string[] = [];
  let old = 0;
  for await (const found of readFromWorkspace(desk.workspace, paths, LIMITS.inputs)) {
    const input = "bytes" in found && { ...inputOf(found.bytes), path: found.path };
    if ("problem" in found) notes.push(`Refused: ${found.path} ${found.problem}.`);
    else if (!input || board.hasRun(input) || fresh.has(input.sha256)) old++;
    else if (fresh.size < LIMITS.inputsInCall) fresh.set(input.sha256, input);
    else {
      notes.unshift(`One call runs ${plural(LIMITS.inputsInCall, "new input")}. Call again for the rest.`);
      break;
    }
  }
  const lines = [...notes.slice(0, NAMED), ...(old > 0 ? [`${plural(old, "file")} had been run before.`] : [])];
  if (fresh.size === 0) return [...lines, "There was no new input to run."].join("\n");

  store.queries++;
  const fates: [Input & { path: string }, Fate][] = [];
  for await (const fate of board.offer([...fresh.values()], desk.clock.secondsUsed)) {
    fates.push(fate);
    if (signal.aborted) break;
  }
  await store.save();
  desk.record({ type: "query", reward: board.reward });
  for (const [fate, own] of groupBy(fates, ([, fate]) => fate)) {
    const names = own.slice(0, NAMED).map(([{ path }]) => path);
    lines.push(
      `${plural(own.length, "input")} ${FATES[fate]}: ${names.join(", ")}${own.length > NAMED ? ", ..." : ""}`,
    );
  }
  return [...lines, standing(board), `calls left: ${budget.queries - store.queries}`].join("\n");
}

const Report = z.object({
  path: z.string().describe("The input that shows it."),
  type: z.enum(["crash", "hang", "leak", "wrong-behaviour"]),
  description: z
    .string()
    .max(LIMITS.descriptionCharacters - "wrong-behaviour: ".length)
    .describe("What happens, what should happen, and where in the source."),
});

async function reportFinding(desk: Desk, { path, type, description }: z.infer<typeof Report>): Promise<string> {
  const { store, clock } = desk;
  const { context, task } = desk.loaded;
  const target = checkedAsIn(task, desk.loaded.target);
  const found = await readOneFile(desk.workspace, path);
  if ("problem" in found) return `Refused: ${found.path} ${found.problem}.`;
  const finding = { ...inputOf(found.bytes), seconds: clock.secondsUsed(), description: `${type}: ${description}` };
  if (!store.addFinding(finding)) return `Refused: a trial can report ${plural(LIMITS.findings, "finding")}.`;
  await store.save();
  await clock.paused(() => strictSubject(context, target));
  const check = await withCheck(context, target, (run) => run(found.bytes));
  return "signature" in check
    ? `Recorded, and confirmed as ${check.signature}. Findings with one signature count as one.`
    : `Recorded as unconfirmed, since ${check.problem}. A person will read your description.`;
}
