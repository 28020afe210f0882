import { child, isSame, kindOf, type Node, operatorOf } from "./syntax.js";

const BINARY = ["||", "&&", "|", "^", "&", "== !=", "< > <= >= instanceof", "<< >> >>>", "+ -", "* / %"];
const ASSIGNMENT = 0;
const TERNARY = 1;
const UNARY = BINARY.length + 2;
const PRIMARY = UNARY + 1;

const binaryLevel = (operator: string): number =>
  TERNARY + 1 + BINARY.findIndex((level) => level.split(" ").includes(operator));

function levelOf(expression: Node): number {
  switch (kindOf(expression)) {
    case "assignment_expression":
    case "lambda_expression":
      return ASSIGNMENT;
    case "ternary_expression":
      return TERNARY;
    case "binary_expression":
      return binaryLevel(operatorOf(expression));
    case "instanceof_expression":
      return binaryLevel("instanceof");
    case "unary_expression":
    case "update_expression":
    case "cast_expression":
    case "switch_expression":
      return UNARY;
    default:
      return PRIMARY;
  }
}

function levelNeededAt(place: Node): number {
  const parent = place.parent();
  if (!parent) return ASSIGNMENT;
  const fills = (field: string): boolean => isSame(child(parent, field), place);
  switch (kindOf(parent)) {
    case "binary_expression": {
      const regroupsFreely = ["&&", "||"].includes(operatorOf(parent));
      return levelOf(parent) + (fills("left") || regroupsFreely ? 0 : 1);
    }
    case "ternary_expression":
      return fills("condition") ? TERNARY + 1 : ASSIGNMENT;
    case "instanceof_expression":
    case "unary_expression":
    case "cast_expression":
      return levelOf(parent);
    case "array_access":
      return fills("array") ? PRIMARY : ASSIGNMENT;
    case "field_access":
    case "method_invocation":
    case "method_reference":
      return PRIMARY;
    default:
      return ASSIGNMENT;
  }
}

/** The text of `expression`, in parentheses if it needs them to stand where `place` does. */
export function fitted(expression: Node, place: Node): string {
  return levelOf(expression) < levelNeededAt(place) ? `(${expression.text()})` : expression.text();
}
