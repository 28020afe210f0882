import { printable } from "../../support/text.js";
import { formatCell, formatInterval } from "../tables/numbers.js";
import type { Column, Table, TableCell } from "../tables/table.js";

/** A way to write tables down. */
export type Writer = (tables: Table[], warnings: string[]) => string;

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ");

export const captionOf = ({ board, title }: Table): string => `${board}: ${title}`;

export interface Written {
  column: Column;
  value: string;
  interval: string;
}

export const cellTexts = ({ columns }: Table, row: TableCell[]): Written[] =>
  columns.map((column, index) => {
    const cell = row[index] ?? { value: null };
    return { column, value: formatCell(cell, column), interval: formatInterval(cell, column) };
  });
