// Writes JavaScript and TypeScript statements in the style of the file that they go into.
import { declaredAt, usesIn, usesOutside, type Variable } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import type { Types } from "../../../rewriting/dialect.js";
import { capital } from "../../../rewriting/naming/words.js";
import { hanging, wordsIn } from "../../../rewriting/text/lines.js";
import { listed, rejoined } from "../../../rewriting/text/style.js";
import { BUG } from "../../../rewriting/twins/marker-name.js";
import {
  type Cache,
  NO_PLAN,
  type Parameter,
  type RecordRequest,
  type RecordType,
  type Results,
  type Writer,
} from "../../../rewriting/writer.js";
import { readStyle, type Style } from "./style.js";

const RESERVED = wordsIn(
  `arguments async await break case catch class const continue debugger default delete do else enum eval export exports
  extends false finally for function if implements import in instanceof interface let module new null package private
  process protected public require return static super switch this throw true try typeof undefined var void while with yield`,
);

export interface JavaScriptWriter extends Writer, Style {
  block(header: string, body: string): string;
}

const typed = ({ name, type }: Parameter): string => (type ? `${name}: ${type}` : name);

const constantKeyword = ({ isModern }: Style): string => (isModern ? "const" : "var");

function block({ indent }: Style, header: string, body: string): string {
  return body === "" ? `${header} {\n}` : `${header} {\n${indent}${hanging(body, indent)}\n}`;
}

function ifElse(style: Style, condition: string, then: string, otherwise?: string, chains?: boolean): string {
  const first = block(style, `if${style.afterIf}(${condition})`, then);
  if (otherwise === undefined) return first;
  // The `else` of a marker must stand on the line of the brace before it.
  const separator = condition === BUG ? " " : style.beforeElse;
  const second = chains ? `else ${otherwise}` : block(style, "else", otherwise);
  return first + separator + second;
}

function returning({ indent, width, end }: Style, expression: string): string {
  const value = rejoined(expression, width - indent.length - "return ;".length);
  // Lines that go on from an operator are indented. Those within brackets already are.
  const breaksAtOperator = /^.*[^([{,]\n\S/.test(value) && !/\n[)\]}]/.test(value);
  return `return ${breaksAtOperator ? hanging(value, indent) : value}${end}`;
}

function objectLiteral(style: Style, keys: string[], values: string[], column: number): string {
  const entries = keys.map((key, index) =>
    style.isModern && key === values[index] ? key : `${key}: ${values[index]}`,
  );
  const listStyle = { ...style, trailingComma: style.trailingCommaInObjects };
  return listed(listStyle, column, `{${style.padding}`, entries, `${style.padding}}`);
}

/** An object literal. With `isTyped`, its type is written out. */
function objectRecord(style: Style, { fields }: RecordRequest, isTyped: boolean): RecordType {
  const keys = fields.map(({ name }) => name);
  const members = fields.map(({ name, type }) => `${name}: ${type ?? "any"}`);
  const type = isTyped ? `{${style.padding}${members.join("; ")}${style.padding}}` : undefined;
  return {
    definition: NO_PLAN,
    type,
    create: (values, column) => objectLiteral(style, keys, values, column),
    declare(local, values, column) {
      const start = `${constantKeyword(style)} ${typed({ name: local, type })} = `;
      return start + objectLiteral(style, keys, values, column + start.length + style.end.length) + style.end;
    },
    access: (local, field) => `${local}.${field}`,
  };
}

function objectCache(style: Style, { fields: [field] }: RecordRequest, isTyped: boolean): Cache | undefined {
  // An empty object inherits keys such as `constructor`, so the cache would seem to hold one of those already.
  if (!field || field.name in {}) return undefined;
  const type = isTyped ? `{ ${field.name}?: ${field.type ?? "any"} }` : undefined;
  return {
    definition: NO_PLAN,
    type,
    declare: (local) => `${constantKeyword(style)} ${typed({ name: local, type })} = {}${style.end}`,
    lookup(local, value) {
      const entry = `${local}.${field.name}`;
      const fill = ifElse(style, `${entry} === undefined`, `${entry} = ${value}${style.end}`);
      return `${fill}\nreturn ${entry}${style.end}`;
    },
  };
}

/** The keyword with which the caller must declare an output, or "" if it is declared outside the cut. */
function keywordFor(cut: Cut, variable: Variable): string {
  const declaredName = usesIn(variable, cut).find((use) => use.declares)?.code;
  const declaration = declaredName?.enclosing("Declaration", "ForEach");
  if (!declaration) return "";
  if (!declaration.is("lexical_declaration")) return "var ";
  return usesOutside(variable, cut).some((use) => use.writes) ? "let " : "const ";
}

function results(style: Style, cut: Cut): Results | undefined {
  const [keyword = "", ...otherKeywords] = new Set(cut.outputs.map((variable) => keywordFor(cut, variable)));
  const names = cut.outputs.map(({ name }) => name);
  // Several results come back in an object, which one declaration takes apart.
  const isSeveral = names.length > 1;
  if (isSeveral && (!style.isModern || keyword === "" || otherKeywords.length > 0)) return undefined;
  const value = isSeveral ? objectLiteral(style, names, names, 0) : names.join();
  return { give: `return ${value}${style.end}`, take: (call) => `${keyword}${value} = ${call}${style.end}` };
}

export function writerFor(source: string, types: Types): JavaScriptWriter {
  const style = readStyle(source, types.isChecked);
  return {
    ...style,
    block: (header, body) => block(style, header, body),
    localName: (name) => name,
    className: capital,
    isReserved: (name) => RESERVED.has(name),
    equality: (operator) => `${operator}=`,
    not: (operand) => `!${operand}`,
    ternary: (condition, then, otherwise) => `${condition} ? ${then} : ${otherwise}`,
    statement: (expression) => expression + style.end,
    returning: (expression) => returning(style, expression),
    constant: (name, value) => `${constantKeyword(style)} ${name} = ${value}${style.end}`,
    declaration(variable) {
      const declared = types.ofVariable(variable, declaredAt(variable) ?? variable.scope) ?? "any";
      const type = types.isChecked ? declared : undefined;
      return `${style.isModern ? "let" : "var"} ${typed({ name: variable.name, type })}`;
    },
    parameter: typed,
    ifElse: (...parts) => ifElse(style, ...parts),
    results: (cut) => results(style, cut),
    record: (request) => objectRecord(style, request, types.isChecked),
    // A container holds copies of variables, whose types the checker infers.
    container: (request) => objectRecord(style, request, false),
    cache: (request) => objectCache(style, request, types.isChecked),
  };
}
