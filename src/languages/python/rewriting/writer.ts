import { hostWithin } from "../../../rewriting/analysis/file-names.js";
import { capital, split } from "../../../rewriting/naming/words.js";
import { hanging, wordsIn } from "../../../rewriting/text/lines.js";
import { insertingBefore } from "../../../rewriting/text/moving.js";
import { indentStep, type ListStyle, listed, rejoined, telltaleLines, widthOf } from "../../../rewriting/text/style.js";
import { BUG } from "../../../rewriting/twins/marker-name.js";
import {
  type Cache,
  type Container,
  NO_PLAN,
  type RecordRequest,
  type RecordType,
  type Writer,
} from "../../../rewriting/writer.js";

const RESERVED = wordsIn(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return try while with yield match case type all any bytes dict filter format hash id
  input int iter len list map max min next object range set slice str sum tuple vars zip`,
);

/** The width of the commonest formatter. */
const USUAL_WIDTH = 88;

export interface PythonWriter extends Writer, ListStyle {
  block(header: string, body: string): string;
}

interface Style extends ListStyle {
  quote: string;
}

function readStyle(source: string): Style {
  const lines = telltaleLines(source);
  const count = (pattern: RegExp): number => source.match(pattern)?.length ?? 0;
  const codeLines = lines.filter((line) => !/^\s*(#|>>>|\.\.\.)/.test(line));
  const isWithinUsualWidth = lines.every((line) => line.length <= USUAL_WIDTH);
  return {
    indent: indentStep(codeLines, ":"),
    width: isWithinUsualWidth ? Math.min(widthOf(lines), USUAL_WIDTH) : widthOf(lines),
    trailingComma: count(/,\r?\n\s*[)\]}]/g) > 0,
    quote: count(/[ ([]'\w[^'\n]*'/g) > count(/[ ([]"\w[^"\n]*"/g) ? "'" : '"',
  };
}

function block({ indent }: Style, header: string, body: string): string {
  return `${header}:\n${indent}${hanging(body || "pass", indent)}`;
}

/** Whether a line of the expression ends where no bracket is open. A marker's own brackets are gone in the twins. */
function breaksOutsideBrackets(expression: string): boolean {
  if (expression.includes(BUG)) return expression.includes("\n");
  let depth = 0;
  for (const [token] of expression.matchAll(/(["'])(?:\\.|(?!\1).)*\1|#.*|\\\n|[\n()[\]{}]/g)) {
    if (token === "\n" && depth === 0) return true;
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token)) depth--;
  }
  return false;
}

function returning({ indent, width }: Style, expression: string): string {
  const value = rejoined(expression, width - 2 * indent.length - "return ".length);
  if (!breaksOutsideBrackets(value)) return `return ${value}`;
  return `return (\n${indent}${value.replace(/ *\\?\n[ \t]*/g, `\n${indent}`)}\n)`;
}

/** A private class, which is defined at the top of the module before its first use. */
function recordClass(style: Style, { className, fields, fn, callers = [] }: RecordRequest): RecordType {
  const names = fields.map(({ name }) => name);
  const header = listed(style, style.indent.length, "def __init__(", ["self", ...names], ")");
  const initializer = block(style, header, names.map((name) => `self.${name} = ${name}`).join("\n"));
  const [firstUse = fn] = [fn, ...callers].sort((a, b) => a.start - b.start);
  const host = hostWithin(firstUse.root, firstUse) ?? firstUse;

  const create = (values: string[], column: number): string => {
    const areSelfExplaining = values.every((value, index) => value === names[index]);
    const given = areSelfExplaining ? values : values.map((value, index) => `${names[index]}=${value}`);
    return listed(style, column, `${className}(`, given, ")");
  };
  return {
    definition: {
      names: [className],
      splices: [insertingBefore(host, block(style, `class ${className}`, initializer), 2)],
    },
    type: undefined,
    create,
    declare: (local, values, column) => `${local} = ${create(values, column + `${local} = `.length)}`,
    access: (local, field) => `${local}.${field}`,
  };
}

function dictionary(style: Style, { fields }: RecordRequest): Container {
  const quoted = (key: string | undefined): string => style.quote + key + style.quote;
  return {
    definition: NO_PLAN,
    declare(local, values, column) {
      const entries = values.map((value, index) => `${quoted(fields[index]?.name)}: ${value}`);
      return listed(style, column, `${local} = {`, entries, "}");
    },
    access: (local, field) => `${local}[${quoted(field)}]`,
  };
}

function dictionaryCache(style: Style, { fields }: RecordRequest): Cache {
  const key = style.quote + fields[0]?.name + style.quote;
  return {
    definition: NO_PLAN,
    type: undefined,
    declare: (local) => `${local} = {}`,
    lookup(local, value) {
      const filling = block(style, `if ${key} not in ${local}`, `${local}[${key}] = ${value}`);
      return `${filling}\nreturn ${local}[${key}]`;
    },
  };
}

export function writerFor(source: string): PythonWriter {
  const style = readStyle(source);
  return {
    ...style,
    block: (header, body) => block(style, header, body),
    localName: (name) => split(name).join("_"),
    className: (name) => `_${split(name).map(capital).join("")}`,
    isReserved: (name) => RESERVED.has(name),
    equality: (operator) => operator,
    not: (operand) => `not ${operand}`,
    ternary: (condition, then, otherwise) => `${then} if ${condition} else ${otherwise}`,
    statement: (expression) => expression,
    returning: (expression) => returning(style, expression),
    constant: (name, value) => `${name} = ${value}`,
    declaration: ({ name }) => name,
    parameter: ({ name, type }) => (type ? `${name}: ${type}` : name),
    ifElse(condition, then, otherwise, chains) {
      const first = block(style, `if ${condition}`, then);
      if (otherwise === undefined) return first;
      return `${first}\n${chains ? `el${otherwise}` : block(style, "else", otherwise)}`;
    },
    results({ outputs }) {
      const names = outputs.map(({ name }) => name).join(", ");
      return { give: `return ${names}`, take: (call) => `${names} = ${call}` };
    },
    record: (request) => recordClass(style, request),
    container: (request) => dictionary(style, request),
    cache: (request) => dictionaryCache(style, request),
  };
}
