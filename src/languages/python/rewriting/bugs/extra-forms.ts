import { type Mutation, mutation, replaceExpression } from "../../../../rewriting/bugs/mutation.js";
import { isReliedOn } from "../../../../rewriting/bugs/nulls/expressions.js";
import { nullTest } from "../../../../rewriting/bugs/nulls/tests.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import { deleting } from "../../../../rewriting/text/splices.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { argumentsOf, binary, calledName, conditionOf, isNull } from "../../../../rewriting/tree/expressions.js";

// The forms of shared bug types that only Python has.

/** `table.get(key, default)` loses its default, and its value is then used. */
export function droppedDefaults(dialect: Dialect): Mutation[] {
  return dialect.root.all("Call").flatMap((call) => {
    const [key, fallback] = calledName(call) === "get" ? argumentsOf(call) : [];
    if (!key || !fallback || isNull(fallback) || !isReliedOn(dialect, call)) return [];
    return mutation("dropped-fallback", call, replaceExpression(call, call.edited(deleting(key.end, fallback.end))));
  });
}

/** A comprehension loses its `if item is not None`. */
function unfilteredComprehension(filter: Code): Mutation[] {
  const whole = filter.parent;
  const loop = whole?.parts[whole.parts.indexOf(filter) - 1];
  const item = loop?.field("left");
  const items = loop?.field("right");
  const test = nullTest(conditionOf(filter) ?? filter);
  if (!whole || !loop || !item || !items || test?.isMissing !== false || whole.fills("arguments")) return [];
  if (!item.all("Name").some(({ text }) => text === test.subject.text)) return [];

  const onlyCopies =
    whole.is("list_comprehension") && whole.parts.length === 3 && whole.field("body")?.text === item.text;
  const buggy = onlyCopies ? `list(${items.text})` : whole.edited(deleting(loop.end, filter.end));
  return [mutation("unfiltered", filter, replaceExpression(whole, buggy))];
}

/** `[None] * n` gets one slot too many. */
function spareSlot(code: Code): Mutation[] {
  const product = binary(code);
  if (product?.operator !== "*" || product.left.text !== "[None]" || product.right.is("Parenthesized")) return [];
  return [mutation("spare-slot", code, replaceExpression(product.right, `(${product.right.text} + 1)`))];
}

export function extraNullElements({ root }: Dialect): Mutation[] {
  return [...root.all("Filter").flatMap(unfilteredComprehension), ...root.all("Binary").flatMap(spareSlot)];
}
