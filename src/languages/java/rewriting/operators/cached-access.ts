import type { Dual, Operator } from "../../../../rewriting/contract.js";
import { groupBy } from "../../../../support/collections.js";
import { carrierFor, fieldName } from "../refactor/carrier.js";
import { type Code, covers, isLiteral, LOOPS, type Span, withParentheses, wordsIn } from "../refactor/code.js";
import { isOpen, isValue, spanOf, usesIn } from "../refactor/cuts.js";
import { lifted } from "../refactor/extract.js";
import { hasValueAt } from "../refactor/flow.js";
import { declaringBefore, isLeading, isListed, isPlainLocal, type Typed } from "../refactor/hoist.js";
import { findField, isOwnCall } from "../refactor/members.js";
import { nounOf, subjectsOf, topicsOf, variableNoun } from "../refactor/naming/nouns.js";
import { camel, pairs } from "../refactor/naming/words.js";
import { bestOf, HOPELESS, type Option } from "../refactor/ranking.js";
import { isCarrier, isPath, isScaffold, makesScaffold } from "../refactor/scaffolding.js";
import { throwsClause } from "../refactor/signature.js";
import { remoteness, type Spot } from "../refactor/spots.js";
import { braced, ifElse, local } from "../refactor/style.js";
import { isPrimitive, libraryCallType, typeOf } from "../refactor/types.js";
import { isMovable, isReassigned, isReference, isWrite, variableAt, variablesOf } from "../refactor/variables.js";
import type { Splice } from "../syntax.js";

/** A derived value, and the places that will ask a cache for it. */
interface Derived {
  expression: Code;
  type: string;
  noun: string;
  reads: Code[];
  /** Where the cache is declared. */
  at: Span;
  declaring(declaration: string): Splice;
}

const INHERITED = /^(toString|hashCode|equals|getClass|clone|notify|notifyAll|wait)$/;

const inputsOf = (spot: Spot, code: Code): Typed[] =>
  variablesOf(spot.method).filter((each): each is Typed => usesIn(each, code).length > 0);

/** Whether the expression means the same inside a nested class. The way to the bug stays in the class itself. */
function canMove(spot: Spot, code: Code): boolean {
  return (
    !covers(code, spot.anchor) &&
    !code.is("object_creation_expression", "array_creation_expression", "cast_expression") &&
    !makesScaffold(code) &&
    !isCarrier(typeOf(code), code) &&
    (!isPath(code) || isStable(code)) &&
    !inputsOf(spot, code).some((input) => isScaffold(input) && !isCarrier(input.type, code)) &&
    code.all("this", "super", "lambda_expression", "class_body").length === 0 &&
    !code.all("method_invocation").some((call) => isOwnCall(call) && INHERITED.test(call.name)) &&
    !code.all("identifier").some(isWrite) &&
    inputsOf(spot, code).every((input) => isMovable(input, spot.method))
  );
}

/** Whether every evaluation within one call gives the same value, or fails in the same way, and does nothing else. */
function isStable(code: Code): boolean {
  if (code.is("identifier")) {
    const variable = variableAt(code);
    return variable !== undefined && !isReassigned(variable);
  }
  const receiver = code.field("object");
  if (code.is("field_access")) return !!receiver && !!typeOf(receiver)?.endsWith("[]") && isStable(receiver);
  if (code.is("method_invocation")) {
    const isPlain = (part: Code): boolean => isStable(part) && (isPrimitive(typeOf(part)) || typeOf(part) === "String");
    return (
      !!receiver &&
      typeOf(receiver) === "String" &&
      isPrimitive(libraryCallType(code)) &&
      [receiver, ...code.arguments].every(isPlain)
    );
  }
  const isOperation = code.is("binary_expression", "unary_expression", "parenthesized_expression");
  return isLiteral(code) || (isOperation && isPrimitive(typeOf(code)) && code.parts.every(isStable));
}

function cached(spot: Spot, { expression, type, noun, reads, declaring }: Derived): Dual | undefined {
  const { style, text } = spot.draft;
  const inputs = inputsOf(spot, expression);
  const words = wordsIn(expression.text);
  const free = (...names: string[]): string | undefined =>
    names.find((name) => !words.has(name) && !words.has(fieldName(style, name)));
  const [value, known, accessor] = [free("value", "result"), free("computed", "loaded"), free("get", "resolve")];
  const isCaptured = style.fieldPrefix && inputs.some(({ name }) => words.has(fieldName(style, name)));
  if (!value || !known || !accessor || isCaptured) return undefined;

  const renames = inputs.flatMap((input) =>
    usesIn(input, expression).map((use) => use.replacedBy(fieldName(style, input.name))),
  );
  const [valueField, knownField] = [fieldName(style, value), fieldName(style, known)];
  const fill = `${valueField} = ${lifted(text, expression, renames)};\n${knownField} = true;`;
  const body = `${ifElse(style, `!${knownField}`, fill)}\nreturn ${valueField};`;
  const carrier = carrierFor(spot, {
    names: [
      ...pairs(["lazy"], [noun]),
      ...pairs([noun, ...topicsOf(spot).map((topic) => camel(topic, noun))], ["cache", "lookup"]),
    ],
    slots: [
      ...inputs.map((input) => ({ name: input.name, type: input.type, isGiven: true, isFinal: true })),
      { name: value, type, isGiven: false, isFinal: false },
      { name: known, type: "boolean", isGiven: false, isFinal: false },
    ],
    methods: [braced(style, "method", `${type} ${accessor}()${throwsClause([expression], spot.method)}`, body)],
    usesInstance: expression.all().some((code) => (code.is("method_invocation") ? isOwnCall(code) : isMember(code))),
  });
  if (!carrier) return undefined;
  const creation = `${carrier.creation}(${inputs.map(({ name }) => name).join(", ")})`;
  return spot.draft.finish([
    declaring(local(style, carrier.type, carrier.variable, creation)),
    ...reads.map((read) => withParentheses(read).replacedBy(`${carrier.variable}.${accessor}()`)),
    carrier.declaration,
  ]);
}

/** A field, or the name of an inner class that `new` ties to the instance. */
function isMember(code: Code): boolean {
  if (code.is("object_creation_expression")) return true;
  if (!code.is("identifier") || !isReference(code) || variableAt(code)) return false;
  const field = findField(code.text, code);
  return field ? !field.declaration.has("static") : /^[a-z_]/.test(code.text);
}

/** A local can be computed on demand if the very next thing that happens is its first read. */
function fromLocal(spot: Spot, variable: Typed): Derived[] {
  const { initializer: expression, declaration, uses, type } = variable;
  const next = declaration.parent?.parts.find((statement) => statement.start >= declaration.end);
  if (!expression || !next || isReassigned(variable) || !isValue(expression) || !canMove(spot, expression)) return [];
  const canFail =
    /[./%]/.test(expression.text) || !inputsOf(spot, expression).every((input) => isPrimitive(input.type));
  const isTimeless = isStable(expression) && !canFail;
  if (!isTimeless && !(uses[0] && !spot.draft.isOneSided(uses[0]) && isLeading(uses[0], next, expression))) return [];
  return [
    {
      expression,
      type,
      noun: variableNoun(variable),
      reads: uses,
      at: declaration,
      declaring: (text) => declaration.replacedBy(text),
    },
  ];
}

function fromExpressions(spot: Spot, reads: [Code, ...Code[]]): Derived[] {
  const expression = reads.find((read) => !spot.draft.isHidden(read));
  const type = expression && typeOf(expression);
  const at = reads[0].ancestors.find(
    (code) => isListed(code) && isOpen(spot, code) && covers(code.parent ?? code, spanOf(reads)),
  );
  if (!expression || !type || !at || !canMove(spot, expression)) return [];
  if (!inputsOf(spot, expression).every((input) => hasValueAt(input, at))) return [];
  const noun = type === "boolean" ? camel(subjectsOf([expression])[0] ?? "", "check") : nounOf(expression) || "value";
  return [
    {
      expression,
      type,
      noun,
      reads,
      at: { start: at.start - 1, end: at.start },
      declaring: (text) => declaringBefore(at, text),
    },
  ];
}

function scoreOf(spot: Spot, { expression, reads, type, at }: Derived): number {
  const seen = reads.filter((read) => !spot.draft.isHidden(read));
  const isReused = seen.length > 1 || seen.some((read) => !covers(read.enclosing(...LOOPS) ?? spot.method, at));
  // Nobody caches what is read once.
  if (!isReused) return HOPELESS;
  const isCostly = expression.all("method_invocation").length > 0;
  const distance = Math.min(...seen.map((read) => remoteness(spot, read)));
  return 2.5 + (isCostly ? 1.5 : 0) - distance / 2 - (seen.length > 6 || type === "boolean" ? 2 : 0);
}

function options(spot: Spot): Option[] {
  const values = (spot.method.field("body")?.all() ?? []).filter(
    (code) =>
      isValue(code) && (isOpen(spot, code) || (spot.draft.isOneSided(code) && isOpen(spot, spot.anchor ?? code))),
  );
  const key = (code: Code): string => `${code.text} ${inputsOf(spot, code).map(({ scope }) => scope.start)}`;
  const repeated = [...groupBy(values.filter(isStable), key).values()];
  const derived = [
    ...variablesOf(spot.method).flatMap((variable) => (isPlainLocal(spot, variable) ? fromLocal(spot, variable) : [])),
    ...repeated.flatMap((reads) => fromExpressions(spot, reads)),
  ];
  return derived.map((each) => ({ score: scoreOf(spot, each), make: () => cached(spot, each) }));
}

/** Has the reads of a derived value ask an object that computes it once, and lives for one call. */
export const cachedAccess: Operator = { name: "cached-access", candidates: (job) => bestOf(job, options) };
