import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  assignment,
  calledName,
  calledPath,
  changedBy,
  indexOf,
  isPath,
  isSelf,
  lastName,
  ownerOf,
  receiverOf,
} from "../tree/expressions.js";
import { functionOf } from "../tree/functions.js";
import type { BugType } from "./bug-type.js";
import { mutation, replaceExpression } from "./mutation.js";

const COPYING_FUNCTIONS = /^(dict|(copy\.)?(deep)?copy|structuredClone)$/;
const COPYING_METHODS = /^(slice|concat|copy|clone)$/;
/** These also turn an iterator or another kind of collection into their own, so they are not always there to copy. */
const CONVERTING_FUNCTIONS = /^(list|set|bytearray|Array\.from|Map|Set)$/;
const MUTATING_METHODS =
  /^(push|pop\w*|shift|unshift|splice|sort|reverse|append|extend|insert|remove|add|discard|update|clear|set|delete|setdefault)$/;

/** Whether a new collection is changed afterwards, or is kept in an object. */
function isChangedOrKept(copy: Code): boolean {
  const target = assignment(copy.parent)?.target;
  if (!target) return MUTATING_METHODS.test(lastName(copy.parent)) || (copy.parent?.is("Pair") ?? false);
  if (!target.is("Name")) return true;
  const changes = (access: Code): boolean =>
    MUTATING_METHODS.test(lastName(access)) || changedBy(access.parent) === access;
  const accesses = functionOf(copy)?.all("Member", "Subscript") ?? [];
  return accesses.some((access) => ownerOf(access)?.text === target.text && changes(access));
}

function copiedByCall(call: Code): Code | undefined {
  const [only, ...others] = argumentsOf(call);
  if (others.length > 0) return undefined;
  if (COPYING_METHODS.test(calledName(call)) && (!only || only.text === "0")) return receiverOf(call);
  const converts = CONVERTING_FUNCTIONS.test(calledPath(call));
  return COPYING_FUNCTIONS.test(calledPath(call)) || (converts && isChangedOrKept(call)) ? only : undefined;
}

/** The collection that an expression copies. */
function copiedBy(code: Code): Code | undefined {
  if (code.is("Call", "New")) return copiedByCall(code);
  if (code.is("Subscript")) {
    const isRead = changedBy(code.parent) !== code && !code.enclosing("Delete");
    return isRead && indexOf(code)?.text === ":" ? ownerOf(code) : undefined;
  }
  const [only, ...others] = code.parts;
  if (!only?.is("Spread") || others.length > 0) return undefined;
  // A list of a spread also converts.
  return code.is("Table") || isChangedOrKept(code) ? only.parts[0] : undefined;
}

export const aliasedCopy: BugType = {
  name: "aliased-copy",
  title: "Alias in place of a copy",
  category: "value-flow",
  weight: 2,
  description:
    "A collection or an object is used itself where a copy was needed, so a change to one shows in the other.",
  mutations: ({ root }) =>
    root.all("Call", "New", "Subscript", "List", "Table").flatMap((code) => {
      const original = copiedBy(code);
      if (!original || !isPath(original) || isSelf(original)) return [];
      return mutation("alias", code, replaceExpression(code, original.text));
    }),
};
