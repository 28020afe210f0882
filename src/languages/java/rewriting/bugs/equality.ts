import { copyingOneSide, stemOf } from "../../../../rewriting/bugs/identical-comparison.js";
import { hashedClasses } from "../../../../rewriting/bugs/inconsistent-hashcode.js";
import { type Mutation, mutation, replaceExpression, replaceHeader } from "../../../../rewriting/bugs/mutation.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import {
  type Assignment,
  argumentsOf,
  assignment,
  calleeOf,
  isConstant,
  receiverOf,
} from "../../../../rewriting/tree/expressions.js";
import { bodyOf, parametersOf, siblingMethods } from "../../../../rewriting/tree/functions.js";
import { effectOf } from "../../../../rewriting/tree/statements.js";
import { angled, typeParametersOf } from "../generics.js";
import { mixingIn } from "../hashing.js";
import { erased, typeOf } from "../types.js";
import { fallsBackToIdentity, headerAfter, stateIn } from "../value-classes.js";

// The forms of shared bug types about equality that only Java has.

/** `builder.append(x, other.x)`, on an `EqualsBuilder` or a `CompareToBuilder`. */
export function builderComparisons(dialect: Dialect): Mutation[] {
  return dialect.root.all("Call").flatMap((call) => {
    const builder = call.name === "append" && argumentsOf(call).length === 2 ? receiverOf(call) : undefined;
    const compares = /^(?:new )?(?:Equals|CompareTo)Builder\b/.test(typeOf(builder) ?? builder?.text ?? "");
    return compares ? copyingOneSide(dialect, call, argumentsOf(call)) : [];
  });
}

/** The classes that a parameter is cast to or tested for. */
function narrowedTo(method: Code, parameter: string): string[] {
  const casts = method.all("Cast").filter((cast) => cast.field("value")?.text === parameter);
  const tests = method.all("instanceof_expression").filter((test) => test.field("left")?.text === parameter);
  const types = [...casts.map((cast) => cast.field("type")), ...tests.map((test) => test.field("right"))];
  return types.map((type) => erased(type?.text ?? ""));
}

/** `equals` takes its own class in place of `Object`, and so overloads the method that it was meant to override. */
export function overloadedEquals({ valueClasses }: Dialect): Mutation[] {
  return (valueClasses?.all() ?? []).flatMap(({ owner, equals }) => {
    const [parameter] = equals ? parametersOf(equals) : [];
    const type = parameter?.field("type");
    if (!equals || !parameter || !type || !fallsBackToIdentity(equals)) return [];
    const isOverloadedAlready = siblingMethods(equals).filter(({ name }) => name === "equals").length > 1;
    // The body stays as it is, so it must cast to the class itself and to nothing else.
    const classes = narrowedTo(equals, parameter.name);
    if (isOverloadedAlready || classes.length === 0 || classes.some((name) => name !== owner.name)) return [];

    const ownType = owner.name + angled(typeParametersOf(owner).map(() => "?"));
    const text = headerAfter(equals, type.replacedBy(ownType));
    return mutation("overload", equals, replaceHeader(equals, { name: "equals", text }));
  });
}

/** The hash takes in `super.hashCode()`, which goes by identity. It becomes the seed of the hash, or one more term. */
export function superHashes(dialect: Dialect): Mutation[] {
  return hashedClasses(dialect).flatMap(({ hash }) => {
    if (hash.has("super") || !fallsBackToIdentity(hash)) return [];
    const starts = bodyOf(hash).flatMap(
      (statement) => (statement.is("Declaration") && assignment(effectOf(statement))) || [],
    );
    const isAccumulated = ({ target }: Assignment): boolean =>
      new RegExp(`\\b${target.text} [+^|]?= `).test(hash.text.slice(target.end - hash.start));
    const seed = starts.find((start) => isConstant(start.value) && isAccumulated(start))?.value;
    const change = seed ? replaceExpression(seed, "super.hashCode()") : mixingIn(hash, "super.hashCode()");
    return mutation("super-hash", hash, change);
  });
}

/** `equals` ignores the case of a field whose case the hash heeds. */
export function caseBlindEquals(dialect: Dialect): Mutation[] {
  return hashedClasses(dialect).flatMap(({ equals, hash }) => {
    if (hash.text.includes("Case(")) return [];
    const hashed = stateIn(hash).map(stemOf);
    return equals.all("Call").flatMap((call) => {
      const name = calleeOf(call);
      const values = [receiverOf(call) ?? call, ...argumentsOf(call)];
      const field = values.find((value) => typeOf(value) === "String" && hashed.includes(stemOf(value)));
      if (name?.text !== "equals" || !field) return [];
      const comparesOneField = values.every((value) => !value.is("Call") && stemOf(value) === stemOf(field));
      const buggy = call.edited(name.replacedBy("equalsIgnoreCase"));
      return comparesOneField ? mutation("case-blind-equals", call, replaceExpression(call, buggy)) : [];
    });
  });
}
