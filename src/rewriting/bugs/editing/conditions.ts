import { OPPOSITES } from "../../naming/comparisons.js";
import { deleting } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import {
  binary,
  isLogical,
  isPath,
  negated,
  operandsOf,
  operatorOf,
  spellOperator,
  unwrapped,
} from "../../tree/expressions.js";
import type { Writer } from "../../writer.js";

// Edits of conditions that several bug types make. Each gives the text of the edited expression.

/** A binary operation with another operator, which is given in JavaScript's spelling. */
export function withOperator(code: Code, operator: string): string {
  const sign = binary(code)?.sign;
  return sign ? code.edited({ ...sign, text: spellOperator(code, operator) }) : code.text;
}

/** Two operands with `&&` for `||`, or the reverse. Undefined for a longer or a mixed chain. */
export function withOtherConnective(chain: Code): string | undefined {
  const operands = operandsOf(chain);
  if (operands.length !== 2 || operands.some(isLogical)) return undefined;
  return withOperator(chain, operatorOf(chain) === "&&" ? "||" : "&&");
}

const OPPOSITE_OPERATORS: Record<string, string> = { ...OPPOSITES, "===": "!==", "!==": "===", "not in": "in" };

/** The opposite of a condition, if one small edit gives it. It binds as tightly as an operand of `&&` must. */
export function opposite(write: Writer, code: Code): string | undefined {
  const inner = negated(code);
  if (inner) return isLogical(unwrapped(inner)) ? inner.text : unwrapped(inner).text;
  const operator = operatorOf(code);
  const flipped = OPPOSITE_OPERATORS[operator];
  if (flipped) return withOperator(code, flipped);
  if (operator === "in" && "not in" in code.grammar.operators) return withOperator(code, "not in");
  if (operator === "in" || operator === "instanceof") return write.not(`(${code.text})`);
  return isPath(code) || code.is("Call", "Subscript") ? write.not(code.text) : undefined;
}

/** A chain of `&&` or `||` without one of its operands. */
export function withoutOperand(chain: Code, dropped: Code): string {
  const operands = operandsOf(chain);
  const before = operands[operands.indexOf(dropped) - 1];
  const after = operands[operands.indexOf(dropped) + 1];
  const other = before ?? after;
  if (other && operands.length === 2) {
    const inner = unwrapped(other);
    const needsParentheses =
      chain.parent?.is("Binary") || inner.is("Ternary", "Assignment") || other.text.includes("\n");
    if (!needsParentheses) return inner.text;
  }
  if (after) return chain.edited(deleting(dropped.start, after.start));
  return chain.edited(deleting(before?.end ?? dropped.start, dropped.end));
}
