import type { Code } from "../../../../rewriting/code.js";
import { type Mistake, slip, swap } from "../../../../rewriting/scripting/bugs/mistake.js";
import {
  argumentsOf,
  assignment,
  BINARIES,
  calledName,
  calleeOf,
  isLiteral,
  isLogical,
  isPath,
  negated,
  receiverOf,
  SUBSCRIPTS,
} from "../../../../rewriting/scripting/shapes.js";

export const inheritedProperty: Mistake = {
  name: "inherited-property",
  slips: ({ root }) =>
    root.all("call_expression").flatMap((code) => {
      if (
        calleeOf(code)?.text === "Object.create" &&
        argumentsOf(code)
          .map(({ text }) => text)
          .join() === "null" &&
        assignment(code.parent)
      )
        return slip("prototype", code, swap(code, "{}"));
      const [owner, key] = ownTest(code);
      if (!owner || !key || !isPath(owner) || !(isPath(key) || isLiteral(key) || key.is(...SUBSCRIPTS))) return [];
      // `in` binds less tightly than a call, and means something else in the head of a loop.
      if (code.parent?.is(...BINARIES) && !isLogical(code.parent)) return [];
      const test = `${key.text} in ${owner.text}`;
      return slip("in", code, swap(code, negated(code.parent) ? `(${test})` : test));
    }),
};

/** The object and the key of a test for an own property. */
function ownTest(call: Code): (Code | undefined)[] {
  const [callee, values] = [calleeOf(call)?.text ?? "", argumentsOf(call)];
  if (/(^|\.)(has|hasOwn\w*)\.call$|^(Object\.)?hasOwn$/.test(callee) && values.length === 2) return values;
  return calledName(call) === "hasOwnProperty" && values.length === 1 ? [receiverOf(call), ...values] : [];
}
