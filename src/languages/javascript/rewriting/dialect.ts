import { isLastUseInFile, isSettledName } from "../../../rewriting/analysis/file-names.js";
import { variableAt } from "../../../rewriting/analysis/variables.js";
import { type Dialect, type Types, UNCHECKED } from "../../../rewriting/dialect.js";
import type { Splice } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { isTooDeep, unreadableIn } from "../../../rewriting/tree/damage.js";
import { isCallee } from "../../../rewriting/tree/expressions.js";
import { parametersOf } from "../../../rewriting/tree/functions.js";
import { parse } from "../../../rewriting/tree/parse.js";
import { JAVASCRIPT_GRAMMAR, TSX_GRAMMAR, TYPESCRIPT_GRAMMAR } from "./grammar.js";
import { helperPlace } from "./helpers.js";
import { libraryFor } from "./library.js";
import { probingFor } from "./probing.js";
import { scoping } from "./scoping.js";
import { TYPESCRIPT_TYPES } from "./types.js";
import { unusedDeclarations } from "./unused.js";
import { writerFor } from "./writer.js";

/** A file with none of these is written to as plain JavaScript, whatever its name. */
const TYPE_SYNTAX = [
  "type_annotation",
  "type_arguments",
  "as_expression",
  "interface_declaration",
  "type_alias_declaration",
];

/** `eval` and `with` find variables by name, and in sloppy code `arguments[0] = x` sets a parameter. */
function isOpaque(fn: Code): boolean {
  const looksAtItself = /\beval\(|\barguments\[[^\]]*\] *=[^=]|\bcaptureStackTrace\b/.test(fn.text);
  return looksAtItself || fn.has("With") || fn.enclosing("With") !== undefined;
}

/** Puts `expression` in the place of a variable's use. Undefined where only a name can stand. */
function redirect(use: Code, expression: string): Splice | undefined {
  const parent = use.parent ?? use;
  // A function that is called as a member gets that object as `this`.
  if (isCallee(parent.is("Parenthesized", "Cast") ? parent : use)) return undefined;
  const mustBeName =
    scoping.roleOf(use)?.declares !== undefined ||
    use.enclosing("type_query") !== undefined ||
    use.is("shorthand_property_identifier_pattern") ||
    use.fills("name") ||
    (parent.is("ForEach") && use.fills("left"));
  if (mustBeName) return undefined;
  return use.replacedBy(use.is("shorthand_property_identifier") ? `${use.text}: ${expression}` : expression);
}

function plainParameters(fn: Code): Code[] | undefined {
  const readsArguments = fn.all("Name").some(({ text }) => text === "arguments");
  const isPlainName = (parameter: Code): boolean => {
    if (!parameter.is("required_parameter")) return parameter.is("identifier");
    return !parameter.field("value") && parameter.parts[0]?.is("identifier") === true;
  };
  return !readsArguments && parametersOf(fn).every(isPlainName) ? parametersOf(fn) : undefined;
}

function dialectOf(root: Code, types: Types): Dialect {
  const write = writerFor(root.source, types);
  return {
    root,
    scoping,
    types,
    write,
    library: libraryFor(write, types),
    probing: probingFor(types, write.quote),
    isOpaque,
    helperPlace: (fn, cut) => helperPlace(write, types, fn, cut),
    isPrivate: (fn) => fn.name.startsWith("#") || (fn.is("function_declaration") && !fn.parent?.is("export_statement")),
    plainParameters,
    redirect,
    canReadLater: (name) => variableAt(scoping, name) !== undefined || isSettledName(name),
    isLastUse: (name, removed) => isLastUseInFile(scoping, name, removed),
    unusedDeclarations: (names, without = []) => unusedDeclarations(root, names, without),
  };
}

export const readJavaScript = (text: string): Dialect => dialectOf(parse(JAVASCRIPT_GRAMMAR, text), UNCHECKED);

/** `<T>x` is a cast in one of TypeScript's two grammars and a tag in the other, so the one that reads more is taken. */
function parseTypeScript(text: string): Code {
  const plain = parse(TYPESCRIPT_GRAMMAR, text);
  if (isTooDeep(plain) || unreadableIn(plain).length === 0) return plain;
  const tagged = parse(TSX_GRAMMAR, text);
  if (isTooDeep(tagged)) return tagged;
  return unreadableIn(tagged).length < unreadableIn(plain).length ? tagged : plain;
}

export function readTypeScript(text: string): Dialect {
  const root = parseTypeScript(text);
  const isTyped = root.node.find({ rule: { any: TYPE_SYNTAX.map((kind) => ({ kind })) } }) !== null;
  return dialectOf(root, isTyped ? TYPESCRIPT_TYPES : UNCHECKED);
}
