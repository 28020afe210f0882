import { camel, pairs, plural, split } from "./words.js";

export const OPPOSITES: Record<string, string> = { "==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">" };

const AGAINST_ZERO: Record<string, string> = {
  "==": "zero",
  "!=": "nonZero",
  "<": "negative",
  ">=": "nonNegative",
  ">": "positive",
  "<=": "exhausted",
};
const RELATIONS: Record<string, string> = { "<": "below", "<=": "within", ">": "above", ">=": "atLeast" };
const SIZE_WORD = /(length|size|count)$/i;

/** The right side of a comparison. */
interface Operand {
  text: string;
  noun: string;
  isLiteral: boolean;
}

function nullTestNames(subject: string, operator: string): string[] {
  if (operator === "==") return [camel("is", subject, "missing"), camel("lacks", subject)];
  return [camel("has", subject), camel("is", subject, "present")];
}

function zeroTestNames(subject: string, operator: string): string[] {
  const testsEmptiness = SIZE_WORD.test(subject) && operator !== "<" && operator !== ">=";
  if (!testsEmptiness) return [camel("is", subject, AGAINST_ZERO[operator] ?? "")];
  const collection = subject.replace(SIZE_WORD, "") || "input";
  const isEmpty = operator === "==" || operator === "<=";
  if (isEmpty) return [camel("is", collection, "empty"), camel("hasNo", plural(collection))];
  return [camel("has", collection, "content")];
}

/** Names for a comparison with null, with zero or with a bound. Undefined for any other test of equality. */
export function comparisonNames(subject: string, operator: string, right: Operand): string[] | undefined {
  if (right.text === "null") return nullTestNames(subject, operator);
  if (right.text === "0") return zeroTestNames(subject, operator);
  const relation = RELATIONS[operator];
  if (!relation) return undefined;

  const collection = /^(.+)(Length|Size)$/.exec(subject)?.[1];
  if (collection && right.isLiteral) return [camel("is", collection, operator.startsWith("<") ? "short" : "long")];
  const bound = split(right.noun).at(-1);
  const limit = bound && !split(subject).includes(bound) ? bound : "limit";
  if (operator === ">=") return pairs(["hasReached"], [limit, camel(subject, limit)]);
  return [camel("is", subject, relation, limit), camel("is", relation, limit)];
}
