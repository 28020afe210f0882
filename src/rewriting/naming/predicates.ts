import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  type Binary,
  binary,
  calledName,
  changedBy,
  isComparison,
  isConstant,
  isLiteral,
  isLogical,
  isNull,
  isSelf,
  isTested,
  negated,
  operandsOf,
  operatorOf,
  receiverOf,
  signOf,
  userOf,
} from "../tree/expressions.js";
import { thenOf } from "../tree/statements.js";
import { shown, shownNodes } from "../twins/markers.js";
import { comparisonNames, OPPOSITES } from "./comparisons.js";
import { nounOf } from "./nouns.js";
import { gist, verbOf } from "./vocabulary.js";
import { camel, pairs, plural, split } from "./words.js";

// Finds names for conditions.

/** Whether the expression is true or false, as far as its form tells. */
export function isPredicate(expression: Code): boolean {
  const code = shown(expression);
  if (isTested(expression) || negated(code) || isComparison(code)) return true;
  if (/^(not in|in|instanceof)$/.test(operatorOf(code))) return true;
  if (isLogical(code)) return operandsOf(code).every(isPredicate);
  return /^(is[A-Z_i]|has[A-Z_a]|equals|contains|(starts|ends)[Ww]ith|(all|any|test|includes)$)/.test(calledName(code));
}

function typeTestNames(subject: Code | undefined, type: Code | undefined, holds: boolean): string[] {
  const noun = gist(type?.text.replace(/.*\./, "") ?? "");
  return pairs([holds ? "is" : "isNot"], [camel(noun, nounOf(subject)), noun]);
}

function equalityNames(left: Code, right: Code, holds: boolean): string[] {
  if (isSelf(left) || isSelf(right)) return holds ? ["isSameInstance", "isSelf"] : ["isOtherInstance"];
  if (right.is("String") || isConstant(right)) return typeTestNames(left, right, holds);
  return pairs(holds ? ["hasSame", "matches"] : ["hasDifferent", "differsIn"], [nounOf(left), nounOf(right)]);
}

function calledTestNames(call: Code, holds: boolean): string[] {
  const name = calledName(call);
  const receiver = receiverOf(call);
  const [first, second] = argumentsOf(call);
  if (name === "isinstance") return typeTestNames(first, second, holds);
  if (name.startsWith("equals") && first)
    return equalityNames(second ? first : (receiver ?? first), second ?? first, holds);

  const subject = nounOf(first ?? receiver);
  const quality = split(name).slice(1).join(" ");
  if (/^is[A-Z_]/.test(name)) return [camel("is", subject, holds ? "" : "not", quality)];
  if (/^(has|contains)/.test(name)) return pairs(holds ? ["has", "includes"] : ["lacks"], [gist(quality) || subject]);
  if (/^startswith$/i.test(name)) return [holds ? "hasPrefix" : "lacksPrefix"];
  if (/^endswith$/i.test(name)) return [holds ? "hasSuffix" : "lacksSuffix"];
  return [];
}

function binaryTestNames({ left, operator, right }: Binary, holds: boolean): string[] {
  if (operator === "instanceof") return typeTestNames(left, right, holds);
  if (operator === "in" || operator === "not in") {
    const isMember = (operator === "in") === holds;
    return pairs(isMember ? ["has", "isKnown"] : ["lacks", "isUnknown"], [nounOf(left) || "key"]);
  }
  const written = operator.replace(/^([=!]=)=$/, "$1");
  const opposite = OPPOSITES[written];
  if (!opposite) return [];
  const tested = holds ? written : opposite;
  if (signOf(left) === "typeof") return typeTestNames(left.parts[0], right, tested === "==");
  const other = { text: isNull(right) ? "null" : right.text, noun: nounOf(right), isLiteral: isLiteral(right) };
  return comparisonNames(nounOf(left) || "value", tested, other) ?? equalityNames(left, right, tested === "==");
}

/** Names that say what a condition tests. `holds` is false under a negation. */
function testNames(expression: Code, holds: boolean): string[] {
  const code = shown(expression);
  const inner = negated(code);
  if (inner) return testNames(inner, !holds);
  if (code.is("Call")) return calledTestNames(code, holds);
  const operation = binary(code);
  return operation ? binaryTestNames(operation, holds) : [];
}

/** Names that say what a condition decides. */
function purposeNames(condition: Code, subjects: string[]): string[] {
  const user = userOf(condition);
  if (user?.is("Filter")) return pairs(["shouldKeep", "shouldInclude"], subjects);
  if (user?.is("Loop")) return pairs(["hasMore", "hasRemaining"], subjects.map(plural));
  const then = user?.is("If", "ElseIf") ? thenOf(user) : [];
  const [first] = then;
  if (first?.is("Throw")) return pairs(["isInvalid", "isUnsupported"], subjects);
  if (first?.is("Continue")) return pairs(["shouldSkip"], subjects);
  if (first?.is("Break")) return pairs(["shouldStopAt"], subjects);

  const effects = then.flatMap(shownNodes).filter((code) => code.parent?.is("ExpressionStatement"));
  const verb = effects.map((effect) => verbOf(calledName(effect))).find(Boolean);
  if (verb) return pairs([camel("should", verb)], subjects);
  const target = effects.map((effect) => nounOf(changedBy(effect))).find(Boolean);
  if (target) return pairs(["shouldUpdate"], [target]);
  return first?.is("Return") ? pairs(["isTrivial", "isSpecial"], subjects) : [];
}

/** Names for a function that evaluates a condition. */
export function predicateNames(condition: Code, subjects: string[]): string[] {
  return [
    ...testNames(condition, true),
    ...purposeNames(condition, subjects),
    ...pairs(["matches", "accepts", "isEligible", "isApplicable"], subjects),
  ];
}

/** Names for a variable that holds the outcome of a condition, such as "nameMissing". */
export function flagNames(condition: Code, subjects: string[]): string[] {
  return predicateNames(condition, subjects).map((name) => camel(name.replace(/^is(?=[A-Z]\w*[A-Z])/, "")));
}
