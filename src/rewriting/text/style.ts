import { groupBy } from "../../support/collections.js";
import { BUG } from "../twins/marker-name.js";
import { hanging, marginOf } from "./lines.js";

// Reads a file's habits of layout, so that new code can follow them.

const USUAL_INDENT = "    ";

/** The commonest step in after a line that ends with `opener`. */
export function indentStep(lines: string[], opener: string): string {
  const steps = lines.flatMap((line, index) => {
    const outer = marginOf(line);
    const inner = marginOf(lines[index + 1] ?? "");
    const stepsIn = line.endsWith(opener) && inner.startsWith(outer) && inner !== outer;
    return stepsIn ? [inner.slice(outer.length)] : [];
  });
  const [commonest] = [...groupBy(steps, (step) => step).values()].sort((a, b) => b.length - a.length);
  return commonest?.[0] ?? USUAL_INDENT;
}

/** A few lines of most files are longer than the width that it was wrapped at. */
const SHARE_WITHIN_WIDTH = 0.98;
/** A shorter file may have no long line by chance. */
const LINES_THAT_SHOW_WIDTH = 100;

/** The width that the lines seem to have been wrapped at: 80, 100 or 120. */
export function widthOf(lines: string[]): number {
  const lengths = lines.map((line) => line.length).sort((a, b) => a - b);
  const longest = lengths[Math.floor(lengths.length * SHARE_WITHIN_WIDTH)] ?? 0;
  if (longest <= 80 && lengths.length > LINES_THAT_SHOW_WIDTH) return 80;
  return longest <= 100 ? 100 : 120;
}

/** The lines that show a file's habits, which leaves out blank ones and those of a marker. */
export function telltaleLines(code: string): string[] {
  const lines = code.split("\n").map((line) => line.trimEnd());
  return lines.filter((line) => line !== "" && !line.includes(BUG));
}

export interface ListStyle {
  indent: string;
  width: number;
  trailingComma: boolean;
}

/** Writes a list on one line if it fits from `column` on, and else with a line for each item. */
export function listed(style: ListStyle, column: number, open: string, items: string[], close: string): string {
  const line = open + items.join(", ") + close;
  const fits = column + line.length < style.width && !line.includes("\n");
  if (fits || items.length === 0) return line;
  const lines = hanging(items.join(",\n"), style.indent) + (style.trailingComma ? "," : "");
  return `${open.trimEnd()}\n${style.indent}${lines}\n${close.trimStart()}`;
}

/** An expression on one line, if it was only broken at operators and then fits in `room` columns. */
export function rejoined(expression: string, room: number): string {
  const line = expression.replace(/[ \t]*\\?\n[ \t]*/g, " ");
  const mayHaveComment = /#|\/\//.test(expression);
  const breaksInList = /[([{,;][ \t]*\n|\n[ \t]*[.)\]}]/.test(expression);
  return line.length > room || mayHaveComment || breaksInList ? expression : line;
}
