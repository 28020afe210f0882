import { type Code, wordsIn } from "../../../rewriting/code.js";
import { hanging, indentStep, widthOf } from "../../../rewriting/margins.js";
import type { Cut, Entry, Types, Variable, Writer } from "../../../rewriting/scripting/dialect.js";
import { BUG } from "../../../rewriting/scripting/dual.js";
import { type ListStyle, listed, rejoined } from "../../../rewriting/scripting/layout.js";
import { usesIn, usesOutside } from "../../../rewriting/scripting/variables.js";

const RESERVED = wordsIn(
  `arguments async await break case catch class const continue debugger default delete do else enum eval export exports
  extends false finally for function if implements import in instanceof interface let module new null package private
  process protected public require return static super switch this throw true try typeof undefined var void while with yield`,
);

export interface JavaScriptWriter extends Writer, ListStyle {
  quote: string;
  /** What stands between a function's name and its parameters. */
  gap: string;
  block(header: string, body: string): string;
}

/** The keyword with which the cut declares a variable, if it does. */
function keywordIn(cut: Cut, variable: Variable): string | undefined {
  const declaration = usesIn(variable, cut)
    .find((use) => use.declares)
    ?.code.enclosing("lexical_declaration", "variable_declaration", "for_in_statement");
  if (!declaration) return undefined;
  if (!declaration.is("lexical_declaration")) return "var";
  return usesOutside(variable, cut).some((use) => use.writes) ? "let" : "const";
}

export function writerFor(root: Code, types: Types): JavaScriptWriter {
  const code = root.source.replace(/^[ \t]*\/\*[\s\S]*?\*\/|(?<=^|\s)\/\/.*/gm, "");
  const lines = code.split("\n").flatMap((line) => (line.includes(BUG) ? [] : line.trimEnd() || []));
  const count = (pattern: RegExp): number => code.match(pattern)?.length ?? 0;
  const isModern =
    types.isChecked ||
    (count(/^\s*(export )?(const|let) /gm) >= count(/^\s*var /gm) && count(/\b(const|let|class|import) |=>/g) > 0);
  const style: ListStyle = { indent: indentStep(lines, "{"), width: widthOf(lines), trailingComma: false };
  const objects = { ...style, trailingComma: count(/,\r?\n\s*\}/g) > count(/^\s*\w+: [^\n]*[^,;{\s]\r?\n\s*\}/gm) };
  style.trailingComma = count(/,\r?\n\s*\)/g) > 0;
  const { indent } = style;
  const end =
    count(/^\s*(return|const|let|var)\b.*;\s*$/gm) >= count(/^\s*(return|const|let|var)\b.*[\w)\]'"]\s*$/gm) ? ";" : "";
  const quote = count(/[ ([]'[^'\n]*'/g) > count(/[ ([]"[^"\n]*"/g) ? "'" : '"';
  const pad = count(/[=(,] ?\{\w/g) > count(/[=(,] ?\{ \w/g) ? "" : " ";
  const keyword = count(/\bif\(/g) > count(/\bif \(/g) ? "if" : "if ";
  const beforeElse = count(/\}\r?\n\s*else\b/g) > count(/\} ?else\b/g) ? "\n" : " ";
  const block = (header: string, body: string): string =>
    `${header} {${body && `\n${indent}${hanging(body, indent)}`}\n}`;
  const table = (entries: Entry[], margin: number): string =>
    entries.length === 0
      ? "{}"
      : listed(
          objects,
          margin,
          `{${pad}`,
          entries.map(([key, value]) => (key === value && isModern ? key : `${key}: ${value}`)),
          `${pad}}`,
        );

  return {
    ...style,
    quote,
    gap:
      count(/\bfunction \w+ \(|^\s*(?!if|for|while|switch|catch|function)\w+ \(.*\) \{$/gm) >
      count(/\bfunction \w+\(|^\s*\w+\(.*\) \{$/gm)
        ? " "
        : "",
    block,
    table,
    comment: "//",
    nothing: "undefined",
    local: (name) => name,
    isReserved: (name) => RESERVED.has(name),
    operator: (operator) => operator,
    equality: (operator) => `${operator}=`,
    not: (operand) => `!${operand}`,
    statement: (expression) => expression + end,
    returning(expression) {
      const value = rejoined(expression, style.width - indent.length - "return ;".length);
      return `return ${/^.*[^([{,]\n\S/.test(value) && !/\n[)\]}]/.test(value) ? hanging(value, indent) : value}${end}`;
    },
    constant: (name, value, type) => `${isModern ? "const" : "var"} ${name}${type ? `: ${type}` : ""} = ${value}${end}`,
    choice: (condition, then, otherwise) => `${condition} ? ${then} : ${otherwise}`,
    ifElse(condition, then, otherwise, chains) {
      const first = block(`${keyword}(${condition})`, then);
      // A marker's `else` must stand on the line of the brace before it.
      return otherwise === undefined
        ? first
        : first + (condition === BUG ? " " : beforeElse) + (chains ? `else ${otherwise}` : block("else", otherwise));
    },
    entry: (name, key) => `${name}.${key}`,
    lacks: (name, key) => `${name}.${key} === undefined`,
    carrier: (_, fields) => ({
      names: [],
      definition: [],
      type: types.isChecked
        ? `{${pad}${fields.map(({ name, type }) => `${name}: ${type ?? "any"}`).join("; ")}${pad}}`
        : undefined,
      make: (values, margin) =>
        table(
          fields.map(({ name }, index) => [name, values[index] ?? name]),
          margin,
        ),
    }),
    results(cut, call) {
      const keywords = new Set(cut.outputs.map((variable) => keywordIn(cut, variable)));
      const [only] = keywords;
      const names = cut.outputs.map(({ name }) => name);
      if (names.length > 1 && (!isModern || !only || keywords.size > 1)) return undefined;
      const value =
        names.length > 1
          ? table(
              names.map((name) => [name, name]),
              0,
            )
          : names.join();
      return { give: `return ${value}${end}`, take: `${only ? `${only} ` : ""}${value} = ${call}${end}` };
    },
    scratch: (cut) =>
      cut.scratch.map(
        (variable) =>
          `${isModern ? "let" : "var"} ${variable.name}${types.isChecked ? `: ${types.ofVariable(variable, variable.uses[0]?.code ?? cut) ?? "any"}` : ""}${end}`,
      ),
  };
}
