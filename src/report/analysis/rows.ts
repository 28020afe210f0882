import type { Usage } from "../../core/agent.js";
import type { Contestant } from "../../core/trial.js";
import { totalUsage } from "../../core/usage.js";
import { countBy, groupBy, mean } from "../../support/collections.js";
import type { BoardData, Result, TrialInfo } from "../dataset.js";
import { inOrder } from "../selection.js";
import { meanInterval } from "../statistics/intervals.js";
import { passAtK } from "../statistics/pass-at-k.js";
import { type Cell, type Figure, figureOf, type GradedContestant, readerOf } from "./figures.js";

/** Means over graded trials. */
export interface Spending {
  trials: number;
  inputTokens: number;
  cacheReadTokens: number;
  outputTokens: number;
  /** Null where a price is unknown. */
  dollars: number | null;
  seconds: number;
  toolCalls: number;
  queries: number;
}

/** One contestant's line on a leaderboard. */
export interface Row extends Contestant {
  /** Unique on its board. */
  name: string;
  board: string;
  run: string;
  baseline: boolean;
  /** How many trials ended, in a grade or in an error. */
  trials: number;
  /** Trials that ended in an error count in no rate or score. */
  errors: number;
  pending: number;
  /** How many tasks have a grade. */
  tasks: number;
  /** From 0 to 1. Null where nothing was graded. */
  passRate: number | null;
  score: number | null;
  /** The kind's own figures, which its page of the docs lists. */
  metrics: Record<string, number | null>;
  /** The pass rate, the score and each metric again, with its interval. */
  figures: Record<string, Figure | null>;
  passAtK: (Figure & { k: number })[];
  outcomes: Record<string, number>;
  outcomeShares: Record<string, Figure | null>;
  stops: Record<string, number>;
  /** The total of all trials, errors included. */
  usage: Usage;
  budgetSeconds: number;
  perTrial: Spending | null;
  perTrialByOutcome: Record<string, Spending>;
}

type Graded = TrialInfo & { result: Result };

function spendingOf(trials: Graded[]): Spending {
  const { inputTokens, cacheReadTokens, outputTokens, dollars } = totalUsage(trials.map(({ usage }) => usage));
  const count = trials.length;
  return {
    trials: count,
    inputTokens: inputTokens / count,
    cacheReadTokens: cacheReadTokens / count,
    outputTokens: outputTokens / count,
    dollars: dollars === null ? null : dollars / count,
    seconds: mean(trials.map(({ result }) => result.seconds)),
    toolCalls: mean(trials.map(({ toolCalls }) => toolCalls)),
    queries: mean(trials.map(({ queries }) => queries)),
  };
}

const USUAL_K = [1, 2, 3, 5, 10, 20, 50, 100, 1000];

/** Each pass@k is over the tasks that have k graded samples. */
function passesAtK(cells: Cell[]): Row["passAtK"] {
  const most = cells.reduce((longest, { results }) => Math.max(longest, results.length), 0);
  if (most < 2) return [];
  return [...USUAL_K.filter((k) => k < most), most].map((k) => {
    const observations = cells
      .filter(({ results }) => results.length >= k)
      .map(({ clusters, results }) => {
        const value = passAtK(results.length, results.filter(({ passed }) => passed).length, k);
        return { in: clusters, value, weight: 1 };
      });
    return { k, ...meanInterval(observations), tasks: observations.length };
  });
}

/** Every outcome that a trial of the board had, the best first. */
export function outcomesOf({ kind, entries }: BoardData): string[] {
  const outcomes = entries.flatMap(({ trials }) => trials.flatMap(({ result }) => result?.outcome ?? []));
  return inOrder(outcomes, kind.outcomes);
}

export function rowOf({ id, kind }: BoardData, { entry, cells: byTask }: GradedContestant, outcomes: string[]): Row {
  const { agent, model, effort, mode, run, name, baseline, pending, budgetSeconds, trials } = entry;
  const cells = [...byTask.values()];
  const graded = trials.filter((trial): trial is Graded => trial.result !== null);
  const figures = kind.measures.map(({ key }) => [key, figureOf(cells, readerOf(kind, key))] as const);
  const values = Object.fromEntries(figures.map(([key, figure]) => [key, figure?.value ?? null]));
  const { passRate = null, score = null, ...metrics } = values;
  const shareOf = (outcome: string): Figure | null =>
    figureOf(cells, { unit: "share", of: (result) => Number(result.outcome === outcome) });
  const byOutcome = [...groupBy(graded, ({ result }) => result.outcome)];
  return {
    agent,
    model,
    effort,
    kind: kind.name,
    mode,
    run,
    name,
    board: id,
    baseline,
    trials: trials.length,
    errors: trials.length - graded.length,
    pending,
    tasks: cells.length,
    passRate,
    score,
    metrics,
    figures: Object.fromEntries(figures),
    passAtK: passesAtK(cells),
    outcomes: countBy(graded, ({ result }) => result.outcome),
    outcomeShares: Object.fromEntries(outcomes.map((outcome) => [outcome, shareOf(outcome)])),
    stops: countBy(graded, ({ result }) => result.stop),
    usage: totalUsage(trials.map(({ usage }) => usage)),
    budgetSeconds,
    perTrial: graded.length === 0 ? null : spendingOf(graded),
    perTrialByOutcome: Object.fromEntries(byOutcome.map(([outcome, group]) => [outcome, spendingOf(group)])),
  };
}
