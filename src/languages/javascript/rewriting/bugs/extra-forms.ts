import { type Mutation, mutation, replaceExpression } from "../../../../rewriting/bugs/mutation.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import {
  argumentsOf,
  calledPath,
  isCallee,
  isOwner,
  isPath,
  isTested,
  signOf,
} from "../../../../rewriting/tree/expressions.js";

// The forms of shared bug types that only JavaScript has.

/** All that an optional chain skips, such as `a?.b.c()` for `a?.b`. */
function wholeChain(access: Code): Code {
  const { parent } = access;
  const chainContinues = parent?.is("Cast") || isOwner(access) || isCallee(access);
  return parent && chainContinues ? wholeChain(parent) : access;
}

/** `a?.b` becomes `a.b`. */
export function optionalChains({ root, types }: Dialect): Mutation[] {
  return root.all("OptionalChain").flatMap((mark) => {
    const access = mark.parent ?? mark;
    const whole = wholeChain(access);
    if (signOf(whole.parent ?? whole) === "delete" || (isTested(whole) && types.narrows(whole))) return [];
    const plain = types.nonNullMark + (access.is("Member") ? "." : "");
    return mutation("optional-chain", mark, replaceExpression(whole, whole.edited(mark.replacedBy(plain))));
  });
}

/** `new Array(n)` gets one slot too many. */
export function spareSlots({ root }: Dialect): Mutation[] {
  return root.all("New").flatMap((creation) => {
    const [size, ...others] = calledPath(creation) === "Array" ? argumentsOf(creation) : [];
    // A method that is called at once, such as `fill`, leaves no slot empty.
    if (!size || others.length > 0 || !isPath(size) || isOwner(creation)) return [];
    return mutation("spare-slot", creation, replaceExpression(size, `${size.text} + 1`));
  });
}

/** `Object.assign({}, a, b)` loses its `{}`, and so writes into `a`. */
export function mergesInPlace({ root }: Dialect): Mutation[] {
  return root.all("Call").flatMap((call) => {
    const [target, first, ...others] = calledPath(call) === "Object.assign" ? argumentsOf(call) : [];
    if (target?.text !== "{}" || !first || !isPath(first)) return [];
    const merged = `Object.assign(${[first, ...others].map(({ text }) => text).join(", ")})`;
    return mutation("alias", call, replaceExpression(call, others.length > 0 ? merged : first.text));
  });
}
