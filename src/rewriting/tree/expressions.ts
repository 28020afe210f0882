import type { Span } from "../text/splices.js";
import type { Code } from "./code.js";

/** The expression inside any parentheses. */
export function unwrapped(code: Code): Code {
  const [inner] = code.parts;
  return code.is("Parenthesized") && inner ? unwrapped(inner) : code;
}

/** An expression with those parentheses around it that a name or a call in its place would not need. */
export function withParentheses(code: Code): Code {
  const { parent } = code;
  if (!parent?.is("Parenthesized")) return code;
  const belongsToStatement = code.grammar.hasBraces && parent.parent?.is("If", "Loop", "Switch", "With");
  const followsKeyword = /\w/.test(code.source.charAt(parent.start - 1));
  return belongsToStatement || followsKeyword ? code : withParentheses(parent);
}

/** The first node above an expression that is not a pair of parentheses. */
export function userOf(code: Code): Code | undefined {
  return code.ancestors.find((ancestor) => !ancestor.is("Parenthesized"));
}

/** The sign or word of a unary operation, an update or an assignment, or else "". */
export function signOf(code: Code): string {
  if (!code.is("Unary", "Update", "Assignment")) return "";
  return code.tokens.at(-1)?.text ?? "";
}

/** An operator in JavaScript's spelling, as the language of `code` spells it. */
export function spellOperator({ grammar }: Code, operator: string): string {
  return grammar.operators[operator] ?? operator;
}

export interface Binary {
  left: Code;
  /** It is in JavaScript's spelling, so `&&` also stands for `and`. */
  operator: string;
  right: Code;
  /** Where the operator is written. */
  sign: Span;
}

/** Undefined for anything but an operation on exactly two operands. */
export function binary(code: Code | undefined): Binary | undefined {
  if (!code?.is("Binary")) return undefined;
  const [left, right, third] = code.parts;
  const first = code.tokens[0];
  const last = code.tokens.at(-1);
  if (!left || !right || third || !first || !last) return undefined;

  const written = code.tokens.map(({ text }) => text.replace(/\s+/g, " ")).join(" ");
  const common = Object.entries(code.grammar.operators).find(([, own]) => own === written)?.[0];
  return { left, operator: common ?? written, right, sign: { start: first.start, end: last.end } };
}

/** The operator of a binary operation, or else "". */
export const operatorOf = (code: Code | undefined): string => binary(code)?.operator ?? "";

/** Whether the right operand is evaluated only for some values of the left one. */
export const isLogical = (code: Code | undefined): boolean => /^(&&|\|\||\?\?)$/.test(operatorOf(code));

export const isComparison = (code: Code | undefined): boolean => /^([=!]==?|[<>]=?)$/.test(operatorOf(code));

/** `a`, `b` and `c` of `a && b && c`. Any other expression is its own only operand. */
export function operandsOf(code: Code): Code[] {
  if (!isLogical(code)) return [code];
  return code.parts.flatMap((side) => (operatorOf(side) === operatorOf(code) ? operandsOf(side) : [side]));
}

/** The whole chains of `&&`, `||` or `??` in some code, without their shorter parts. */
export function chainsIn(code: Code): Code[] {
  return code.all("Binary").filter((each) => isLogical(each) && operatorOf(each.parent) !== operatorOf(each));
}

/** What a `!` or a `not` applies to. */
export function negated(code: Code | undefined): Code | undefined {
  const isNegation = code?.is("Unary") && signOf(code) === spellOperator(code, "!");
  return isNegation ? code?.parts[0] : undefined;
}

/** The condition of a branch, a loop, a ternary or a filter, without its parentheses. */
export function conditionOf(code: Code): Code | undefined {
  const condition = code.field("condition");
  return condition && unwrapped(condition);
}

/** The two values that a ternary chooses between. The one for a true condition comes first. */
export function armsOf(ternary: Code): Code[] {
  return [ternary.field("consequence"), ternary.field("alternative")].filter((arm) => arm !== undefined);
}

/** Whether only the truth of the expression counts. */
export function isTested(code: Code): boolean {
  const { parent } = code;
  if (!parent) return false;
  if (negated(parent) || code.fills("condition")) return true;
  return (parent.is("Parenthesized") || isLogical(parent)) && isTested(parent);
}

export interface Assignment {
  target: Code;
  /** Such as `=` or `+=`. */
  operator: string;
  value: Code;
}

/** An assignment, or a declaration that gives its variable a value. */
export function assignment(code: Code | undefined): Assignment | undefined {
  if (!code?.is("Assignment", "Declarator")) return undefined;
  const target = code.field("left");
  const value = code.field("right");
  return target && value && { target, value, operator: signOf(code) || "=" };
}

/** The same, but only for `=`. */
export function plainAssignment(code: Code | undefined): Assignment | undefined {
  const found = assignment(code);
  return found?.operator === "=" ? found : undefined;
}

/** What an assignment or an update such as `n++` changes. */
export function changedBy(code: Code | undefined): Code | undefined {
  return code?.is("Update") ? code.parts[0] : assignment(code)?.target;
}

/** What a member or a subscript is read from. */
export function ownerOf(code: Code | undefined): Code | undefined {
  return code?.is("Member", "Subscript") ? code.field("object") : undefined;
}

export function indexOf(code: Code | undefined): Code | undefined {
  return code?.is("Subscript") ? code.field("index") : undefined;
}

/** The last name of `a` or `a.b`, or else "". */
export function lastName(code: Code | undefined): string {
  if (code?.is("Member")) return code.field("property")?.text ?? "";
  return code?.is("Name") ? code.text : "";
}

export function calleeOf(code: Code | undefined): Code | undefined {
  return code?.is("Call", "New") ? code.field("function") : undefined;
}

/** `b` of the call `a.b(c)`, or else "". */
export function calledName(code: Code | undefined): string {
  if (!code?.is("Call")) return "";
  const name = lastName(calleeOf(code));
  // The engine knows methods such as `next` and `compare` by their names in small letters.
  return code.grammar.exportsByCase ? name.charAt(0).toLowerCase() + name.slice(1) : name;
}

/** `a.b` of the call `a.b(c)`, or else "". */
export function calledPath(code: Code | undefined): string {
  const callee = calleeOf(code);
  if (!code || !callee) return "";
  return code.is("New") ? callee.text : code.source.slice(code.start, callee.end);
}

/** `a` of the call `a.b(c)`. */
export function receiverOf(code: Code | undefined): Code | undefined {
  if (!code?.is("Call")) return undefined;
  return code.field("object") ?? ownerOf(calleeOf(code));
}

export function argumentsOf(call: Code | undefined): Code[] {
  const list = call?.field("arguments");
  if (!list) return [];
  // A lone generator or template stands in the place of the list.
  return list.is("Arguments") ? list.parts : [list];
}

export const isCallee = (code: Code): boolean => calleeOf(code.parent) === code;

/** Whether a member, an element or a method is taken from the value. */
export const isOwner = (code: Code): boolean => ownerOf(code.parent) === code || receiverOf(code.parent) === code;

/** The name that the method around some code has for its object. */
export function selfNameAt(code: Code): string | undefined {
  if (code.grammar.self !== "") return code.grammar.self;
  const topLevel = code.ancestors.at(-2) ?? code;
  return topLevel.field("receiver")?.parts[0]?.name;
}

export const isSelf = (code: Code | undefined): boolean => code !== undefined && code.text === selfNameAt(code);

export const isNull = (code: Code | undefined): boolean => code?.grammar.nulls.includes(code.text) ?? false;

export function isLiteral(code: Code): boolean {
  if (code.is("String")) return !code.has("Interpolation");
  return code.is("Literal") || isNull(code) || /^-\d[\w.]*$/.test(code.text);
}

/** A literal, a name in capitals, or a calculation with those alone. */
export function isConstant(code: Code): boolean {
  if (isLiteral(code) || /^_?[A-Z][A-Z\d_]+$/.test(lastName(code))) return true;
  return code.is("Unary", "Binary", "Parenthesized") && code.parts.every(isConstant);
}

/** A name, or members of one, such as `a.b.c`. */
export function isPath(code: Code | undefined): boolean {
  if (code?.is("Member")) return isPath(ownerOf(code));
  return isSelf(code) || (code?.is("Name") ?? false);
}

/** The `x` of `len(x)`, `x.length`, `x.size()` and the like. */
export function measured(code: Code): Code | undefined {
  if (calledPath(code) === "len") return argumentsOf(code)[0];
  const isSize = (name: string): boolean => name === "length" || name === "size";
  if (code.is("Call")) return isSize(calledName(code)) && argumentsOf(code).length === 0 ? receiverOf(code) : undefined;
  return isSize(lastName(code)) && !isCallee(code) ? ownerOf(code) : undefined;
}

/** Methods that by custom change their object, or give another value each time. */
const CHANGING_METHODS =
  /^((next|pop|poll|read|take|remove|append)\w*|previous|shift|unshift|push|splice|add|delete|exec|send|setdefault)$/;

export function hasSideEffect(code: Code): boolean {
  if (code.has("Assignment", "Update", "Await", "Yield")) return true;
  return code.all("Call").some((call) => CHANGING_METHODS.test(calledName(call)));
}

/** Moving such code to another indentation would change its value. */
export function hasLongString(code: Code): boolean {
  if (!code.text.includes("\n")) return false;
  return code.all("String").some((string) => string.text.includes("\n") && !string.part("String"));
}

/** The text by which two mentions of one value compare equal. */
export function spelling(code: Code): string {
  return code.text.replace(/\s+/g, "");
}
