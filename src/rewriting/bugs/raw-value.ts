import type { Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import {
  argumentsOf,
  calledName,
  calledPath,
  isConstant,
  plainAssignment,
  receiverOf,
  spelling,
} from "../tree/expressions.js";
import { bodyOf, functionOf } from "../tree/functions.js";
import { statementMadeOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { dropWithItsBranch } from "./editing/statements.js";
import { type Mutation, mutation, replaceExpression } from "./mutation.js";

const CLEANING_METHOD = /^([lr]?strip|trim(Start|End)?|(to)?([lL]ower|[uU]pper)(Case)?|casefold|normalize)$/;
/** Each takes the value as its first argument, and gives one of the same type. */
const CLEANING_FUNCTION =
  /^((Math\.|math\.)?[aA]bs|Math\.(floor|trunc)|(strings|bytes)\.(Trim\w*|To(Lower|Upper))|(os\.path|path|filepath)\.(normpath|Clean)|re\.escape|Pattern\.quote|Matcher\.quoteReplacement|regexp\.QuoteMeta|(en|de)codeURIComponent|(\w+\.)?_?((un)?escape|(un)?quote|normali[sz]e|saniti[sz]e)\w*)$/;
const LIMITING_FUNCTION = /^(Math\.|math\.)?([mM]in|[mM]ax)$/;

/** The value that a call trims, folds, escapes or keeps within a bound. */
function rawValueOf(call: Code): { form: string; raw: Code } | undefined {
  const given = argumentsOf(call);
  const [first] = given;
  if (LIMITING_FUNCTION.test(calledPath(call))) {
    const [raw, ...others] = given.filter((value) => !isConstant(value));
    return given.length === 2 && raw && others.length === 0 ? { form: "unbounded", raw } : undefined;
  }
  if (CLEANING_FUNCTION.test(calledPath(call)) && first && given.slice(1).every(isConstant))
    return { form: "uncleaned", raw: first };
  const receiver = receiverOf(call);
  const isCleaning = CLEANING_METHOD.test(calledName(call)) && given.every(isConstant);
  return receiver && isCleaning ? { form: "uncleaned", raw: receiver } : undefined;
}

function isWholeResult(call: Code): boolean {
  const statement = call.parent?.is("Return") ? call.parent : undefined;
  return call.fills("body") || (statement !== undefined && bodyOf(functionOf(call) ?? call)[0] === statement);
}

function withoutCall(call: Code): Mutation[] {
  const found = rawValueOf(call);
  if (!found || isConstant(found.raw) || found.raw.is("Spread", "KeywordArgument", "Generator")) return [];
  const { form, raw } = found;
  // Without its call, `name = name.trim()` would say nothing.
  const isOwnValue = call.parent && spelling(plainAssignment(call.parent)?.target ?? call) === spelling(raw);
  if (isOwnValue) {
    const statement = call.parent && statementMadeOf(call.parent);
    return statement ? [mutation(form, call, dropWithItsBranch(statement))] : [];
  }
  // A callback that gives back its argument would show that something is gone.
  if (raw.is("Name") && isWholeResult(call)) return [];
  const standsAlone = call.parent?.is("Arguments", "Assignment", "Declarator", "Return", "Pair", "KeywordArgument");
  const bindsTightly = raw.is("Name", "Member", "Call", "Subscript", "Parenthesized");
  if (statementMadeOf(call) || isDescribed(call) || !(standsAlone || bindsTightly)) return [];
  return [mutation(form, call, replaceExpression(call, raw.text))];
}

export const rawValue: BugType = {
  name: "raw-value",
  title: "Value used as it came",
  category: "value-flow",
  description: "A value is not trimmed, folded, escaped or kept within its bounds, where some inputs need that.",
  weight: 4,
  mutations: ({ root }) => root.all("Call").flatMap(withoutCall),
};
