import { plural } from "../../support/text.js";
import type { Comparison } from "../analysis/comparisons.js";
import type { Analysed, Board } from "../analysis/report.js";
import type { Row } from "../analysis/rows.js";
import { SATURATED_FROM } from "../analysis/saturation.js";
import { acrossProgramsNote, measureOf, nameColumn, trialsOfRow, verdictOf } from "./common.js";
import { type ColumnOf, column, type Table, tableOf } from "./table.js";

function intervalNote({ tasks, programs, sampling }: Board): string {
  if (tasks === 0) return "No trial has begun.";
  let basis = tasks > 1 ? "over tasks" : "over trials";
  if (programs > 1 && sampling === "programs") basis = "clustered by program";
  return `${plural(tasks, "task")} of ${plural(programs, "program")}. Brackets are 95% intervals, ${basis}.`;
}

function saturationNote({ saturation, kind }: Board): string {
  if (!saturation) return "";
  const { label } = measureOf(kind, kind.rankedBy);
  const reached = `${saturation.contestants.join(", ")} reached ${100 * SATURATED_FROM}% or more`;
  return ` The suite is saturated: in ${label.toLowerCase()}, ${reached}. At that level, compare on cost.`;
}

export function leaderboard({ board, rows }: Analysed): Table[] {
  // Boards of one kind are told apart by their runs.
  const namesRuns = board.id !== board.kind.name;
  const ifAny = (wanted: (row: Row) => boolean, ...columns: ColumnOf<Row>[]): ColumnOf<Row>[] =>
    rows.some(wanted) ? columns : [];
  const tokens = ({ usage }: Row): number => usage.inputTokens + usage.outputTokens;
  const columns: ColumnOf<Row>[] = [
    column("agent", "Agent", "text", (row) => row.agent),
    ...ifAny(
      (row) => row.model !== null,
      column("model", "Model", "text", (row) => row.model),
    ),
    ...ifAny(
      (row) => row.effort !== null,
      column("effort", "Effort", "text", (row) => row.effort),
    ),
    column("mode", "Mode", "text", (row) => row.mode),
    ...ifAny(
      (row) => namesRuns || row.run !== rows[0]?.run,
      column("run", "Run", "text", (row) => row.run),
    ),
    column("trials", "Trials", "count", (row) => row.trials),
    { ...column("errors", "Errors", "count", (row) => row.errors), where: () => ({ outcome: ["error"] }) },
    ...ifAny((row) => row.pending > 0, {
      ...column("pending", "Pending", "count", (row) => row.pending),
      where: () => ({ outcome: ["unfinished", "damaged"] }),
    }),
    ...board.kind.measures
      .filter(({ minor }) => !minor)
      .map(({ key, label, unit }) => column<Row>(key, label, unit, (row) => row.figures[key])),
    ...ifAny(
      (row) => row.model !== null || tokens(row) > 0,
      column("tokens", "Tokens", "count", tokens),
      column("dollars", "Cost", "dollars", (row) => row.usage.dollars ?? "unknown"),
    ),
  ];
  return tableOf(
    {
      id: "leaderboard",
      board: board.id,
      title: "Leaderboard",
      note: `${intervalNote(board)}${saturationNote(board)}`,
    },
    rows,
    columns,
    trialsOfRow,
  );
}

export function comparisons({ board }: Analysed): Table[] {
  const { label, unit } = measureOf(board.kind, board.kind.rankedBy);
  const columns: ColumnOf<Comparison>[] = [
    column("first", "First", "text", (it) => it.contestants[0]),
    column("second", "Second", "text", (it) => it.contestants[1]),
    column("tasks", "Shared tasks", "count", (it) => it.difference?.tasks ?? 0),
    column("wins", "Wins", "count", (it) => it.difference?.wins),
    column("losses", "Losses", "count", (it) => it.difference?.losses),
    { ...column("difference", "Difference", unit, (it) => it.difference), signed: true },
    column("verdict", "Verdict", "text", (it) => verdictOf(it.difference, "first is better", "second is better")),
  ];
  const note = `${label} of the first less that of the second, paired on the tasks that both have a grade for.`;
  const tableWith = (id: string, title: string, shown: Comparison[]): Table[] => {
    const caveat = acrossProgramsNote(shown.map((it) => it.difference));
    const heading = { id, board: board.id, title, note: `${note}${caveat}` };
    return tableOf(heading, shown, columns, ({ contestants }) => ({ contestant: contestants }));
  };
  const neighbours = board.comparisons.filter((it) => it.neighbours);
  return [
    ...tableWith("neighbours", "Each against the next", neighbours),
    ...tableWith("comparisons", "Paired comparisons", board.comparisons),
  ];
}

const graded = (rows: Row[]): Row[] => rows.filter(({ tasks }) => tasks > 0);

export function outcomes({ board, rows }: Analysed): Table[] {
  const shares = board.outcomes.map((outcome) => ({
    ...column<Row>(outcome, outcome, "share", (row) => row.outcomeShares[outcome]),
    where: () => ({ outcome: [outcome] }),
  }));
  return tableOf<Row>(
    { id: "outcomes", board: board.id, title: "Outcomes" },
    graded(rows),
    [nameColumn, ...shares],
    trialsOfRow,
  );
}

export function stops({ board, rows }: Analysed): Table[] {
  const reasons = [...new Set(rows.flatMap(({ stops }) => Object.keys(stops)))].sort().map((stop) => ({
    ...column<Row>(stop, stop, "count", (row) => row.stops[stop] ?? 0),
    where: () => ({ stop: [stop] }),
  }));
  const heading = {
    id: "stops",
    board: board.id,
    title: "Why agents stopped",
    note: "An agent is graded however it stops.",
  };
  return tableOf<Row>(heading, graded(rows), [nameColumn, ...reasons], trialsOfRow);
}

export function passAtK({ board, rows }: Analysed): Table[] {
  const sampled = rows.filter((row) => row.passAtK.length > 0);
  const sizes = [...new Set(sampled.flatMap((row) => row.passAtK.map(({ k }) => k)))].sort((a, b) => a - b);
  const columns = sizes.map((k) =>
    column<Row>(`passAt${k}`, `pass@${k}`, "share", (row) => row.passAtK.find((figure) => figure.k === k)),
  );
  const note = "The chance that k samples hold a pass, over the tasks that have k graded samples.";
  return tableOf<Row>(
    { id: "pass-at-k", board: board.id, title: "pass@k", note },
    sampled,
    [nameColumn, ...columns],
    trialsOfRow,
  );
}
