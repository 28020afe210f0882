import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { assignment, isOwner } from "../tree/expressions.js";
import { statementMadeOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { type Mutation, mutation, replaceExpression } from "./mutation.js";

const isInTry = (code: Code): boolean => code.enclosing("Try", "Function")?.is("Try") ?? false;

function withoutAwait({ types, library }: Dialect, code: Code): Mutation[] {
  const [awaited] = code.parts;
  // Taking a member from the pending operation would fail at once, which nobody overlooks.
  const isUsedAtOnce = code.parent?.is("Parenthesized") && isOwner(code.parent);
  if (!awaited || isUsedAtOnce) return [];

  const isReturned = code.parent?.is("Return", "Function") ?? false;
  if (isReturned && library.awaitsReturnedValue && !isInTry(code)) return [];
  // A type checker notices a pending operation where a value belongs.
  const destination = assignment(code.parent)?.target ?? code;
  const isUnnoticed = isReturned || statementMadeOf(code) !== undefined || types.isDynamic(destination);
  return isUnnoticed ? [mutation("await", code, replaceExpression(code, awaited.text))] : [];
}

export const missingAwait: BugType = {
  name: "missing-await",
  title: "Missing await",
  category: "api-contract",
  description:
    "The code goes on without waiting for an asynchronous operation, or takes the pending operation for its result.",
  mutations: (dialect) => dialect.root.all("Await").flatMap((code) => withoutAwait(dialect, code)),
};
