// What tracing, merging and watching all need to know of JavaScript's syntax.
import type { Code, Token } from "../../../rewriting/tree/code.js";
import { parseText } from "../../../rewriting/tree/parse.js";
import { JAVASCRIPT_GRAMMAR, TSX_GRAMMAR, TYPESCRIPT_GRAMMAR } from "../rewriting/grammar.js";

export function parseFile(path: string, text: string): Code {
  if (path.endsWith(".tsx")) return parseText(TSX_GRAMMAR, text);
  return parseText(/\.[cm]?ts$/.test(path) ? TYPESCRIPT_GRAMMAR : JAVASCRIPT_GRAMMAR, text);
}

/** A node's parts, keywords and signs, in the order of the text. */
export function childrenOf(code: Code): (Code | Token)[] {
  return [...code.parts, ...code.tokens].sort((a, b) => a.start - b.start);
}

const DIRECTIVE = /^(["'])use [\w ]+\1;?$/;

/** Where a block's statements begin: after its brace, and after directives such as "use strict". */
export function afterDirectives(block: Code): number {
  let index = block.start + 1;
  for (const statement of block.parts) {
    if (!DIRECTIVE.test(statement.text)) break;
    index = statement.end;
  }
  return index;
}

/** For each type of node that gives a name to what is in it, the field that holds that name. */
const NAME_FIELDS: Record<string, string> = {
  class_declaration: "name",
  abstract_class_declaration: "name",
  variable_declarator: "name",
  public_field_definition: "name",
  field_definition: "property",
  pair: "key",
  assignment_expression: "left",
};

function ownName(code: Code): string | undefined {
  if (!code.is("Function")) {
    const field = NAME_FIELDS[code.type];
    return field && code.field(field)?.text;
  }
  const isNamedByParent = code.parent !== undefined && code.parent.type in NAME_FIELDS;
  if (isNamedByParent) return undefined;
  return code.name || "<anonymous>";
}

/** A function's name after those of the classes, objects and functions around it, such as `Cart.total`. */
export function fullName(fn: Code): string {
  const names = [fn, ...fn.ancestors].flatMap((code) => ownName(code) ?? []);
  return names.reverse().join(".").replace(/\s+/g, " ");
}
