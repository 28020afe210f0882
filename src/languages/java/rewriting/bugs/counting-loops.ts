import { child, isKind, type Node, operatorOf } from "../syntax.js";
import { conditionOf, sides } from "./conditions.js";
import { declaredBy, hasSideEffect } from "./variables.js";

/** A loop that takes `index` through each of 0 to `count` - 1, in either direction. */
export interface CountingLoop {
  index: string;
  count: Node;
  isAscending: boolean;
}

export function countingLoop(loop: Node | undefined): CountingLoop | undefined {
  const [init, update] = [child(loop, "init"), child(loop, "update")?.text()];
  const condition = loop && isKind(loop, "for_statement") ? conditionOf(loop) : undefined;
  const [variable] = init ? declaredBy(init) : [];
  if (!condition || !variable?.value || hasSideEffect(condition)) return undefined;
  const { name: index, value: first } = variable;
  const steps = (by: string): boolean => update === index + by || update === by + index;
  const [tested, bound] = sides(condition);
  if (tested.text() !== index) return undefined;
  if (steps("++") && first.text() === "0" && operatorOf(condition) === "<")
    return { index, count: bound, isAscending: true };
  const [count, one] = sides(first);
  const descends = steps("--") && operatorOf(condition) === ">=" && bound.text() === "0";
  return descends && operatorOf(first) === "-" && one.text() === "1" ? { index, count, isAscending: false } : undefined;
}
