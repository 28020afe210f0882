import { variableAt } from "../../../rewriting/analysis/variables.js";
import { type Change, replaceExpression, replaceStatements } from "../../../rewriting/bugs/mutation.js";
import type { HashedClass } from "../../../rewriting/dialect.js";
import { lifted, statementText } from "../../../rewriting/text/moving.js";
import { inserting } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  argumentsOf,
  binary,
  calledName,
  calledPath,
  isConstant,
  isSelf,
  operatorOf,
  plainAssignment,
  receiverOf,
} from "../../../rewriting/tree/expressions.js";
import { bodyOf, siblingMethods } from "../../../rewriting/tree/functions.js";
import { effectOf } from "../../../rewriting/tree/statements.js";
import { closure } from "../../../support/collections.js";
import { escapeRegExp } from "../../../support/text.js";
import { isImported } from "./imports.js";
import { initializerOf } from "./locals.js";
import { fieldAt, fieldsOf, hasModifier, type JavaField, withoutSelf } from "./members.js";
import { scoping } from "./scoping.js";

// Edits a `hashCode` method in its own manner, for the bug type `inconsistent-hashcode`.

/** How this file would turn the field into an `int`. */
function hashOf(root: Code, { name, type }: JavaField): string | undefined {
  if (["int", "short", "char", "byte"].includes(type)) return name;
  if (type === "boolean") return `(${name} ? 1 : 0)`;
  if (type === "long") return `(int) ${name}`;
  if (type === "float") return `Float.floatToIntBits(${name})`;
  if (type === "double") return `Double.valueOf(${name}).hashCode()`;
  if (type.endsWith("]")) return isImported(root, "Arrays") ? `Arrays.hashCode(${name})` : undefined;
  return isImported(root, "Objects") ? `Objects.hashCode(${name})` : `(${name} == null ? 0 : ${name}.hashCode())`;
}

/** The `x` of `result = 31 * result + x;`. */
function termOfStep(statement: Code): Code | undefined {
  const step = statement.is("ExpressionStatement") ? plainAssignment(effectOf(statement)) : undefined;
  const total = binary(step?.value);
  if (total?.operator !== "+" || operatorOf(total.left) !== "*") return undefined;
  return total.left.parts.some(({ text }) => text === step?.target.text) ? total.right : undefined;
}

/** Whether the value is a hash that an earlier call has kept. */
function isCachedHash(value: Code): boolean {
  const variable = variableAt(scoping, value);
  const source = variable ? initializerOf(variable) : value;
  return source !== undefined && /hash/i.test(fieldAt(source)?.name ?? "");
}

function withTerm(hash: Code, term: string, value: string): string {
  const lastArgument = calledPath(hash) === "Objects.hash" ? argumentsOf(hash).at(-1) : undefined;
  if (lastArgument) return hash.edited(inserting(lastArgument.end, `, ${value}`));
  const operator = operatorOf(hash);
  if (operator === "^" || operator === "+") return `${hash.text} ${operator} ${term}`;
  const factor = hash.is("Binary", "Ternary", "Assignment") ? `(${hash.text})` : hash.text;
  return `31 * ${factor} + ${term}`;
}

/** Adds `term` to the hash. `value` is what to add instead to a call of `Objects.hash`. */
export function mixingIn(hashCode: Code, term: string, value: string = term): Change | undefined {
  const step = bodyOf(hashCode).findLast(termOfStep);
  const lastTerm = step && termOfStep(step);
  if (step && lastTerm) {
    return replaceStatements(
      [step],
      `${statementText(step)}\n${lifted(step.source, step, [lastTerm.replacedBy(term)])}`,
    );
  }
  const returned = hashCode.all("Return").at(-1)?.parts[0];
  if (!returned || isConstant(returned) || isCachedHash(returned)) return undefined;
  const mixed = withTerm(returned, term, value);
  const breaksAlignment = mixed.includes("\n") && mixed.startsWith("31 * ");
  return breaksAlignment ? undefined : replaceExpression(returned, mixed);
}

/** Every name in a method, and in the methods of its class that it may call. */
function namesReachedFrom(method: Code): Set<string> {
  const namesIn = (code: Code | undefined): string[] => code?.all("Name").map(({ text }) => text) ?? [];
  const callable = siblingMethods(method).filter(({ name }) => name !== "hashCode");
  const namesInCallees = (name: string): string[] =>
    callable.filter((callee) => callee.name === name).flatMap((callee) => namesIn(callee.field("body")));
  return closure(namesIn(method), namesInCallees);
}

/** Hashing a view, a link or an owner would recurse without end, which is another bug. */
function mayLeadBack({ name, type, declaration }: JavaField): boolean {
  if (/^(?:[a-z]+|String)(?:\[\])*$/.test(type)) return false;
  const isOfThisFile = new RegExp(`\\bclass ${/^\w*/.exec(type)?.[0]}\\b`).test(declaration.source);
  return isOfThisFile || hasModifier(declaration, "transient") || /parent|owner|inverse|view|^_?super/i.test(name);
}

export function extraFields({ equals, hash }: HashedClass): { field: string; change: Change }[] {
  // An `equals` that hands the whole object to other code may read any field.
  const handsOver = equals.all("Call").some((call) => argumentsOf(call).some(isSelf));
  if (handsOver || !hash.parent) return [];
  const used = new Set([...namesReachedFrom(equals), ...namesReachedFrom(hash)]);
  return fieldsOf(hash.parent).flatMap((field) => {
    const isIgnored = !used.has(field.name) && !hasModifier(field.declaration, "static") && !/hash/i.test(field.name);
    const term = isIgnored && !mayLeadBack(field) ? hashOf(hash.root, field) : undefined;
    const change = term && mixingIn(hash, term, field.name);
    return change ? { field: field.name, change } : [];
  });
}

function isComparedByIdentity(value: Code, equals: Code): boolean {
  const name = escapeRegExp(withoutSelf(value));
  const code = withoutSelf(equals);
  return (
    new RegExp(`${name}[!=]=\\w+\\.${name}|\\.${name}[!=]=${name}`).test(code) &&
    !code.includes(`${withoutSelf(value)}.equals`)
  );
}

function identityHash(call: Code, equals: Code): Change | undefined {
  const [argument] = argumentsOf(call);
  const value = argument ?? receiverOf(call);
  if (!value?.is("Name", "Member", "Call") || isConstant(value)) return undefined;
  if (/^(getClass|toString)$/.test(calledName(value)) || isComparedByIdentity(value, equals)) return undefined;
  if (/Arrays\.\w+$/.test(calledPath(call))) return replaceExpression(call, `${value.text}.hashCode()`);
  const isOfValue = !argument || calledPath(call) === "Objects.hashCode";
  return isOfValue ? replaceExpression(call, `System.identityHashCode(${value.text})`) : undefined;
}

export function identityHashes({ equals, hash }: HashedClass): Change[] {
  const comparesContent = equals.all("Call").some((call) => /equal/i.test(call.name));
  const calls = comparesContent ? hash.all("Call").filter((call) => /^(hashCode|deepHashCode)$/.test(call.name)) : [];
  return calls.flatMap((call) => identityHash(call, equals) ?? []);
}
