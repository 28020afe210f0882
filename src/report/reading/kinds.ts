import type { TaskKind } from "../../core/kind.js";
import type { Grade } from "../../core/task.js";
import { contestantKey, type Trial } from "../../core/trial.js";
import { kindNamed } from "../../kinds/registry.js";
import { sum } from "../../support/collections.js";
import { type KindInfo, type Result, STEPS, type TrialInfo } from "../dataset.js";
import { stepsOf } from "./steps.js";

export function describeKind({ name, rankedBy, modes, metrics, analysis, difficulty, findings }: TaskKind): KindInfo {
  return {
    name,
    rankedBy,
    modes: modes.map((mode) => mode.name),
    measures: [
      { key: "passRate", label: "Pass rate", unit: "share" },
      ...metrics.map(({ key, label, unit, summed, weighted, minor }) => ({
        key,
        label,
        unit: unit ?? ("share" as const),
        summed,
        weighted,
        minor,
      })),
      { key: "score", label: "Score", unit: "score", weighted: difficulty !== undefined },
    ],
    outcomes: analysis.outcomes,
    facets: [
      { key: "program", label: "Program" },
      { key: "domain", label: "Domain" },
      { key: "proof", label: "Proof", order: ["proven", "unproven"] },
      ...(difficulty ? [{ key: "difficulty", label: "Difficulty" }] : []),
      ...analysis.facets.map(({ key, label, order }) => ({ key, label, order })),
    ],
    breakdown: analysis.breakdown,
    contrasts: analysis.contrasts,
    series: analysis.progress?.series ?? [],
    hasFindings: findings !== undefined,
  };
}

interface Scale {
  difficulty(task: string): number;
  /** By `contestantKey`. */
  budgetSeconds: Map<string, number>;
}

export interface TrialSummary {
  contestant: string;
  program: string;
  hasFindings: boolean;
  /** Whether its grade follows an earlier rule. */
  isOutdated?: boolean;
  info: TrialInfo;
}

/** Keeps the few numbers that analyses need of a trial, since a whole grade can be a megabyte. */
export function summarise(trial: Trial, scale: Scale): TrialSummary {
  const { id, task, sample, usage, toolCalls, queries, target: program } = trial;
  const contestant = contestantKey(trial);
  const budget = scale.budgetSeconds.get(contestant);
  if (budget === undefined) throw new Error("its contestant is not in run.json");
  const kind = kindNamed(trial.kind);
  const info: TrialInfo = { id, task, sample, usage, toolCalls, queries, result: null };
  if (trial.status === "error") return { contestant, program, hasFindings: false, info };

  const { grade, attempts } = trial;
  const scored = [{ task, grade, attempts: attempts.map((it) => it.grade), difficulty: scale.difficulty(task) }];
  const seconds = sum(attempts.map((attempt) => attempt.seconds));
  try {
    const values = [Number(grade.passed), ...kind.metrics.map(({ of }) => of(scored)), kind.score(scored)];
    const progress = progressOf(kind, grade, seconds, budget);
    const numbers = [...values, ...(progress?.flat() ?? [])];
    if (numbers.some((value) => value !== null && !Number.isFinite(value))) throw new Error("A figure is no number");
    const { outcome, passed, reward } = grade;
    const stop = attempts.at(-1)?.stop ?? "finished";
    info.result = { outcome, passed, reward, stop, seconds, values, progress, steps: stepsOf(attempts) };
    const hasFindings = attempts.some((it) => kind.findings?.(it.grade).length);
    return { contestant, program, hasFindings, isOutdated: kind.analysis.isOutdated?.(grade), info };
  } catch (cause) {
    throw new Error(`its grade is not one of a ${kind.name} task`, { cause });
  }
}

/** A change counts from the first step after it. A change after the end of the time budget counts from the last step. */
function progressOf(kind: TaskKind, grade: Grade, ended: number, budget: number): Result["progress"] {
  const moments = kind.analysis.progress?.of(grade);
  if (!moments) return undefined;
  const steps = new Map<number, number[]>();
  let step = 0;
  for (const { seconds, values } of moments) {
    const due = Math.min(STEPS, Math.ceil(((seconds ?? ended) * STEPS) / budget));
    // Step 0 is only for the starting values, and steps never go back.
    step = steps.size === 0 ? due : Math.max(1, step, due);
    steps.set(step, [step, ...values]);
  }
  return [...steps.values()];
}
