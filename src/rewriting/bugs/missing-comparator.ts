import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { argumentsOf } from "../tree/expressions.js";
import type { BugType } from "./bug-type.js";
import { type Mutation, mutation, replaceExpression } from "./mutation.js";

/** The call without the argument that gives its order. */
function inDefaultOrder({ library }: Dialect, call: Code): Mutation[] {
  const list = call.field("arguments");
  const order = library.orderGivenTo?.(call);
  if (!list || !order) return [];
  const kept = argumentsOf(call).filter((value) => value !== order);
  const buggy = call.edited(list.replacedBy(`(${kept.map(({ text }) => text).join(", ")})`));
  return [mutation("order", call, replaceExpression(call, buggy))];
}

export const missingComparator: BugType = {
  name: "missing-comparator",
  title: "Missing sort order",
  category: "api-contract",
  description: "Values are sorted, grouped or ranked in their default order, where the code needs one of its own.",
  mutations: (dialect) => dialect.root.all("Call").flatMap((call) => inDefaultOrder(dialect, call)),
};
