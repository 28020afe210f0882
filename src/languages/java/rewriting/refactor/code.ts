import type { Code } from "../../../../rewriting/code.js";

export * from "../../../../rewriting/code.js";

export const METHODS = ["method_declaration", "constructor_declaration"];
export const LOOPS = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];
export const TRIES = ["try_statement", "try_with_resources_statement"];
export const BLOCKS = ["block", "constructor_body", "switch_block_statement_group"];
/** Code in these runs at another time than the code around them. */
export const CLOSURES = ["lambda_expression", "class_body"];

/** An expression with those parentheses around it that a name or a call would not need. */
export function withParentheses(code: Code): Code {
  const { parent } = code;
  const isSyntax = /^(if|while|do|synchronized)_statement|switch_expression/.test(parent?.parent?.kind ?? "");
  return parent?.is("parenthesized_expression") && !isSyntax ? withParentheses(parent) : code;
}

export function statementsOf(block: Code): Code[] {
  return block.parts.filter((part) => !part.is("switch_label", "explicit_constructor_invocation"));
}

export const isLiteral = (code: Code): boolean => /_literal$|^true$|^false$/.test(code.kind);
