import type { Table, TableCell } from "../tables/table.js";
import { captionOf, cellTexts, oneLine, type Writer } from "./text.js";

/** Escapes Markdown's own marks, and what GitHub would turn into a link, a mention, an emoji or a formula. */
export const escapeMarkdown = (text: string): string =>
  oneLine(text).replace(/[\\`*_[\]<>|~&#!$@]|:(?=\S)|(?<=www)\./gi, "\\$&");

export const tableLine = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function rowLine(table: Table, row: TableCell[]): string {
  const cells = cellTexts(table, row).map(({ value, interval }) => `${escapeMarkdown(value)} ${interval}`.trim());
  return tableLine(cells);
}

function paragraphsOf(table: Table): string[] {
  const lines = [
    tableLine(table.columns.map(({ label }) => escapeMarkdown(label))),
    tableLine(table.columns.map(({ unit }) => (unit === "text" ? "---" : "---:"))),
    ...table.rows.map((row) => rowLine(table, row)),
  ];
  const paragraphs = [`## ${escapeMarkdown(captionOf(table))}`, lines.join("\n")];
  if (table.note) paragraphs.push(escapeMarkdown(table.note));
  return paragraphs;
}

export const markdown: Writer = (tables, warnings) => {
  const quotes = warnings.map((warning) => `> Warning: ${escapeMarkdown(warning)}`);
  return [...tables.flatMap(paragraphsOf), ...quotes].join("\n\n");
};
