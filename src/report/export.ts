import { choose } from "../support/errors.js";
import type { Report } from "./analysis/report.js";
import { csv } from "./formats/csv.js";
import { latex } from "./formats/latex.js";
import { markdown } from "./formats/markdown.js";
import { chooseTables } from "./tables/all.js";

const FORMATS = [
  { name: "csv", write: csv, defaultTables: ["leaderboard"] },
  { name: "markdown", write: markdown, defaultTables: ["all"] },
  { name: "latex", write: latex, defaultTables: ["all"] },
] as const;

export type ExportFormat = (typeof FORMATS)[number]["name"];

/** `tables` are ids, or "all". CSV has no place for the warnings. */
export function exportReport(report: Report, format: ExportFormat, tables?: string[]): string {
  const { write, defaultTables } = choose("format", format, FORMATS);
  return write(chooseTables(report, tables, [...defaultTables]), report.warnings);
}
