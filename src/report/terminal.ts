import type { Report } from "./analysis/report.js";
import { captionOf, cellTexts, oneLine, type Writer } from "./formats/text.js";
import { chooseTables } from "./tables/all.js";
import type { Table } from "./tables/table.js";

function aligned(lines: string[][], isText: (column: number) => boolean): string {
  const cells = lines.map((line) => line.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string =>
    isText(column) ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return cells.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}

/** Aligns cells under their headings. The first `textColumns` go left and the others right. */
export const alignColumns = (lines: string[][], textColumns = Number.POSITIVE_INFINITY): string =>
  aligned(lines, (column) => column < textColumns);

export const percent = (share: number | null | undefined): string =>
  typeof share === "number" ? `${(100 * share).toFixed(1)}%` : "-";

/** Intervals go under their values, since a terminal is short of width. */
function formatTable(shown: Table): string {
  const lines = [shown.columns.map(({ label }) => label)];
  for (const row of shown.rows) {
    const cells = cellTexts(shown, row);
    lines.push(cells.map(({ value }) => value));
    const intervals = cells.map(({ interval }) => interval);
    if (intervals.some(Boolean)) lines.push(intervals);
  }
  const parts = [oneLine(captionOf(shown)), aligned(lines, (column) => shown.columns[column]?.unit === "text")];
  if (shown.note) parts.push(oneLine(shown.note));
  return parts.join("\n");
}

export const warningLines = (warnings: string[]): string => warnings.map((it) => `Warning: ${oneLine(it)}`).join("\n");

/** Writes tables for a terminal, with the warnings after them. */
export const terminal: Writer = (tables, warnings) => {
  const parts = tables.map(formatTable);
  if (warnings.length > 0) parts.push(warningLines(warnings));
  return parts.join("\n\n");
};

/** The leaderboard, and the tables that compare each of its rows with the next, on score and on cost. */
const DEFAULT_TABLES = ["leaderboard", "neighbours", "cost-neighbours"];

/** Formats a report for a terminal. `tables` are ids, or "all". */
export const formatReport = (report: Report, tables?: string[]): string =>
  terminal(chooseTables(report, tables, DEFAULT_TABLES), report.warnings);
