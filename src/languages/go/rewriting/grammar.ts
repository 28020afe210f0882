import type { Code } from "../../../rewriting/tree/code.js";
import type { Grammar, ParsedNode, Reshaping } from "../../../rewriting/tree/grammar.js";

const DISSOLVE: Reshaping = { change: "dissolve" };

const renamed = (type: string): Reshaping => ({ change: "rename", type });

/** The parser has one type for all loops. */
function reshapeLoop(node: ParsedNode): Reshaping | undefined {
  const [first] = node.childTypes().filter((type) => type !== "comment");
  if (first === "for_clause") return undefined;
  if (first === "range_clause") return renamed("range_loop");
  return renamed(first === "block" ? "endless_loop" : "while_loop");
}

/** The engine expects a statement around an assignment or a declarator. */
function inStatement({ parentType }: ParsedNode, type: string): Reshaping | undefined {
  return parentType === "block" || parentType === "statement_list" ? { change: "wrap", type } : undefined;
}

function reshape(node: ParsedNode): Reshaping | undefined {
  switch (node.type) {
    case "for_clause":
    case "range_clause":
    case "literal_element":
      return DISSOLVE;
    case "statement_list":
      // In a case there are no braces, so the list itself is the block.
      return node.parentType === "block" ? DISSOLVE : undefined;
    case "expression_list":
      return node.childTypes().length === 1 ? DISSOLVE : undefined;
    case "for_statement":
      return reshapeLoop(node);
    case "assignment_statement":
    case "inc_statement":
    case "dec_statement":
      return inStatement(node, "expression_statement");
    case "short_var_declaration":
      return inStatement(node, "var_declaration");
    case "var_spec":
      return node.childTypes()[1] === "identifier" ? renamed("var_group_spec") : undefined;
    case "expression_statement":
      return node.text().startsWith("panic(") ? renamed("panic_statement") : undefined;
    case "unary_expression":
      return node.text().startsWith("<-") ? renamed("receive_expression") : undefined;
    default:
      return undefined;
  }
}

export const GO_GRAMMAR: Grammar = {
  parser: "go",
  hasBraces: true,
  self: "",
  nulls: ["nil"],
  lineComment: "//",
  operators: {},
  outdentsLabels: true,
  exportsByCase: true,
  reshape,
  kinds: {
    Function: ["function_declaration", "method_declaration", "func_literal"],
    Parameters: ["parameter_list"],
    Import: ["import_declaration"],
    Type: [
      "type_identifier",
      "qualified_type",
      "generic_type",
      "type_arguments",
      "pointer_type",
      "slice_type",
      "array_type",
      "implicit_length_array_type",
      "map_type",
      "channel_type",
      "function_type",
      "struct_type",
      "interface_type",
    ],
    Block: ["block", "statement_list"],
    ExpressionStatement: ["expression_statement"],
    Declaration: ["var_declaration", "const_declaration"],
    Declarator: ["var_spec", "short_var_declaration"],
    If: ["if_statement"],
    Switch: ["expression_switch_statement", "type_switch_statement", "select_statement"],
    Loop: ["for_statement", "range_loop", "while_loop", "endless_loop"],
    For: ["for_statement"],
    While: ["while_loop", "endless_loop"],
    ForEach: ["range_loop"],
    Labeled: ["labeled_statement"],
    Return: ["return_statement"],
    Throw: ["panic_statement"],
    Break: ["break_statement"],
    Continue: ["continue_statement"],
    Goto: ["goto_statement"],
    Name: ["identifier", "package_identifier"],
    Literal: ["int_literal", "float_literal", "imaginary_literal", "rune_literal", "true", "false", "nil"],
    String: ["interpreted_string_literal", "raw_string_literal"],
    Parenthesized: ["parenthesized_expression"],
    Unary: ["unary_expression"],
    Binary: ["binary_expression"],
    Cast: ["type_assertion_expression", "type_conversion_expression"],
    Assignment: ["assignment_statement"],
    Update: ["inc_statement", "dec_statement"],
    Call: ["call_expression"],
    New: ["composite_literal"],
    Arguments: ["argument_list", "literal_value"],
    Spread: ["variadic_argument"],
    Member: ["selector_expression"],
    Subscript: ["index_expression"],
    Initializer: ["expression_list"],
    Pair: ["keyed_element"],
    // Like an `await`, a receive waits and cannot be repeated.
    Await: ["receive_expression"],
    Unreadable: ["ERROR"],
    Comment: ["comment"],
  },
  fields: {
    selector_expression: { object: "operand", property: "field" },
    index_expression: { object: "operand" },
    composite_literal: { function: "type", arguments: "body" },
    type_assertion_expression: { value: "operand" },
    type_conversion_expression: { value: "operand" },
    var_spec: { left: "name", right: "value" },
    var_group_spec: { right: "value" },
    const_spec: { right: "value" },
    type_switch_statement: { left: "alias", right: "value" },
    while_loop: { condition: 0 },
  },
};

/** The items of `a, b`. Anything else is its own only item. */
export function itemsOf(list: Code | undefined): Code[] {
  if (!list) return [];
  return list.is("expression_list") ? list.parts : [list];
}

/** The declaration of the file that holds some code. */
export const topLevelOf = (code: Code): Code => code.ancestors.at(-2) ?? code;
