// The shapes of code that several fault types look for.

import type { Code, Token } from "../tree/code.js";
import { argumentsOf, calleeOf } from "../tree/expressions.js";

/** Such as `likely` or `JSON_UNLIKELY`, which only tell the compiler what to expect. */
const HINT = /(^|_)(un)?likely$|^__builtin_expect$/i;
const HARMLESS_CALL = /^(strlen|length|size|isEmpty|empty|can_\w+|cannot_\w+)$/i;
/** Such as `isReady`, `JS_IsNull` or `mrb_nil_p`. */
const PREDICATE = /(^|_)(is|has)[A-Z_]|(Is|Has)[A-Z]|_p$/;

/** The last word of what a call calls, such as `free` of `pool->free(p)` or `std::free(p)`. For other code, "". */
export function calledWord(code: Code): string {
  if (!code.is("Call")) return "";
  return /\w*$/.exec(calleeOf(code)?.text ?? "")?.[0] ?? "";
}

/**
 * The operator of a binary operation. `binary` gives up where the parser could not read a part of the operation.
 * This does not, since a preprocessor's directive between the operands of a long condition is common.
 */
export function binarySign(code: Code): Token | undefined {
  return code.is("Binary") ? code.tokens[0] : undefined;
}

export function hasOperator(code: Code, ...operators: string[]): boolean {
  return operators.includes(binarySign(code)?.text ?? "");
}

export const isAndOr = (code: Code): boolean => hasOperator(code, "&&", "||");

export const hasCommentOrDirective = (code: Code): boolean => /\/[/*]|#/.test(code.text);

export const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, " ");

/** Whether evaluating the code twice, or never, changes nothing, and its text can be copied onto one line. */
export function isPure(code: Code): boolean {
  const continuesLine = /\\\r?\n/.test(code.text);
  if (continuesLine || hasCommentOrDirective(code)) return false;
  if (code.has("Assignment", "Update", "Declaration", "Lambda", "Unreadable")) return false;
  const names = code.all("Call").map(calledWord);
  return names.every((name) => HINT.test(name) || HARMLESS_CALL.test(name) || PREDICATE.test(name));
}

/** An expression without its parentheses and its hints to the compiler. */
export function bare(code: Code): Code {
  const isHint = HINT.test(calledWord(code));
  if (!isHint && !code.is("Parenthesized")) return code;
  const [inner, second] = isHint ? argumentsOf(code) : code.parts;
  return inner && !second ? bare(inner) : code;
}

export function bareConditionOf(statement: Code): Code | undefined {
  const condition = statement.field("condition");
  return condition && bare(condition);
}

/** The condition of each branch and loop, and each operand of `&&` and `||` within those. */
export function conditionsIn(body: Code): Code[] {
  const conditions = body.all("If", "While", "For").flatMap((statement) => bareConditionOf(statement) ?? []);
  return conditions.flatMap(withOperands);
}

function withOperands(condition: Code): Code[] {
  if (!isAndOr(condition)) return [condition];
  return [condition, ...condition.parts.map(bare).flatMap(withOperands)];
}

/** Whether the code is a block in braces, and not the statements of a case. */
export const isBracedBlock = (code: Code): boolean => code.is("Block") && !code.is("Case");
