import { child, contains, edited, isKind, type Node, operatorOf, replacing, unwrapped } from "../../syntax.js";
import type { Slip } from "../bug-type.js";
import { isLogical, operandsOf, userOf, withOtherConnective, withoutOperand } from "../conditions.js";
import { markExpression } from "../marking.js";
import { isCommented, isJump, statementsAfter, statementsOf } from "../statements.js";
import { orphansVariable } from "../variables.js";
import { dereferences, type NullCheck } from "./dereferences.js";

/** `x != null && ...` and `x == null || ...`. */
export function chainSlips(text: string, { test, value, isNull }: NullCheck): Slip[] {
  const connective = isNull ? "||" : "&&";
  let chain = userOf(test);
  if (!chain || operatorOf(chain) !== connective) return [];
  for (let above = chain.parent(); above && operatorOf(above) === connective; above = above.parent()) chain = above;
  if (isCommented(text, chain)) return [];

  const operands = operandsOf(chain);
  const index = operands.findIndex((operand) => contains(operand, test));
  const [own, ...later] = operands.slice(index);
  if (!own || !dereferences([...later, ...guardedBy(chain, isNull)], value)) return [];
  const wrong: [string, string][] = [["dropped-operand", withoutOperand(chain, index)]];
  if (operands.length === 2 && !operands.some(isLogical)) wrong.push(["connective", withOtherConnective(chain)]);
  const [next] = later;
  if (next && dereferences([next], value)) {
    wrong.push(["late-check", edited(chain, replacing(own, next.text()), replacing(next, own.text()))]);
  }
  const marked = chain;
  // Two checks in one chain share their connective, which must not count as two bugs.
  return wrong.map(([form, buggy]) => ({
    form,
    at: form === "connective" ? marked : test,
    variants: [markExpression(marked, buggy)],
  }));
}

/** The code that runs only when the chain has shown the value not to be null. */
function guardedBy(chain: Node, isNull: boolean): Node[] {
  const choice = userOf(chain);
  const condition = child(choice, "condition");
  if (!choice || !condition || !contains(condition, chain)) return [];
  if (!isNull) return [child(choice, "consequence") ?? child(choice, "body") ?? []].flat();
  const exits = isKind(choice, "if_statement") && isJump(statementsOf(child(choice, "consequence")).at(-1));
  return [child(choice, "alternative") ?? [], exits ? statementsAfter(choice) : []].flat();
}

/** `x == null ? fallback : x.f()` and its mirror. */
export function ternarySlips(text: string, { test, value, isNull }: NullCheck): Slip[] {
  const choice = userOf(test);
  const [condition, consequence, alternative] = ["condition", "consequence", "alternative"].map((part) =>
    child(choice, part),
  );
  const [kept, lost] = isNull ? [alternative, consequence] : [consequence, alternative];
  if (!choice || !isKind(choice, "ternary_expression") || !condition || !contains(condition, test) || !kept || !lost)
    return [];
  if (!dereferences([kept], value) || isCommented(text, choice) || orphansVariable([lost])) return [];
  const parent = choice.parent();
  const isWrapped = parent && isKind(parent, "parenthesized_expression") && !isKind(parent.parent(), ...PARENTHESIZED);
  return [
    {
      form: "dropped-ternary",
      at: test,
      variants: [markExpression(isWrapped ? parent : choice, unwrapped(kept).text())],
    },
  ];
}

/** Statements whose parentheses are part of their syntax. */
const PARENTHESIZED = [
  "if_statement",
  "while_statement",
  "do_statement",
  "switch_expression",
  "synchronized_statement",
];
