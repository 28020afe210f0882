import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  calledName,
  conditionOf,
  hasSideEffect,
  isNull,
  plainAssignment,
  receiverOf,
  spelling,
} from "../tree/expressions.js";
import {
  coreOf,
  effectOf,
  elseOf,
  hasAlternative,
  loopOf,
  statementsAfter,
  statementsOf,
  thenOf,
} from "../tree/statements.js";
import { type BugType, isNullFailure } from "./bug-type.js";
import { keepingBranch, reordering } from "./editing/statements.js";
import { dropStatement, type Mutation, mutation, replaceExpression } from "./mutation.js";
import { dereferences, isCheckedForNull, nullTest } from "./nulls/tests.js";

/** Whether a loop goes on until the collection shrinks. With the bug, it would never end. */
function waitsForShrinking(removal: Code): boolean {
  const loop = loopOf(removal);
  const collection = receiverOf(removal);
  if (!loop?.is("While") || !collection) return false;
  const mentions = (conditionOf(loop)?.all() ?? []).filter((code) => spelling(code) === spelling(collection));
  // An iterator moves on whether or not its element is removed.
  return mentions.some((mention) => calledName(mention.parent) !== "hasNext");
}

/** A removal leaves a null in the place of its element. */
function evictions({ root, library }: Dialect): Mutation[] {
  return root.all("Call", "Delete", "Unary").flatMap((removal) => {
    const change = library.blanking(removal);
    return change && !waitsForShrinking(removal) ? mutation("eviction", removal, change) : [];
  });
}

/** Whether a function, as an argument of `filter`, keeps the values that are there. */
function keepsPresent(test: Code): boolean {
  if (test.text === "Boolean" || isNull(test)) return true;
  const [only] = test.is("Function", "Lambda") ? statementsOf(test.field("body")) : [];
  const kept = only && nullTest(coreOf(only) ?? only);
  return kept?.isMissing === false && kept.subject.is("Name");
}

/** `items.filter(test)` or `filter(test, items)` becomes just the items. */
function filters({ root, types }: Dialect): Mutation[] {
  return root.all("Call").flatMap((call) => {
    const [test, given] = calledName(call) === "filter" ? argumentsOf(call) : [];
    const items = given ?? receiverOf(call);
    if (!test || !items || !keepsPresent(test)) return [];
    // A type checker learns from any other test that the elements are there.
    if (types.nonNullMark !== "" && test.text !== "Boolean") return [];
    return mutation("unfiltered", call, replaceExpression(call, items.text));
  });
}

/** An `if` that tests one value for null. */
interface NullChoice {
  choice: Code;
  value: Code;
  whenMissing: Code[];
  whenPresent: Code[];
}

function nullChoices(dialect: Dialect): NullChoice[] {
  return dialect.root.all("If").flatMap((choice) => {
    const test = nullTest(conditionOf(choice) ?? choice);
    if (!test || hasSideEffect(test.subject) || isCheckedForNull(dialect, test.subject)) return [];
    const then = thenOf(choice);
    const otherwise = elseOf(choice);
    const goesOnToElseIf = hasAlternative(choice) && otherwise.length === 0;
    if (goesOnToElseIf || choice.field("initializer")) return [];
    if (test.isMissing) return { choice, value: test.subject, whenMissing: then, whenPresent: otherwise };
    return { choice, value: test.subject, whenMissing: otherwise, whenPresent: then };
  });
}

/** Whether the statement makes the value an element of a collection that accepts null. */
function stores({ library }: Dialect, statement: Code, value: Code): boolean {
  const effect = effectOf(statement);
  const assigned = plainAssignment(effect);
  const stored = assigned?.target.is("Subscript") ? assigned.value : effect && library.storedBy(effect);
  return stored !== undefined && spelling(stored) === spelling(value);
}

/** The test that kept null out of a collection is gone. */
function uncheckedStores(dialect: Dialect): Mutation[] {
  return nullChoices(dialect).flatMap(({ choice, value, whenMissing, whenPresent }) => {
    const skips = whenPresent.length === 0 && whenMissing.length === 1 && whenMissing[0]?.is("Continue", "Return");
    const guarded = skips ? statementsAfter(choice) : whenPresent;
    if (!guarded.some((statement) => stores(dialect, statement, value))) return [];
    // That would be a null dereference in this function.
    if (dereferences(dialect, guarded, value)) return [];
    return mutation("unchecked-store", choice, skips ? dropStatement(choice) : keepingBranch(choice, whenPresent));
  });
}

/** On a miss, a cache gets the variable before the variable gets its value. */
function earlyStores(dialect: Dialect): Mutation[] {
  return nullChoices(dialect).flatMap(({ value, whenMissing }) => {
    const creation = whenMissing.find((statement) => plainAssignment(effectOf(statement))?.target.text === value.text);
    const [store] = creation ? statementsAfter(creation) : [];
    if (!creation || !store || !stores(dialect, store, value)) return [];
    return mutation("early-store", store, reordering([creation, store], [store, creation]));
  });
}

export const nullElement: BugType = {
  name: "null-element",
  title: "Collection element null dereference",
  category: "value-flow",
  likelyForms: [],
  description:
    "A null or missing value is left in a collection or an array whose readers take every element to be present.",
  fits: isNullFailure,
  mutations: (dialect) => [evictions, filters, uncheckedStores, earlyStores].flatMap((find) => find(dialect)),
};
