import { type Code, wordsIn } from "../../../rewriting/code.js";
import { hanging, indentStep, widthOf } from "../../../rewriting/margins.js";
import { capital, split } from "../../../rewriting/naming/words.js";
import type { Carrier, Parameter, Writer } from "../../../rewriting/scripting/dialect.js";
import { BUG } from "../../../rewriting/scripting/dual.js";
import { hostWithin } from "../../../rewriting/scripting/homes.js";
import { insertingBefore, type ListStyle, listed, rejoined } from "../../../rewriting/scripting/layout.js";

const RESERVED = wordsIn(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return try while with yield match case type all any bytes dict filter format hash id
  input int iter len list map max min next object range set slice str sum tuple vars zip`,
);
const OPERATORS: Record<string, string> = { "&&": "and", "||": "or", "===": "is", "!==": "is not" };

export interface PythonWriter extends Writer, ListStyle {
  block(header: string, body: string): string;
}

const snake = (name: string): string => split(name).join("_");

/** Whether a line ends where no bracket is open. A marker's own brackets are gone in the twins. */
function breaksOutsideBrackets(expression: string): boolean {
  if (expression.includes(BUG)) return expression.includes("\n");
  let depth = 0;
  for (const [token] of expression.matchAll(/(["'])(?:\\.|(?!\1).)*\1|#.*|\\\n|[\n()[\]{}]/g)) {
    if (token === "\n" && depth === 0) return true;
    depth += /^[([{]$/.test(token) ? 1 : /^[)\]}]$/.test(token) ? -1 : 0;
  }
  return false;
}

export function writerFor(root: Code): PythonWriter {
  const lines = root.source.split("\n").flatMap((line) => (line.includes(BUG) ? [] : line.trimEnd() || []));
  const count = (pattern: RegExp): number => root.source.match(pattern)?.length ?? 0;
  const style: ListStyle = {
    indent: indentStep(
      lines.filter((line) => !/^\s*(#|>>>|\.\.\.)/.test(line)),
      ":",
    ),
    width: Math.min(widthOf(lines), lines.some((line) => line.length > 88) ? 120 : 88),
    trailingComma: count(/,\r?\n\s*[)\]}]/g) > 0,
  };
  const { indent, width } = style;
  const quote = count(/[ ([]'\w[^'\n]*'/g) > count(/[ ([]"\w[^"\n]*"/g) ? "'" : '"';
  const block = (header: string, body: string): string => `${header}:\n${indent}${hanging(body || "pass", indent)}`;

  function carrier(name: string, fields: Parameter[], near: Code): Carrier {
    const type = `_${split(name).map(capital).join("")}`;
    const names = fields.map((field) => field.name);
    const init = block(
      listed(style, indent.length, "def __init__(", ["self", ...names], ")"),
      names.map((each) => `self.${each} = ${each}`).join("\n"),
    );
    const host = hostWithin(root, near) ?? near;
    const isNamed = (value: string, index: number): boolean => value === names[index];
    return {
      names: [type],
      definition: [insertingBefore(host, block(`class ${type}`, init), 2)],
      type: undefined,
      make: (values, margin) =>
        listed(
          style,
          margin,
          `${type}(`,
          values.every(isNamed) ? values : values.map((value, index) => `${names[index]}=${value}`),
          ")",
        ),
    };
  }

  return {
    ...style,
    block,
    carrier,
    comment: "#",
    nothing: "None",
    local: snake,
    isReserved: (name) => RESERVED.has(name),
    operator: (operator) => OPERATORS[operator] ?? operator,
    equality: (operator) => operator,
    not: (operand) => `not ${operand}`,
    statement: (expression) => expression,
    returning(expression) {
      const value = rejoined(expression, width - 2 * indent.length - "return ".length);
      if (!breaksOutsideBrackets(value)) return `return ${value}`;
      return `return (\n${indent}${value.replace(/ *\\?\n[ \t]*/g, `\n${indent}`)}\n)`;
    },
    constant: (name, value) => `${name} = ${value}`,
    choice: (condition, then, otherwise) => `${then} if ${condition} else ${otherwise}`,
    ifElse(condition, then, otherwise, chains) {
      const first = block(`if ${condition}`, then);
      return otherwise === undefined ? first : `${first}\n${chains ? `el${otherwise}` : block("else", otherwise)}`;
    },
    table: (entries, margin) =>
      listed(
        style,
        margin,
        "{",
        entries.map(([key, value]) => `${quote}${key}${quote}: ${value}`),
        "}",
      ),
    entry: (table, key) => `${table}[${quote}${key}${quote}]`,
    lacks: (table, key) => `${quote}${key}${quote} not in ${table}`,
    results({ outputs }, call) {
      const names = outputs.map(({ name }) => name).join(", ");
      return { give: `return ${names}`, take: `${names} = ${call}` };
    },
    scratch: () => [],
  };
}
