import type { Table, TableCell } from "../tables/table.js";
import { captionOf, cellTexts, oneLine, type Writer } from "./text.js";

/** Escapes Markdown's own marks, and what GitHub would turn into a link, a mention, an emoji or a formula. */
const escaped = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|~&#!$@]|:(?=\S)|(?<=www)\./gi, "\\$&");

const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function rowLine(table: Table, row: TableCell[]): string {
  const cells = cellTexts(table, row).map(({ value, interval }) => `${escaped(value)} ${interval}`.trim());
  return line(cells);
}

function paragraphsOf(table: Table): string[] {
  const lines = [
    line(table.columns.map(({ label }) => escaped(label))),
    line(table.columns.map(({ unit }) => (unit === "text" ? "---" : "---:"))),
    ...table.rows.map((row) => rowLine(table, row)),
  ];
  const paragraphs = [`## ${escaped(captionOf(table))}`, lines.join("\n")];
  if (table.note) paragraphs.push(escaped(table.note));
  return paragraphs;
}

export const markdown: Writer = (tables, warnings) => {
  const quotes = warnings.map((warning) => `> Warning: ${escaped(warning)}`);
  return [...tables.flatMap(paragraphsOf), ...quotes].join("\n\n");
};
