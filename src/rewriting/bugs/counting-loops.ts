import type { CountingLoop, Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { assignment, binary, changedBy, conditionOf, hasSideEffect, signOf } from "../tree/expressions.js";

/** `for (i = 0; i < n; i++)`, or `for (i = n - 1; i >= 0; i--)`. With other bounds, it has no count. */
function threePartLoop(loop: Code): CountingLoop | undefined {
  const test = binary(conditionOf(loop));
  const initializer = loop.field("initializer");
  const start = initializer?.all("Declarator", "Assignment").map(assignment)[0];
  if (!test?.left.is("Name") || hasSideEffect(test.right)) return undefined;
  const counter = test.left.text;
  const update = loop.field("update");
  if (start?.target.text !== counter || !update || changedBy(update)?.text !== counter) return { counter };

  const ascends = signOf(update) === "++" && start.value.text === "0" && test.operator === "<";
  if (ascends) return { counter, count: test.right.text };
  const top = binary(start.value);
  const descends = signOf(update) === "--" && test.operator === ">=" && test.right.text === "0";
  const startsAtLast = top?.operator === "-" && top.right.text === "1";
  return { counter, count: descends && startsAtLast ? top.left.text : undefined };
}

export function countingLoop({ library }: Dialect, loop: Code | undefined): CountingLoop | undefined {
  if (!loop) return undefined;
  return loop.is("For") ? threePartLoop(loop) : library.countingLoop?.(loop);
}
