import { comparisonNames, OPPOSITES } from "../../../../../rewriting/naming/comparisons.js";
import { type Code, isLiteral } from "../code.js";
import { shown, shownNodes } from "../marker.js";
import { gist, nounOf, subjectsOf, verbOf } from "./nouns.js";
import { camel, pairs, plural, split } from "./words.js";

const CHARACTERS: Record<string, string> = {
  " ": "space",
  "-": "dash",
  ".": "dot",
  ",": "comma",
  "/": "slash",
  ":": "colon",
  '"': "quote",
  "\\n": "newline",
  "\\r": "return",
  "\\\\": "backslash",
};

function equality(left: Code, right: Code | undefined, holds: boolean): string[] {
  const [a, b] = [nounOf(left), nounOf(right)];
  if (left.is("this") || right?.is("this")) return holds ? ["isSameInstance", "isSelf"] : ["isOtherInstance"];
  const constant = right && /^(\w+\.)*[A-Z_\d]{2,}$/.test(right.text) ? b : CHARACTERS[right?.text.slice(1, -1) ?? ""];
  if (constant) return pairs([holds ? "is" : "isNot"], [constant, camel(constant, a)]);
  const shared = split(a).findLast((word) => split(b).includes(word)) ?? a;
  if (!b) return pairs([holds ? "isExpected" : "isUnexpected"], [a]);
  return [...pairs(holds ? ["hasSame", "matches"] : ["hasDifferent", "differsIn"], [shared, b])];
}

function comparison(left: Code, operator: string, right: Code): string[] {
  if (isLiteral(left) && !isLiteral(right) && operator.endsWith("=") && !/[<>]/.test(operator)) {
    return comparison(right, operator, left);
  }
  const other = {
    text: right.is("null_literal") ? "null" : right.text,
    noun: nounOf(right),
    isLiteral: isLiteral(right),
  };
  return comparisonNames(nounOf(left) || "value", operator, other) ?? equality(left, right, operator === "==");
}

function calledTest(call: Code, holds: boolean): string[] {
  const [receiver, [first, second]] = [call.field("object"), call.arguments];
  if (/^equals/.test(call.name) && first) return equality(second ? first : (receiver ?? first), second ?? first, holds);
  const subject = nounOf(first ?? receiver);
  const quality = split(call.name).slice(1).join(" ");
  if (/^is[A-Z]/.test(call.name)) return [camel("is", subject, holds ? "" : "not", quality)];
  if (/^(has|contains)/.test(call.name))
    return pairs(holds ? ["has", "includes"] : ["lacks"], [gist(quality) || subject]);
  if (/^(starts|ends)With/.test(call.name))
    return [camel(holds ? "has" : "lacks", call.name[0] === "s" ? "prefix" : "suffix")];
  return [];
}

/** Names that say what a condition tests. */
function literalNames(expression: Code, holds = true): string[] {
  const code = shown(expression);
  const [left, right] = code.parts.map(shown);
  if (code.is("method_invocation")) return calledTest(code, holds);
  if (!left) return [];
  if (code.is("unary_expression")) return literalNames(left, !holds);
  if (code.is("instanceof_expression")) {
    return pairs([holds ? "is" : "isNot"], [gist(right?.text ?? ""), camel(gist(right?.text ?? ""), "instance")]);
  }
  const opposite = code.is("binary_expression") ? OPPOSITES[code.operator] : undefined;
  if (opposite && right) return comparison(left, holds ? code.operator : opposite, right);
  if (!right || !holds || !code.is("binary_expression")) return [];
  const [[a = ""], [b = ""]] = [literalNames(left), literalNames(right)];
  const subject = subjectsOf([code])[0] ?? "";
  if (a.endsWith("Missing") && b.endsWith("Empty")) return [camel("is", subject, "nullOrEmpty")];
  if (a.endsWith("Missing") && b.endsWith("Missing"))
    return [code.operator === "||" ? "isAnyMissing" : "areAllMissing"];
  if (code.operator === "&&" && a.startsWith("hasSame")) return ["hasSameFields", "hasSameValues", "hasSameContent"];
  return code.operator === "&&" && /^has/.test(a) && left.text.includes("null") && b ? [b] : [];
}

/** Names that say what a condition decides. */
function purposeNames(condition: Code, subjects: string[]): string[] {
  let code = condition;
  while (code.parent?.is("parenthesized_expression")) code = code.parent;
  if (!code.fills("condition") || !code.parent) return [];
  const then = code.parent.field("consequence");
  if (!then) return pairs(["hasMore", "hasRemaining"], subjects.map(plural));
  const nodes = shownNodes(then);
  const first = then.is("block") ? then.parts[0] : then;
  if (first?.is("throw_statement")) return pairs(["isInvalid", "isUnsupported"], subjects);
  if (first?.is("continue_statement")) return pairs(["shouldSkip"], subjects);
  if (first?.is("break_statement")) return pairs(["shouldStopAt"], subjects);
  const action = nodes.find((node) => node.is("method_invocation") && node.parent?.is("expression_statement"));
  const verb = action && verbOf(action.name);
  if (verb) return pairs([camel("should", verb)], [gist(action.name, true), ...subjects]);
  const target = nodes.find((node) => node.is("assignment_expression", "update_expression"));
  if (target) return pairs(["shouldUpdate"], [nounOf(target)]);
  return first?.is("return_statement") ? pairs(["isTrivial", "isSpecial"], subjects) : [];
}

export function predicateNames(condition: Code, topics: string[]): string[] {
  const subjects = [...subjectsOf([condition]).slice(0, 2), ...topics];
  return [
    ...literalNames(condition),
    ...purposeNames(condition, subjects),
    ...pairs(["matches", "accepts", "isEligible", "isApplicable"], subjects),
  ];
}

/** Names for a variable that holds the outcome of a condition. */
export function flagNames(condition: Code, topics: string[]): string[] {
  return predicateNames(condition, topics).map((name) => camel(name.replace(/^(is|are)(?=[A-Z]\w*[A-Z])/, "")));
}
