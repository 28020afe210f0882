import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { type Analysed, analyseBoard } from "../../../src/report/analysis/report.js";
import { BUDGET_UNITS } from "../../../src/report/analysis/tracks.js";
import { scoreBy, toSolve } from "../../../src/report/tables/budgets.js";
import { findings, progress } from "../../../src/report/tables/discoveries.js";
import { comparisons, leaderboard, outcomes, passAtK, stops } from "../../../src/report/tables/leaderboard.js";
import { costComparisons } from "../../../src/report/tables/saturation.js";
import { breakdown, gains } from "../../../src/report/tables/slices.js";
import { spending } from "../../../src/report/tables/spending.js";
import { Charts } from "../charts/choice.js";
import { samplingOf } from "../parts/filters.js";
import { Section, type Shown } from "../parts/section.js";
import { Notice } from "../parts/text.js";
import type { Scope } from "../scope.js";

const pageOf =
  (sections: (analysed: Analysed, charts: Charts) => Shown[], whenEmpty: string) =>
  (scope: Scope): JSX.Element => {
    const shown = useMemo(() => {
      const analysed = analyseBoard(scope.board, samplingOf(scope));
      return sections(analysed, new Charts(scope, analysed));
    }, [scope.board, scope.place]);
    if (shown.length === 0) return <Notice text={whenEmpty} />;
    return (
      <>
        {shown.map((section) => (
          <Section key={section.table.id} place={scope.place} {...section} />
        ))}
      </>
    );
  };

const UNGRADED = "No trial has a grade yet.";

export const Leaderboard = pageOf(
  (analysed, charts) => [
    ...leaderboard(analysed).map((table) => ({ table, chart: charts.ranking(table) })),
    ...comparisons(analysed).map((table, index) =>
      index === 0 ? { table, chart: charts.differences(table) } : { table, folded: true },
    ),
    ...costComparisons(analysed).map((table, index) => ({ table, folded: index > 0 })),
    ...outcomes(analysed).map((table) => ({ table, chart: charts.outcomes(table) })),
    ...passAtK(analysed).map((table) => ({ table, chart: charts.passAtK() })),
    ...progress(analysed).map((table, index) => ({ table, chart: charts.progress(index) })),
    ...findings(analysed).map((table, index) => ({ table, folded: index > 0 })),
  ],
  UNGRADED,
);

export const Breakdowns = pageOf(
  (analysed, charts) => [
    ...gains(analysed).map((table) => {
      const chart = charts.gains(table);
      return { table, chart, folded: !chart };
    }),
    ...analysed.board.breakdowns.flatMap((division) =>
      breakdown(analysed.board, division).map((table, index) => {
        if (index > 0) return { table, folded: true };
        return { table, chart: division.of === "tasks" ? charts.facet(table) : charts.factor(table) };
      }),
    ),
  ],
  "Neither these tasks nor these contestants differ in anything that would divide them.",
);

export const Cost = pageOf(
  (analysed, charts) => [
    ...BUDGET_UNITS.flatMap((unit) => scoreBy(unit, analysed).map((table) => ({ table, chart: charts.budget(unit) }))),
    ...toSolve(analysed).map((table) => ({ table })),
    ...spending(analysed).map((table, index) => ({ table, chart: index === 0 ? charts.cost() : undefined })),
    ...stops(analysed).map((table) => ({ table })),
  ],
  UNGRADED,
);
