import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import { argumentsOf, calledPath, calleeOf } from "../tree/expressions.js";
import type { BugType } from "./bug-type.js";
import { withoutItem } from "./editing/items.js";
import { type Mutation, mutation, replaceExpression } from "./mutation.js";

/** Gives what people write in the place of a call before they know better, or undefined. It must bind as a call does. */
export type Simplification = (call: Code, given: Code[]) => string | undefined;

/** The end of what is called is replaced, as by `String.replace`. */
export function renaming(from: RegExp, to: string): Simplification {
  return (call) => {
    const path = calledPath(call);
    const end = calleeOf(call)?.end;
    if (end === undefined || !from.test(path)) return undefined;
    return call.edited({ start: end - path.length, end, text: path.replace(from, to) });
  };
}

/** A call with `count` arguments loses its last. */
export function shortening(callee: RegExp, count: number): Simplification {
  return (call, given) => {
    const last = given[count - 1];
    return last && given.length === count && callee.test(calledPath(call)) ? withoutItem(call, last) : undefined;
  };
}

/** A language's forms of this type. Each entry of `forms` is one. */
export function simplerCalls(forms: Record<string, Simplification[]>): (dialect: Dialect) => Mutation[] {
  const ofCall = (call: Code): Mutation[] =>
    Object.entries(forms).flatMap(([form, ways]) => {
      const buggy = ways.map((way) => way(call, argumentsOf(call))).find((text) => text !== undefined);
      return buggy === undefined || isDescribed(call) ? [] : mutation(form, call, replaceExpression(call, buggy));
    });
  return ({ root }) => root.all("Call").flatMap(ofCall);
}

export const simplerCall: BugType = {
  name: "simpler-call",
  title: "Simpler call",
  category: "api-contract",
  description: "The code uses a simpler operation than it needs, which gives the same result for most inputs.",
  weight: 5,
  isOmission: true,
  // Which calls are alike depends on the language's library.
  mutations: () => [],
};
