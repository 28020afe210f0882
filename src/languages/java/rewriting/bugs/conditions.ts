import { child, edited, endOf, isKind, type Node, operatorOf, replacing, startOf, unwrapped } from "../syntax.js";

const OPPOSITES: Record<string, string> = { "==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">" };

export const isComparison = (node: Node): boolean => isKind(node, "binary_expression") && operatorOf(node) in OPPOSITES;

export const isLogical = (node: Node): boolean =>
  isKind(node, "binary_expression") && ["&&", "||"].includes(operatorOf(node));

export function sides(binary: Node): [Node, Node] {
  return [child(binary, "left") ?? binary, child(binary, "right") ?? binary];
}

export function conditionOf(node: Node): Node | undefined {
  const condition = child(node, "condition");
  return condition && unwrapped(condition);
}

/** `a`, `b` and `c` of `a && b && c`. */
export function operandsOf(chain: Node, operator: string = operatorOf(chain)): Node[] {
  if (!isLogical(chain) || operatorOf(chain) !== operator) return [chain];
  return sides(chain).flatMap((side) => operandsOf(side, operator));
}

export function withoutOperand(chain: Node, index: number): string {
  const operands = operandsOf(chain);
  const [before, dropped, after] = [operands[index - 1], operands[index] ?? chain, operands[index + 1]];
  const kept = before ?? after;
  if (kept && operands.length === 2 && !isKind(unwrapped(kept), "ternary_expression")) return unwrapped(kept).text();
  return before
    ? edited(chain, { start: endOf(before), end: endOf(dropped), text: "" })
    : edited(chain, { start: startOf(dropped), end: startOf(after ?? dropped), text: "" });
}

/** The chain with `&&` for each `||`, or the reverse. */
export function withOtherConnective(chain: Node): string {
  const other = operatorOf(chain) === "&&" ? "||" : "&&";
  const connectives = operandsOf(chain).flatMap((operand, index) =>
    index === 0 ? [] : (child(operand.parent(), "operator") ?? []),
  );
  return edited(chain, ...connectives.map((connective) => replacing(connective, other)));
}

/** The opposite as a person would write it, if there is a short way. */
export function negation(condition: Node): string | undefined {
  const operator = child(condition, "operator");
  const opposite = OPPOSITES[operator?.text() ?? ""];
  if (operator && opposite) return edited(condition, replacing(operator, opposite));
  const operand = child(condition, "operand");
  if (operand) return (isLogical(unwrapped(operand)) ? operand : unwrapped(operand)).text();
  if (isKind(condition, "instanceof_expression")) return `!(${condition.text()})`;
  return isKind(condition, "identifier", "field_access", "method_invocation", "array_access")
    ? `!${condition.text()}`
    : undefined;
}

/** What `x == null` or `x != null` tests. */
export function nullCheck(condition: Node): { value: Node; isNull: boolean } | undefined {
  const check = unwrapped(condition);
  if (!isComparison(check)) return undefined;
  const [left, right] = sides(check);
  const value = isKind(right, "null_literal") ? left : isKind(left, "null_literal") ? right : undefined;
  return value && { value, isNull: operatorOf(check) === "==" };
}

/** The first node above an expression that is not a pair of parentheses. */
export function userOf(expression: Node): Node | undefined {
  return expression.ancestors().find((ancestor) => !isKind(ancestor, "parenthesized_expression"));
}
