import type { Dialect, HashedClass, ValueClasses } from "../dialect.js";
import { covers } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { hasComment } from "../tree/comments.js";
import {
  calledName,
  chainsIn,
  conditionOf,
  isLogical,
  operandsOf,
  operatorOf,
  receiverOf,
  userOf,
} from "../tree/expressions.js";
import { hasAlternative, thenOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { withoutOperand } from "./editing/conditions.js";
import { stemOf } from "./identical-comparison.js";
import { dropStatement, type Mutation, mutation, replaceExpression } from "./mutation.js";

/** The classes of a file that define both their equality and their hash. */
export function hashedClasses({ valueClasses }: Dialect): HashedClass[] {
  const all = valueClasses?.all() ?? [];
  return all.flatMap(({ owner, equals, hash }) => (equals && hash ? { owner, equals, hash } : []));
}

/** The hash takes in more than equality does: another field, or a field's identity. */
function stricterHashes(valueClasses: ValueClasses, valueClass: HashedClass): Mutation[] {
  const extra = valueClasses.extraFields(valueClass);
  return [
    ...extra.map(({ field, change }) => mutation(`extra-field(${field})`, valueClass.hash, change)),
    ...valueClasses.identityHashes(valueClass).map((change) => mutation("identity", change.nodes[0], change)),
  ];
}

const FOLDING_METHODS = /^(lower|upper|casefold|strip|trim|to(Lower|Upper)Case)$/;

/** Equality ignores case or spaces, and the hash no longer does. */
function unfoldedHashes({ equals, hash }: HashedClass): Mutation[] {
  const folds = (call: Code): boolean => FOLDING_METHODS.test(calledName(call));
  const equalityFolds = equals.text.includes("IgnoreCase") || equals.all("Call").some(folds);
  if (!equalityFolds || hasComment(hash)) return [];
  return hash.all("Call").flatMap((call) => {
    const text = folds(call) ? receiverOf(call)?.text : undefined;
    const isOfClass = /^[A-Z]/.test(text ?? "");
    return text && !isOfClass ? mutation("unfolded", call, replaceExpression(call, text)) : [];
  });
}

/** `if (...) return false;` */
function isRejection(choice: Code): boolean {
  const [only, ...others] = thenOf(choice);
  const returnsFalse = only?.is("Return") && /^false$/i.test(only.parts[0]?.text ?? "");
  return returnsFalse === true && others.length === 0 && !hasAlternative(choice);
}

/** Equality stops comparing a field that the hash still uses. */
function looserEqualities(valueClasses: ValueClasses, { equals, hash }: HashedClass): Mutation[] {
  const hashed = valueClasses.stateIn(hash).map(stemOf);
  const compared = valueClasses.stateIn(equals);
  const isOnlyTestOfField = (test: Code): boolean => {
    const elsewhere = compared.filter((read) => !covers(test, read)).map(stemOf);
    const here = compared.filter((read) => covers(test, read)).map(stemOf);
    return here.some((field) => hashed.includes(field) && !elsewhere.includes(field));
  };
  const rejections = equals.all("If").filter(isRejection);
  const decides = (chain: Code): boolean => {
    if (operatorOf(chain) === "&&") return userOf(chain)?.is("Return") ?? false;
    return rejections.some((rejection) => conditionOf(rejection) === chain);
  };

  const found: Mutation[] = [];
  for (const chain of chainsIn(equals).filter((each) => decides(each) && !hasComment(each))) {
    for (const operand of operandsOf(chain).filter(isOnlyTestOfField)) {
      found.push(mutation("uncompared-field", operand, replaceExpression(chain, withoutOperand(chain, operand))));
    }
  }
  for (const rejection of rejections) {
    if (isLogical(conditionOf(rejection)) || !isOnlyTestOfField(rejection)) continue;
    found.push(mutation("uncompared-field", rejection, dropStatement(rejection)));
  }
  return found;
}

export const inconsistentHashcode: BugType = {
  name: "inconsistent-hashcode",
  title: "Inconsistent equality and hash",
  category: "api-contract",
  likelyForms: [],
  isOfEquality: true,
  description:
    "A class's equality and its hash do not depend on the same state, so equal objects can have different hashes.",
  mutations(dialect) {
    const { valueClasses } = dialect;
    if (!valueClasses) return [];
    return hashedClasses(dialect).flatMap((valueClass) => [
      ...stricterHashes(valueClasses, valueClass),
      ...unfoldedHashes(valueClass),
      ...looserEqualities(valueClasses, valueClass),
    ]);
  },
};
