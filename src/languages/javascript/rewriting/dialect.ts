import { Code } from "../../../rewriting/code.js";
import type { Dialect } from "../../../rewriting/scripting/dialect.js";
import { calleeOf } from "../../../rewriting/scripting/shapes.js";
import { UNCHECKED } from "../../../rewriting/scripting/unchecked.js";
import {
  endOf,
  type Node,
  parseAs,
  type ScriptGrammar,
  type Splice,
  startOf,
  unreadableIn,
} from "../../../rewriting/syntax.js";
import { homeFor } from "./homes.js";
import { probingFor } from "./probing.js";
import { scoping } from "./scoping.js";
import { TYPES } from "./types.js";
import { writerFor } from "./writer.js";

const TYPE_SYNTAX = [
  "type_annotation",
  "type_arguments",
  "as_expression",
  "interface_declaration",
  "type_alias_declaration",
];

/** `eval` and `with` find variables by name, and in sloppy code `arguments[0] = …` sets a parameter. */
const isOpaque = (fn: Code): boolean =>
  /\beval\(|\barguments\[[^\]]*\] *=[^=]|\bcaptureStackTrace\b/.test(fn.text) ||
  fn.all("with_statement").length > 0 ||
  !!fn.enclosing("with_statement");

function redirect(use: Code, expression: string): Splice | undefined {
  const parent = use.parent ?? use;
  // A function that is called as a member gets that object as `this`.
  const called = parent.is("parenthesized_expression", "non_null_expression") ? parent : use;
  if (calleeOf(called.parent ?? called) === called || scoping.roleOf(use)?.declares || use.enclosing("type_query"))
    return undefined;
  if (
    use.is("shorthand_property_identifier_pattern") ||
    use.fills("name") ||
    (parent.is("for_in_statement") && use.fills("left"))
  )
    return undefined;
  return use.replacedBy(use.is("shorthand_property_identifier") ? `${use.text}: ${expression}` : expression);
}

function dialectOf(tree: Node, text: string, isTyped: boolean): Dialect {
  const root = Code.of(tree, text);
  const types = isTyped ? TYPES : UNCHECKED;
  const write = writerFor(root, types);
  return {
    root,
    unreadable: unreadableIn(tree).map((node) => ({ start: startOf(node), end: endOf(node) })),
    scoping,
    write,
    types,
    probing: probingFor(types, write.quote),
    isOpaque,
    homeFor: (fn, cut) => homeFor(root, write, types, fn, cut),
    isPrivate: (fn) => (fn.is("function_declaration") && !fn.parent?.is("export_statement")) || fn.name.startsWith("#"),
    redirect,
  };
}

export const javascript = (text: string): Dialect => dialectOf(parseAs("JavaScript", text), text, false);

/** `<T>x` is a cast in one of TypeScript's two grammars and a tag in the other. */
export function typescript(text: string): Dialect {
  const read = (grammar: ScriptGrammar): Dialect => {
    const tree = parseAs(grammar, text);
    return dialectOf(tree, text, tree.find({ rule: { any: TYPE_SYNTAX.map((kind) => ({ kind })) } }) !== null);
  };
  const plain = read("TypeScript");
  const tagged = plain.unreadable.length > 0 ? read("Tsx") : plain;
  return tagged.unreadable.length < plain.unreadable.length ? tagged : plain;
}
