import type { BoardData, Dataset, KindInfo } from "../dataset.js";
import { type Breakdown, byFacets, byFactors } from "./breakdowns.js";
import { type BudgetCurve, budgetCurvesOf } from "./budgets.js";
import { type Comparison, comparisonsOf, type Gain, gainsOf } from "./comparisons.js";
import { playersOf, type Sampling } from "./figures.js";
import { type FindingCount, findingsOf } from "./findings.js";
import { type Curve, curvesOf } from "./progress.js";
import { outcomesOf, type Row, rowOf } from "./rows.js";
import { type Saturation, saturationOf } from "./saturation.js";
import { type Solving, solvingOf } from "./solving.js";

/** The analyses of one kind of task on one suite. */
export interface Board {
  id: string;
  suite: string;
  kind: KindInfo;
  tasks: number;
  programs: number;
  sampling: Sampling;
  outcomes: string[];
  comparisons: Comparison[];
  gains: Gain[];
  breakdowns: Breakdown[];
  progress: Curve[];
  /** For each unit of spending, one for each contestant that calls a model. */
  budgets: BudgetCurve[];
  solving: Solving[];
  /** Null unless a contestant that is no baseline is near 100%. */
  saturation: Saturation | null;
  findings: FindingCount[];
}

export interface Report {
  /** Board by board, the best first. */
  rows: Row[];
  boards: Board[];
  warnings: string[];
}

export interface Analysed {
  board: Board;
  rows: Row[];
}

export function analyseBoard(data: BoardData, sampling: Sampling): Analysed {
  const { id, suite, kind, tasks } = data;
  const outcomes = outcomesOf(data);
  const lead = (a: Row, b: Row, key: string): number => (b.figures[key]?.value ?? -1) - (a.figures[key]?.value ?? -1);
  const ranked = playersOf(data, sampling)
    .map((player) => ({ player, row: rowOf(data, player, outcomes) }))
    .sort((a, b) => lead(a.row, b.row, kind.rankedBy) || lead(a.row, b.row, "score"));
  const players = ranked.map(({ player }) => player);
  let budgets: BudgetCurve[] | undefined;
  let solving: Solving[] | undefined;
  const board = {
    ...{ id, suite, kind, sampling, outcomes },
    tasks: tasks.length,
    programs: new Set(tasks.map(({ program }) => program)).size,
    comparisons: comparisonsOf(data, players),
    gains: gainsOf(data, players),
    breakdowns: [...byFactors(data, players), ...byFacets(data, players)],
    progress: curvesOf(kind, players),
    // These two take ten times as long as all the rest, so they are worked out when they are first read.
    get budgets(): BudgetCurve[] {
      budgets ??= budgetCurvesOf(kind, players);
      return budgets;
    },
    get solving(): Solving[] {
      solving ??= solvingOf(kind, players);
      return solving;
    },
    saturation: saturationOf(kind, players),
    findings: findingsOf(data, players),
  };
  return { board, rows: ranked.map(({ row }) => row) };
}

export function analyse({ boards, warnings }: Dataset, sampling: Sampling = "programs"): Report {
  const all = boards.map((board) => analyseBoard(board, sampling));
  return { rows: all.flatMap(({ rows }) => rows), boards: all.map(({ board }) => board), warnings };
}
