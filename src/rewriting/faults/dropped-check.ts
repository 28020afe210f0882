import { child, findKinds, isKind, type Node, operatorOf, parts, replacing, unwrapped } from "../syntax.js";
import type { Change, FaultType } from "./contract.js";
import { removal } from "./lines.js";
import { bare, calleeOf, conditionOf, conditionsIn, isLogical, isPure, standsAlone, wrapping } from "./shapes.js";

const JUMPS = ["return_statement", "goto_statement", "break_statement", "continue_statement", "throw_statement"];

function bailsOut(statement: Node | undefined): boolean {
  if (!statement) return false;
  if (isKind(statement, "compound_statement", "block")) return bailsOut(parts(statement).at(-1));
  const [call] = isKind(statement, "expression_statement") ? parts(statement) : [];
  return call ? /err|fail|throw|panic|raise|fatal/i.test(calleeOf(call)) : isKind(statement, ...JUMPS);
}

const testsForNull = (check: Node): boolean =>
  ["==", "!="].includes(operatorOf(check)) && parts(check).some((side) => /^(NULL|null|nullptr)$/.test(side.text()));

/** A whole `if` that leaves early. */
function guards(body: Node, text: string): Change[] {
  return findKinds(body, "if_statement").flatMap((guard) => {
    const check = conditionOf(guard);
    const isGuard = standsAlone(guard) && !child(guard, "alternative") && bailsOut(child(guard, "consequence"));
    if (!check || !isGuard || !isPure(check) || /^\s*#/m.test(guard.text())) return [];
    return [
      { at: check, splices: [removal(text, guard)], wrappings: [wrapping(check, (fault) => fault.pick("false"))] },
    ];
  });
}

/** One side of `&&` or `||`. */
function operands(body: Node): Change[] {
  return conditionsIn(body)
    .filter(isLogical)
    .flatMap((both) => {
      const [left, right] = parts(both);
      if (!left || !right) return [];
      const neutral = String(operatorOf(both) === "&&");
      // Doubled parentheses would show where something was taken out.
      const isEnclosed = isKind(both.parent(), "parenthesized_expression", "condition_clause");
      return [
        { operand: left, kept: right },
        { operand: right, kept: left },
      ]
        .filter(({ operand }) => !isLogical(bare(operand)) && isPure(operand) && !/\/[/*]|#/.test(both.text()))
        .map(({ operand, kept }) => ({
          at: bare(operand),
          splices: [replacing(both, (isEnclosed ? unwrapped(kept) : kept).text())],
          wrappings: [wrapping(operand, (fault) => fault.pick(neutral))],
        }));
    });
}

const dropped = (name: string, isWanted: (check: Node) => boolean): FaultType => ({
  name,
  grammars: ["c", "cpp", "java"],
  changes: (body, text) => [...guards(body, text), ...operands(body)].filter(({ at }) => isWanted(at)),
});

export const droppedNullCheck = dropped("dropped-null-check", testsForNull);
export const droppedCheck = dropped("dropped-check", (check) => !testsForNull(check));
