import type { Code } from "../tree/code.js";
import { unwrapped } from "../tree/expressions.js";
import { isListed, JUMPS } from "../tree/statements.js";
import { type Change, type FaultType, picking } from "./contract.js";
import { removal } from "./removal.js";
import {
  bare,
  bareConditionOf,
  calledWord,
  conditionsIn,
  hasCommentOrDirective,
  hasOperator,
  isAndOr,
  isBracedBlock,
  isPure,
} from "./shapes.js";

const ERROR_CALL = /err|fail|throw|panic|raise|fatal/i;
const NULL = /^(NULL|null|nullptr)$/;

/** A test for a null pointer is left out. */
export const droppedNullCheck: FaultType = {
  name: "dropped-null-check",
  changes: (body) => droppedChecks(body).filter(({ at }) => testsForNull(at)),
};

/** Any other test is left out. */
export const droppedCheck: FaultType = {
  name: "dropped-check",
  changes: (body) => droppedChecks(body).filter(({ at }) => !testsForNull(at)),
};

function testsForNull(check: Code): boolean {
  return hasOperator(check, "==", "!=") && check.parts.some((side) => NULL.test(side.text));
}

function droppedChecks(body: Code): Change[] {
  const guards = body.all("If").flatMap(withoutGuard);
  const operands = conditionsIn(body).filter(isAndOr).flatMap(withoutOneSide);
  return [...guards, ...operands];
}

/** Drops a whole `if` that leaves early. */
function withoutGuard(guard: Code): Change[] {
  const isGuard = isListed(guard) && !guard.field("alternative") && leavesEarly(guard.field("consequence"));
  if (!isGuard) return [];
  const check = bareConditionOf(guard);
  const holdsDirective = /^\s*#/m.test(guard.text);
  if (!check || !isPure(check) || holdsDirective) return [];
  return [{ at: check, splices: [removal(guard)], wrappings: [picking(check, "false")] }];
}

function leavesEarly(statement: Code | undefined): boolean {
  if (!statement) return false;
  if (isBracedBlock(statement)) return leavesEarly(statement.parts.at(-1));
  if (!statement.is("ExpressionStatement")) return statement.is("Goto", ...JUMPS);
  const [expression] = statement.parts;
  return expression !== undefined && ERROR_CALL.test(calledWord(expression));
}

/** Drops either side of `&&` or `||`. */
function withoutOneSide(both: Code): Change[] {
  const [left, right] = both.parts;
  if (!left || !right || hasCommentOrDirective(both)) return [];
  const neutralValue = hasOperator(both, "&&") ? "true" : "false";

  const dropping = (dropped: Code, kept: Code): Change[] => {
    if (isAndOr(bare(dropped)) || !isPure(dropped)) return [];
    // Doubled parentheses would show where something was taken out.
    const rest = both.parent?.is("Parenthesized") ? unwrapped(kept) : kept;
    return [{ at: bare(dropped), splices: [both.replacedBy(rest.text)], wrappings: [picking(dropped, neutralValue)] }];
  };
  return [...dropping(left, right), ...dropping(right, left)];
}
