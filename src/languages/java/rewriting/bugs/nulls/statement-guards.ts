import { lineEnd, lineStart } from "../../../../../rewriting/lines.js";
import { child, edited, endOf, findKinds, isKind, isSame, type Node, startOf } from "../../syntax.js";
import type { Slip } from "../bug-type.js";
import { conditionOf, userOf } from "../conditions.js";
import { markStatements, standsAlone } from "../marking.js";
import { dropping, reordering, unwrapping } from "../statement-edits.js";
import { assignment, bodyOf, expressionOf, isCommented, isJump, statementsAfter, statementsOf } from "../statements.js";
import { movedTo } from "../style.js";
import { declaredBy, spelling, variableOf } from "../variables.js";
import { dereferences, type NullCheck } from "./dereferences.js";

/** A marker holds its code twice, and operators have to carry it. */
const MOST_LINES = 20;

const isShort = (first: Node, last: Node): boolean => last.range().end.line - first.range().start.line < MOST_LINES;

/** The statement of this kind whose whole condition is `test`, unless it has an `else`. */
function controlledBy(test: Node, kind: string): Node | undefined {
  const statement = userOf(test);
  const isWhole = statement && isKind(statement, kind) && isSame(conditionOf(statement), test);
  return isWhole && !child(statement, "alternative") ? statement : undefined;
}

/** `if (x == null) return;` and `if (x == null) x = fallback;`. */
export function exitSlips(text: string, { test, value, isNull }: NullCheck): Slip[] {
  const guard = isNull ? controlledBy(test, "if_statement") : undefined;
  const [only, ...others] = statementsOf(child(guard, "consequence"));
  if (!guard || !only || others.length > 0 || only.text().includes("NullPointerException")) return [];
  const defaults = assignment(expressionOf(only))?.target.text() === value.text() && isGivenValue(value);
  const later = statementsAfter(guard);
  if (!(isJump(only) || defaults) || !dereferences(later, value)) return [];
  return [
    { form: defaults ? "dropped-default" : "dropped-exit", at: test, variants: dropping(text, guard) },
    { form: "used-before-guard", at: test, variants: hoisting(text, guard, later, value) },
  ];
}

/** A field or a local that starts as null is filled lazily, and without that would never be set at all. */
function isGivenValue(value: Node): boolean {
  const variable = variableOf(value);
  return variable?.isField === false && !isKind(variable.value, "null_literal");
}

function hoisting(text: string, guard: Node, [next, ...rest]: Node[], value: Node): Slip["variants"] {
  if (!next || !isKind(guard.parent(), "block", "constructor_body") || !dereferences([next], value)) return [];
  if (expressionOf(next)) return reordering(text, [guard, next], [next, guard]);
  // A name that the marked statements declare may not be used after them, so they run to the end of the block.
  if (declaredBy(next).length === 0 || !isShort(guard, rest.at(-1) ?? next)) return [];
  return reordering(text, [guard, next, ...rest], [next, guard, ...rest]);
}

/** `if (x != null) { x.f(); }`. */
export function wrapperSlips(text: string, { test, value, isNull }: NullCheck): Slip[] {
  const guard = isNull ? undefined : controlledBy(test, "if_statement");
  const body = statementsOf(child(guard, "consequence"));
  if (!guard || !isShort(guard, guard) || !dereferences(body, value)) return [];
  return [
    { form: "dropped-guard", at: test, variants: unwrapping(text, guard, "consequence") },
    { form: "moved-out", at: test, variants: movingOut(text, guard, body, value) },
  ];
}

function movingOut(text: string, guard: Node, body: Node[], value: Node): Slip["variants"] {
  if (body.length < 2 || !standsAlone(text, guard) || isCommented(text, guard) || /\n\s*\n/.test(guard.text()))
    return [];
  const locals = body.flatMap(declaredBy).map(({ name }) => name);
  return [body[0], body.at(-1)].flatMap((statement, isLast) => {
    if (!statement || !expressionOf(statement) || !standsAlone(text, statement)) return [];
    const usesLocal = findKinds(statement, "identifier").some((name) => locals.includes(name.text()));
    if (usesLocal || !dereferences([statement], value)) return [];
    const rest = edited(guard, {
      start: lineStart(text, startOf(statement)),
      end: lineEnd(text, endOf(statement)),
      text: "",
    });
    const moved = movedTo(text, statement, guard);
    return [markStatements(text, guard, guard, ...(isLast ? [rest, moved] : [moved, rest]))];
  });
}

/** `while (x != null) { x.f(); x = x.next; }` advances first, and so uses a value that was never checked. */
export function loopSlips(text: string, { test, value, isNull }: NullCheck): Slip[] {
  const loop = isNull ? undefined : controlledBy(test, "while_statement");
  const body = loop ? bodyOf(loop) : [];
  const [advance, work] = [body.at(-1), body.slice(0, -1)];
  const step = assignment(expressionOf(advance));
  if (!loop || !advance || !step || spelling(step.target) !== spelling(value) || !isShort(loop, loop)) return [];
  const locals = work.flatMap(declaredBy).map(({ name }) => name);
  const usesLocal = findKinds(advance, "identifier").some((name) => locals.includes(name.text()));
  if (usesLocal || !dereferences(work, value)) return [];
  return [{ form: "overwritten", at: test, variants: reordering(text, body, [advance, ...work]) }];
}
