import type { Figure } from "../analysis/figures.js";
import type { Selection } from "../selection.js";

export type Unit = "text" | "count" | "number" | "share" | "score" | "dollars" | "seconds" | "ratio";

export interface Column {
  /** Its heading in CSV. */
  key: string;
  label: string;
  unit: Unit;
  /** Whether its values are differences. */
  signed?: boolean;
}

export interface TableCell {
  /** Null where no trial bears on it. */
  value: string | number | null;
  /** In place of a value, where only these bounds on it are known. */
  least?: number;
  most?: number;
  low?: number;
  /** It is infinite where the interval has no upper end. */
  high?: number;
  /** The trials behind it. */
  where?: Selection;
}

/** What every format is written from. */
export interface Table {
  id: string;
  board: string;
  title: string;
  note?: string;
  columns: Column[];
  rows: TableCell[][];
}

export interface ColumnOf<T> extends Column {
  of(item: T): string | number | (TableCell & Pick<Figure, "clusters">) | null | undefined;
  /** Narrows the trials behind the item to those behind this cell. */
  where?(item: T): Selection;
}

export const column = <T>(key: string, label: string, unit: Unit, of: ColumnOf<T>["of"]): ColumnOf<T> => ({
  key,
  label,
  unit,
  of,
});

export type Heading = Pick<Table, "id" | "board" | "title" | "note">;

/** A table with one row for each item, or no table where there is no item. `where` selects the trials behind an item. */
export function tableOf<T>(
  heading: Heading,
  items: T[],
  columns: ColumnOf<T>[],
  where: (item: T) => Selection,
): Table[] {
  if (items.length === 0) return [];
  const cellOf = (item: T, source: ColumnOf<T>): TableCell => {
    const found = source.of(item) ?? null;
    const trials = { ...where(item), ...source.where?.(item) };
    if (found === null || typeof found !== "object") return { value: found, where: trials };
    // One reward says nothing of how rewards vary.
    const isOneReward = found.clusters === 1 && source.unit === "score";
    const { value, least, most, low, high } = found;
    return { value, ...(value === null && { least, most }), ...(!isOneReward && { low, high }), where: trials };
  };
  return [
    {
      ...heading,
      columns: columns.map(({ key, label, unit, signed }) => ({ key, label, unit, signed })),
      rows: items.map((item) => columns.map((source) => cellOf(item, source))),
    },
  ];
}
