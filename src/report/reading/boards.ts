import { contestantName } from "../../core/trial.js";
import { kindNamed } from "../../kinds/registry.js";
import { compareText, groupBy } from "../../support/collections.js";
import { digestOf } from "../../support/hash.js";
import { plural } from "../../support/text.js";
import type { BoardData, Dataset, FindingInfo, TaskInfo } from "../dataset.js";
import { type EntryWithConditions, unequalConditions } from "./conditions.js";
import { describeKind } from "./kinds.js";
import type { RunData } from "./run.js";

type Member = { run: RunData; entry: RunData["entries"][number] };

/** Adds a number to each name that came before. */
export function distinct(names: string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => {
    let unique = name;
    for (let count = 2; taken.has(unique); count++) unique = `${name}-${count}`;
    taken.add(unique);
    return unique;
  });
}

/** Gives each contestant the shortest name that is unique on its board, adding its mode and its run as needed. */
function named(members: Member[]): EntryWithConditions[] {
  const modes = new Set(members.map(({ entry }) => entry.mode));
  const shortName = ({ entry }: Member): string =>
    modes.size > 1 ? `${contestantName(entry)} (${entry.mode})` : contestantName(entry);
  const byShortName = groupBy(members, shortName);
  const fullName = (member: Member): string => {
    const name = shortName(member);
    const isShared = (byShortName.get(name)?.length ?? 0) > 1;
    return isShared ? `${name} in ${member.entry.runName}` : name;
  };
  const names = distinct(members.map(fullName));
  return members.map(({ entry: { conditions, ...entry } }, index) => ({
    conditions,
    entry: { ...entry, name: names[index] ?? "" },
  }));
}

function tasksOf(members: Member[]): TaskInfo[] {
  const tasks = new Map<string, TaskInfo>();
  for (const { run, entry } of members) {
    for (const { task: id } of [...entry.trials, ...entry.open]) {
      const task = run.tasks.get(id);
      // Only a run that found its suite has the task's summary, so that run's record is preferred.
      if (task && tasks.get(id)?.summary === undefined) tasks.set(id, task);
    }
  }
  return [...tasks.values()].sort((a, b) => compareText(a.program, b.program) || compareText(a.id, b.id));
}

/** A merge that a person made in one run holds for the same two defects in the others. */
function findingsOf(runs: RunData[]): FindingInfo[] {
  const mergedInto = new Map<string, string>();
  const finalId = (id: string): string => {
    const next = mergedInto.get(id);
    return next === undefined ? id : finalId(next);
  };
  for (const [from, into] of runs.flatMap(({ merged }) => merged)) {
    if (finalId(from) !== finalId(into)) mergedInto.set(finalId(from), finalId(into));
  }
  return runs.flatMap(({ findings }) => findings.map((finding) => ({ ...finding, id: finalId(finding.id) })));
}

function warningsOf({ entries, kind, tasks }: BoardData): string[] {
  const warnings: string[] = [];
  for (const entry of entries) {
    const name = `${contestantName(entry)} (${entry.mode}) in ${entry.run}`;
    if (entry.pending > 0) warnings.push(`${name}: ${plural(entry.pending, "trial")} not finished.`);
    const errors = entry.trials.filter(({ result }) => !result).length;
    if (errors > 0) warnings.push(`${name}: ${plural(errors, "trial")} ended in an error, and no rate counts those.`);
  }
  const unproven = tasks.filter(({ facets }) => facets.proof === "unproven").length;
  if (unproven > 0) {
    warnings.push(
      `Unproven: ${unproven} of ${plural(tasks.length, `${kind.name} task`)}. No reference shows that those can be solved, so the oracle fails them. Every rate counts them.`,
    );
  }
  const finished = entries.filter(({ pending }) => pending === 0);
  const taskSets = finished.map(({ trials }) => [...new Set(trials.map(({ task }) => task))].sort());
  if (new Set(taskSets.map((ids) => digestOf(ids))).size > 1)
    warnings.push(
      `The ${kind.name} contestants were not all run on the same tasks. Only their paired differences compare.`,
    );
  return warnings;
}

function unratedWarnings(run: RunData): string[] {
  const weighted = run.entries.filter(({ kind }) => kindNamed(kind).difficulty).flatMap(({ trials }) => trials);
  const tasks = weighted.map(({ task }) => task);
  const { size } = new Set(tasks.filter((id) => run.panel?.difficulty[id] === undefined));
  const advice = "so each has difficulty 1. `branchmark calibrate` rates them.";
  return size === 0 ? [] : [`${run.dir}: no panel has rated ${plural(size, "task")}, ${advice}`];
}

/** Puts contestants on one board only where their figures compare. */
export function assemble(runs: RunData[]): Dataset {
  const members = runs.flatMap((run) => run.entries.map((entry) => ({ run, entry })));
  const warnings = runs.flatMap((run) => [
    ...(run.entries.length === 0 ? [`${run.dir} has no contestants.`] : []),
    ...unratedWarnings(run),
    ...run.warnings,
  ]);
  const byKind = [...groupBy(members, ({ entry }) => entry.kind)].sort(([a], [b]) => compareText(a, b));
  const boards = byKind.flatMap(([name, all]) => {
    const kind = kindNamed(name);
    const panels = new Map(runs.map((run) => [run, kind.difficulty ? digestOf(run.panel ?? null) : ""]));
    const groups = [...groupBy(all, ({ run }) => `${run.suite} ${panels.get(run)}`).values()];
    if (new Set(all.map(({ run }) => run.suite)).size > 1)
      warnings.push(`These ${name} runs are of different suites, so their rows do not compare, and are ranked apart.`);
    else if (groups.length > 1)
      warnings.push(`These ${name} runs are weighted by different panels, so their scores do not compare.`);
    return groups.map((group, index) => {
      const entries = named(group);
      warnings.push(...unequalConditions(name, entries));
      return {
        id: groups.length > 1 ? `${name}-${index + 1}` : name,
        suite: group[0].run.suite,
        kind: describeKind(kind),
        entries: entries.map(({ entry }) => entry),
        tasks: tasksOf(group),
        findings: kind.findings ? findingsOf([...new Set(group.map(({ run }) => run))]) : [],
      };
    });
  });
  return { boards, warnings: [...warnings, ...boards.flatMap(warningsOf)] };
}
