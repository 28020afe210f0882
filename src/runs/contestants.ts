// Keeps a run's record of its contestants, so that trials with different settings never share a row of a report.
import type { Agent } from "../core/agent.js";
import type { TaskKind } from "../core/kind.js";
import { contestantKey, contestantName } from "../core/trial.js";
import { groupBy } from "../support/collections.js";
import { BranchmarkError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { promptDigest } from "../support/package-files.js";
import type { PlannedTrial } from "./plan.js";
import type { ContestantRecord } from "./store.js";

/** Prompts that belong to no one kind. */
const SHARED_PROMPTS = ["input-run", "shell"];

const promptDigests = new Map<string, string>();

/** Returns all that could change an agent's results on a kind of task, other than its budget. */
export function settingsOf({ settings }: Agent, { name }: TaskKind): Record<string, string> {
  const taskPrompts = promptDigests.get(name) ?? promptDigest(`${name}/`, ...SHARED_PROMPTS);
  promptDigests.set(name, taskPrompts);
  return { ...settings, taskPrompts };
}

/** Adds the plan's contestants to a run's. One whose key is in `fixed` must keep its budget and settings. */
export function mergeContestants(
  earlier: ContestantRecord[],
  plans: PlannedTrial[],
  fixed: Set<string>,
): ContestantRecord[] {
  const records = new Map(earlier.map((record) => [contestantKey(record), record]));
  for (const [key, trials] of groupBy(plans, ({ contestant }) => contestantKey(contestant))) {
    const [{ contestant, budget, agent, kind }] = trials;
    const settings = settingsOf(agent, kind);
    const before = fixed.has(key) ? records.get(key) : undefined;
    const changes = before ? differences({ ...before.budget, ...before.settings }, { ...budget, ...settings }) : [];
    if (changes.length > 0) {
      throw new BranchmarkError(
        `This run has trials of ${contestantName(contestant)} on other terms: ${changes.join("; ")}. ` +
          "Use the same settings, or another run folder.",
      );
    }
    const planned = Math.max(trials.length, before?.planned ?? 0);
    records.set(key, { ...contestant, budget, settings, planned, versions: before?.versions ?? [] });
  }
  return [...records.values()];
}

/** Adds the versions of the programs that a contestant's next trials use. Returns how they differ from the last. */
export function addVersions(record: ContestantRecord, versions: Record<string, string>): string[] {
  const last = record.versions.at(-1);
  const isKnown = record.versions.some((known) => digestOf(known) === digestOf(versions));
  if (!isKnown) record.versions.push(versions);
  return last ? differences(last, versions) : [];
}

export function differences(before: Record<string, unknown>, now: Record<string, unknown>): string[] {
  return Object.keys({ ...before, ...now })
    .filter((field) => before[field] !== now[field])
    .map((field) => `${field} was ${before[field] ?? "not set"}, and is now ${now[field] ?? "not set"}`);
}
