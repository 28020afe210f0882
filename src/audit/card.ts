import type { Source, Target } from "../core/target.js";
import type { Task } from "../core/task.js";
import { kindNamed } from "../kinds/registry.js";
import { alignColumns, percent } from "../report/terminal.js";
import type { Suite } from "../suites/suite.js";
import { countBy, groupBy, mean } from "../support/collections.js";
import { plural } from "../support/text.js";
import type { Audited, Problem } from "./task.js";

export interface Entry {
  task: Task;
  target: Target;
  audited?: Audited;
}

interface KindCard {
  kind: string;
  programs: { name: string; language: string; domain?: string; source: Source; tasks: number }[];
  /** How many tasks each description fits. */
  origins: Record<string, number>;
  difficulty: Record<string, number>;
  /** Over the checked tasks that the baseline can play. `score` is the mean normalized reward. */
  baselines: { agent: string; tasks: number; passRate: number; score: number }[];
}

export interface Card {
  /** The suite's id. */
  suite: string;
  sound: boolean;
  tasks: number;
  checked: number;
  /** No reference shows that these can be solved. */
  unproven: string[];
  kinds: KindCard[];
  problems: Problem[];
}

function kindCard(kind: string, entries: Entry[]): KindCard {
  const { audit } = kindNamed(kind);
  const graded = entries.flatMap(({ audited }) => Object.entries(audited?.grades ?? {}));
  return {
    kind,
    programs: [...groupBy(entries, ({ target }) => target.name).values()].map((own) => {
      const { name, language, domain, source } = own[0].target;
      return { name, language, domain, source, tasks: own.length };
    }),
    origins: countBy(entries, ({ task }) =>
      task.importedFrom ? `imported from ${task.importedFrom.format}` : audit.origin(task),
    ),
    difficulty: countBy(entries, ({ task }) => audit.difficulty(task)),
    baselines: [...groupBy(graded, ([agent]) => agent)].map(([agent, own]) => ({
      agent,
      tasks: own.length,
      passRate: mean(own.map(([, { passed }]) => Number(passed))),
      score: mean(own.map(([, { normalized }]) => normalized)),
    })),
  };
}

export const cardOf = (suite: Suite, entries: Entry[], problems: Problem[]): Card => ({
  suite: suite.id,
  sound: problems.length === 0,
  tasks: suite.ids.length,
  checked: entries.filter(({ audited }) => audited).length,
  unproven: entries.filter(({ task }) => !task.proven).map(({ task }) => task.id),
  kinds: [...groupBy(entries, ({ task }) => task.kind)].map(([kind, own]) => kindCard(kind, own)),
  problems,
});

function pinOf(source: Source): string {
  if (source.type === "git") return `${source.url} at ${source.commit.slice(0, 12)}`;
  if (source.type !== "archive") return "in the suite";
  return `${source.npm ?? source.pypi ?? source.debian ?? source.urls[0]}, SHA-256 ${source.sha256.slice(0, 12)}`;
}

const counted = (heading: string, counts: Record<string, number>): string =>
  alignColumns(
    [
      [heading, "Tasks"],
      ...Object.entries(counts)
        .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
        .map(([text, count]) => [text, String(count)]),
    ],
    1,
  );

function formatKind({ kind, programs, origins, difficulty, baselines }: KindCard): string[] {
  const contents = programs.map((it) => [it.name, it.language, it.domain ?? "", pinOf(it.source), String(it.tasks)]);
  const scores = baselines.map((it) => [it.agent, String(it.tasks), percent(it.passRate), it.score.toFixed(3)]);
  return [
    alignColumns([[`Programs for ${kind}`, "Language", "Domain", "Source", "Tasks"], ...contents], 4),
    counted("Origin", origins),
    counted("Difficulty", difficulty),
    ...(scores.length > 0 ? [alignColumns([["Baseline", "Tasks", "Passed", "Score"], ...scores], 1)] : []),
  ];
}

export function formatCard({ suite, tasks, checked, unproven, kinds, problems }: Card): string {
  const unsound = new Set(problems.map(({ task }) => task)).size;
  return [
    `Suite ${suite}`,
    ...kinds.flatMap(formatKind),
    unproven.length > 0 && `Unproven: ${unproven.join(", ")}`,
    problems.map(({ task, check, detail }) => `${task} (${check}): ${detail}`).join("\n"),
    `Checked ${checked} of ${plural(tasks, "task")}, and found ${unsound > 0 ? `problems in ${unsound}` : "no problem"}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
