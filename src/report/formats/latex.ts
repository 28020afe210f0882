import type { Table } from "../tables/table.js";
import { captionOf, cellTexts, oneLine, type Writer, type Written } from "./text.js";

const COMMANDS: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "^": "\\textasciicircum{}",
  "~": "\\textasciitilde{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "`": "\\textasciigrave{}",
};

/** pdfLaTeX stops at most characters beyond Latin-1, so those are given by their code. */
const ascii = (text: string): string =>
  oneLine(text).replace(
    /[^ -~À-ÖØ-öø-ÿ]|[ÐÞðþ]/gu,
    (character) => `(U+${character.codePointAt(0)?.toString(16).toUpperCase()})`,
  );

function escapeCharacter(character: string): string {
  const command = COMMANDS[character];
  if (command) return command;
  // A bracket or a star at the start of a row would be read as an argument of the line break before it.
  // Two hyphens would become a dash.
  return /[[\]*-]/.test(character) ? `{${character}}` : `\\${character}`;
}

const escaped = (text: string): string => ascii(text).replace(/[\\^~<>|`{}$&#%_[\]*]|-(?=-)/g, escapeCharacter);

function cell({ column, value, interval }: Written): string {
  if (column.unit === "text") return escaped(value);
  const minus = (text: string): string => text.replace(/-(?=\d)/g, "$-$");
  return `${minus(escaped(value))}${interval && ` {\\scriptsize ${minus(interval)}}`}`;
}

function tableEnvironment(table: Table): string {
  const row = (cells: string[]): string => `    ${cells.join(" & ")} \\\\`;
  return [
    "\\begin{table}[htbp]",
    "  \\centering",
    `  \\caption{${escaped(`${captionOf(table)}. ${table.note ?? ""}`.trim())}}`,
    `  \\label{tab:${`${table.board}-${table.id}`.replace(/[^a-z0-9]+/gi, "-")}}`,
    "  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    `  \\begin{tabular}{${table.columns.map(({ unit }) => (unit === "text" ? "l" : "r")).join("")}}`,
    "    \\toprule",
    row(table.columns.map(({ label }) => escaped(label))),
    "    \\midrule",
    ...table.rows.map((cells) => row(cellTexts(table, cells).map(cell))),
    "    \\bottomrule",
    "  \\end{tabular}}",
    "\\end{table}",
  ].join("\n");
}

export const latex: Writer = (tables, warnings) =>
  [
    ["% Needs \\usepackage{booktabs,graphicx}", ...warnings.map((it) => `% Warning: ${escaped(it)}`)].join("\n"),
    ...tables.map(tableEnvironment),
  ].join("\n\n");
