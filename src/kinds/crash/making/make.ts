import type { MakeJob, Yield } from "../../../core/kind.js";
import { plural } from "../../../support/text.js";
import type { CrashTask } from "../task.js";
import { type FuzzingFinds, makeKnown, offeredReferences } from "./known-bugs.js";
import { type ListedFixes, listedFixesOf } from "./listed-fixes.js";
import type { CrashOptions } from "./options.js";
import { makeFromPastFixes } from "./past-fixes.js";
import { MakingState } from "./state.js";

/** Makes tasks of the source as given, then of the code without each listed or past fix, and then by injecting faults. */
export async function makeTasks(options: CrashOptions, job: MakeJob<CrashTask>): Promise<Yield> {
  const state = await MakingState.open(job, options);
  if (state.isFull) return state.yield(easyTaskWarning(state));
  const listed = await listedFixesOf(job.context, job.target, state.source);
  const origins = options.from ?? defaultOrigins(state, listed);
  const finds: FuzzingFinds = { corpus: [...state.byAgents], crashing: [...state.byAgents] };
  const shortfalls: string[] = [];

  if (origins.includes("given")) await makeKnown(state, "given", listed.given, finds);
  if (origins.includes("fixes")) shortfalls.push(...(await makeWithoutFixes(state, listed, finds)));
  if (origins.includes("history")) shortfalls.push(...(await makeFromPastFixes(state, listed.fixed)));
  if (origins.includes("injected") && !state.isFull) {
    // The parser is slow to load, and only injection needs it.
    const { inject } = await import("./inject.js");
    shortfalls.push(...(await inject(state, listed.fixed, finds.corpus)));
  }
  return state.yield([...shortfalls, ...easyTaskWarning(state)]);
}

/**
 * A user's own code is taken to have a bug as it is, unless it has all its fixes. A published release is taken to have
 * one only if it lists no fix and comes with a reference.
 */
function defaultOrigins(state: MakingState, { given, withoutEach }: ListedFixes): CrashTask["origin"][] {
  const listsFixes = withoutEach.length > 0;
  const hasAllFixes = listsFixes && given.fixed.length === 0;
  const isOwnCode = state.job.target.source.type === "bundled";
  const mayHaveBug = isOwnCode || (!listsFixes && offeredReferences(state).length > 0);
  return mayHaveBug && !hasAllFixes ? ["given", "fixes", "injected"] : ["fixes", "injected"];
}

/** Returns what falls short. */
async function makeWithoutFixes(state: MakingState, listed: ListedFixes, finds: FuzzingFinds): Promise<string[]> {
  if (state.options.from && listed.withoutEach.length === 0) return ["its target.yaml lists no fixes"];
  const shortfalls: string[] = [];
  for (const { name, buggy } of listed.withoutEach) {
    if (state.isFull) break;
    if (buggy) await makeKnown(state, "fixes", { buggy, fixed: [{ name, edits: listed.fixed }] }, finds);
    else shortfalls.push(`the fix ${name} cannot be taken out alone, since a later one builds on it`);
  }
  return shortfalls;
}

function easyTaskWarning({ options, tasks }: MakingState): string[] {
  const count = tasks.filter(({ easy }) => easy).length;
  if (options.easy || count === 0) return [];
  const remedy = "Hard tasks need a new suite, and code that a fuzzer does not get to but a test or a --corpus does";
  return [`it has ${plural(count, "easy task")}, whose faults a fuzzer or its own tests may set off. ${remedy}`];
}
