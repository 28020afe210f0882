import type { BoardData, Dataset, KindInfo } from "../dataset.js";
import { type Breakdown, byFacets, byFactors } from "./breakdowns.js";
import { type BudgetCurve, budgetCurvesOf } from "./budgets.js";
import { type Comparison, comparisonsOf, type Gain, gainsOf } from "./comparisons.js";
import { contestantsOf, type Sampling } from "./figures.js";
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

/** Ranks a board's contestants and runs every analysis on them. The viewer calls this too, in the browser. */
export function analyseBoard(data: BoardData, sampling: Sampling): Analysed {
  const { id, suite, kind, tasks } = data;
  const outcomes = outcomesOf(data);
  // A row without the figure ranks last.
  const figureIn = (row: Row, key: string): number => row.figures[key]?.value ?? -1;
  const highestFirst = (a: Row, b: Row, key: string): number => figureIn(b, key) - figureIn(a, key);
  const ranked = contestantsOf(data, sampling)
    .map((contestant) => ({ contestant, row: rowOf(data, contestant, outcomes) }))
    .sort((a, b) => highestFirst(a.row, b.row, kind.rankedBy) || highestFirst(a.row, b.row, "score"));
  const contestants = ranked.map(({ contestant }) => contestant);
  let budgets: BudgetCurve[] | undefined;
  let solving: Solving[] | undefined;
  const board = {
    id,
    suite,
    kind,
    sampling,
    outcomes,
    tasks: tasks.length,
    programs: new Set(tasks.map(({ program }) => program)).size,
    comparisons: comparisonsOf(data, contestants),
    gains: gainsOf(data, contestants),
    breakdowns: [...byFactors(data, contestants), ...byFacets(data, contestants)],
    progress: curvesOf(kind, contestants),
    // These two take ten times as long as all the rest, so they are worked out when they are first read.
    get budgets(): BudgetCurve[] {
      budgets ??= budgetCurvesOf(kind, contestants);
      return budgets;
    },
    get solving(): Solving[] {
      solving ??= solvingOf(kind, contestants);
      return solving;
    },
    saturation: saturationOf(kind, contestants),
    findings: findingsOf(data, contestants),
  };
  return { board, rows: ranked.map(({ row }) => row) };
}

export function analyse({ boards, warnings }: Dataset, sampling: Sampling = "programs"): Report {
  const all = boards.map((board) => analyseBoard(board, sampling));
  return { rows: all.flatMap(({ rows }) => rows), boards: all.map(({ board }) => board), warnings };
}
