import Papa from "papaparse";
import { oneLine, type Writer } from "./text.js";

/** Keeps a spreadsheet from running text as a formula. Some split at semicolons, so text after one is guarded too. */
const escapeFormulas = (text: string): string => oneLine(text).replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");

/** One sheet, with the columns of all the tables. Numbers are not rounded, and shares run from 0 to 1. */
export const csv: Writer = (tables) => {
  const records = tables.flatMap(({ id, board, columns, rows }) =>
    rows.map((row) => {
      const record = new Map<string, string | number | null>([
        ["board", board],
        ["table", id],
      ]);
      for (const [index, { key }] of columns.entries()) {
        const { value = null, least, most, low, high } = row[index] ?? {};
        let name = key;
        // A contestant's name can be a heading, and can be anything.
        while (record.has(name)) name += "_";
        record.set(name, typeof value === "string" ? escapeFormulas(value) : value);
        if (least !== undefined && most !== undefined) {
          record.set(`${name}_least`, least);
          record.set(`${name}_most`, most);
        }
        if (low !== undefined && high !== undefined) {
          record.set(`${name}_low`, low);
          record.set(`${name}_high`, high);
        }
      }
      return record;
    }),
  );
  const fields = [...new Set(["board", "table", ...records.flatMap((record) => [...record.keys()])])];
  const data = records.map((record) => fields.map((field) => record.get(field)));
  return Papa.unparse([fields.map(escapeFormulas), ...data], { newline: "\n" });
};
