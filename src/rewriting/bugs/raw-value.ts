import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import {
  argumentsOf,
  calledName,
  calledPath,
  isConstant,
  lastName,
  plainAssignment,
  receiverOf,
  spelling,
} from "../tree/expressions.js";
import { bodyOf, functionOf } from "../tree/functions.js";
import { statementMadeOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { dropWithItsBranch } from "./editing/statements.js";
import { type Mutation, mutation, replaceExpression, weighing } from "./mutation.js";

const CLEANING_METHOD =
  /^([lr]?strip|trim(Start|End)?|(to)?([lL]ower|[uU]pper)(Case)?|casefold|normalize|replace(All)?|remove(prefix|suffix))$/;
/** Each takes the value as its first argument, and gives one of the same type. */
const CLEANING_FUNCTION =
  /^((Math\.|math\.)?[aA]bs|Math\.(floor|trunc)|(strings|bytes)\.(Trim\w*|ReplaceAll|To(Lower|Upper))|(os\.path|path|filepath)\.(normpath|Clean)|re\.escape|Pattern\.quote|Matcher\.quoteReplacement|regexp\.QuoteMeta|(en|de)codeURIComponent|(\w+\.)?_?((un)?escape|(un)?quote|normali[sz]e|saniti[sz]e)\w*)$/;
/** Without a type checker, a value is often assumed to have the type that these would give it. */
const CONVERTING_FUNCTION = /^(str|int|float|bool|sorted|os\.fspath|String|Number|Boolean)$/;
const LIMITING_FUNCTION = /^(Math\.|math\.)?([mM]in|[mM]ax)$/;
/** The name of a variable that would no longer be true. */
const SAYS_IT_IS_CLEAN =
  /escaped|trimmed|stripped|normali[sz]ed|saniti[sz]ed|quoted|coded|sorted|clean|lower|upper|safe/i;

/** The value that a call trims, folds, escapes or keeps within a bound. */
function rawValueOf({ types }: Dialect, call: Code): { form: string; raw: Code } | undefined {
  const given = argumentsOf(call);
  const [first] = given;
  if (LIMITING_FUNCTION.test(calledPath(call))) {
    const [raw, ...others] = given.filter((value) => !isConstant(value));
    return given.length === 2 && raw && others.length === 0 ? { form: "unbounded", raw } : undefined;
  }
  if (CLEANING_FUNCTION.test(calledPath(call)) && first && given.slice(1).every(isConstant))
    return { form: "uncleaned", raw: first };
  if (!types.isChecked && CONVERTING_FUNCTION.test(calledPath(call)) && first && given.length === 1)
    return { form: "unconverted", raw: first };
  const receiver = receiverOf(call);
  const isCleaning = CLEANING_METHOD.test(calledName(call)) && given.every(isConstant);
  return receiver && isCleaning ? { form: "uncleaned", raw: receiver } : undefined;
}

function isWholeResult(call: Code): boolean {
  const statement = call.parent?.is("Return") ? call.parent : undefined;
  return call.fills("body") || (statement !== undefined && bodyOf(functionOf(call) ?? call)[0] === statement);
}

function withoutCall(dialect: Dialect, call: Code): Mutation[] {
  const found = rawValueOf(dialect, call);
  if (!found || isConstant(found.raw) || found.raw.is("Spread", "KeywordArgument", "Generator")) return [];
  const { form, raw } = found;
  // Without its call, `name = name.trim()` would say nothing.
  const isOwnValue = call.parent && spelling(plainAssignment(call.parent)?.target ?? call) === spelling(raw);
  if (isOwnValue) {
    const statement = call.parent && statementMadeOf(call.parent);
    return statement ? [weighing(1.5, mutation(form, call, dropWithItsBranch(statement)))] : [];
  }
  // A callback that gives back its argument would show that something is gone.
  if (raw.is("Name") && isWholeResult(call)) return [];
  const standsAlone = call.parent?.is("Arguments", "Assignment", "Declarator", "Return", "Pair", "KeywordArgument");
  const bindsTightly = raw.is("Name", "Member", "Call", "Subscript", "Parenthesized");
  if (statementMadeOf(call) || isDescribed(call) || !(standsAlone || bindsTightly)) return [];
  // A function whose whole work is to convert, or a parser of numbers, would never have worked without it.
  const isEssential = form === "unconverted" && (isWholeResult(call) || /^(int|float|Number)$/.test(calledPath(call)));
  const isPromised = SAYS_IT_IS_CLEAN.test(lastName(plainAssignment(call.parent)?.target));
  const weight = isEssential || isPromised || call.enclosing("Throw") ? 0 : 1;
  return [weighing(weight, mutation(form, call, replaceExpression(call, raw.text)))];
}

export const rawValue: BugType = {
  name: "raw-value",
  title: "Value used as it came",
  category: "value-flow",
  isOmission: true,
  description:
    "A value is not trimmed, folded, escaped, converted or kept within its bounds, where some inputs need that.",
  weight: 5,
  mutations: (dialect) => dialect.root.all("Call").flatMap((call) => withoutCall(dialect, call)),
};
