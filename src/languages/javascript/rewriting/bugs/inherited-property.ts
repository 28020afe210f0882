import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { type Mutation, mutation, replaceExpression } from "../../../../rewriting/bugs/mutation.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import {
  argumentsOf,
  assignment,
  calledName,
  calledPath,
  isLiteral,
  isLogical,
  isPath,
  negated,
  receiverOf,
  spelling,
} from "../../../../rewriting/tree/expressions.js";

/** `Object.create(null)` becomes `{}`. */
function plainObject(call: Code): Mutation[] {
  if (spelling(call) !== "Object.create(null)" || !assignment(call.parent)) return [];
  return [mutation("prototype", call, replaceExpression(call, "{}"))];
}

/** The object and the key of a test for an own property. */
function testedBy(call: Code): (Code | undefined)[] {
  const values = argumentsOf(call);
  const takesObject = /(^|\.)(has|hasOwn\w*)\.call$|^(Object\.)?hasOwn$/.test(calledPath(call));
  if (takesObject && values.length === 2) return values;
  return calledName(call) === "hasOwnProperty" && values.length === 1 ? [receiverOf(call), ...values] : [];
}

/** A test for an own property becomes `key in object`. */
function inOperator(call: Code): Mutation[] {
  const [object, key] = testedBy(call);
  if (!object || !key || !isPath(object) || !(isPath(key) || isLiteral(key) || key.is("Subscript"))) return [];
  // `in` binds less tightly than a call.
  if (call.parent?.is("Binary") && !isLogical(call.parent)) return [];
  const test = `${key.text} in ${object.text}`;
  return [mutation("in", call, replaceExpression(call, negated(call.parent) ? `(${test})` : test))];
}

export const inheritedProperty: BugType = {
  name: "inherited-property",
  title: "Inherited property taken as own",
  category: "api-contract",
  description: "A lookup in an object also finds the properties that it inherits.",
  mutations: ({ root }) => root.all("Call").flatMap((call) => [...plainObject(call), ...inOperator(call)]),
};
