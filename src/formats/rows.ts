// Writes JSONL for tools that hold it as a table, such as Hugging Face's `datasets`.
import { open } from "node:fs/promises";
import { wellFormed } from "./json-lines.js";

type Row = Record<string, unknown>;

/** Such a tool takes a column's type from its first rows. After a `1` it would refuse a `0.5`, but not after `1.0`. */
function cell(value: unknown, isFraction: boolean): string {
  const json = JSON.stringify(value ?? null);
  return isFraction && /^-?\d+$/.test(json) ? `${json}.0` : json;
}

/** Lends out a function that appends rows to a new file. The columns in `fractions` can hold any number. */
export async function withRowFile<T>(
  path: string,
  fractions: string[],
  fill: (append: (row: Row) => Promise<void>) => Promise<T>,
): Promise<T> {
  const file = await open(path, "wx");
  try {
    return await fill((row) => {
      const cells = Object.entries(row).map(([name, value]) => `"${name}":${cell(value, fractions.includes(name))}`);
      return file.appendFile(`{${wellFormed(cells.join(","))}}\n`);
    });
  } finally {
    await file.close();
  }
}
