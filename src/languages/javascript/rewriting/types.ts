import { type Code, covers, type Span, unwrapped } from "../../../rewriting/code.js";
import type { Cut, Types, Variable } from "../../../rewriting/scripting/dialect.js";
import { asMarker } from "../../../rewriting/scripting/dual.js";
import {
  armsOf,
  assignment,
  binary,
  calleeOf,
  functionOf,
  isComparison,
  lastName,
  negated,
  ownerOf,
  STRINGS,
} from "../../../rewriting/scripting/shapes.js";
import { initialValue, variableAt } from "../../../rewriting/scripting/variables.js";
import { type Narrowing, narrowingsNear, rootOf, usesAfter } from "./narrowing.js";
import { scoping } from "./scoping.js";

// There is no type checker here: a type is known where the file spells it out, or where a literal or an operator tells.

const MOST_STEPS = 6;

export const isPrimitive = (type: string | undefined): boolean => /^(number|string|boolean|any)$/.test(type ?? "");

/** An annotation that can be copied to another place. */
function written(annotation: Code | undefined): string | undefined {
  const type = annotation?.is("type_annotation") ? annotation.parts[0] : annotation;
  if (type?.kind.startsWith("type_predicate")) return "boolean";
  return type && !/\n|\b(this|typeof|asserts|const|never)\b/.test(type.text) ? type.text : undefined;
}

function declaredType(variable: Variable, steps: number): string | undefined {
  const declaration = variable.uses.find((use) => use.declares)?.code.parent;
  const own = declaration?.is("required_parameter", "optional_parameter", "variable_declarator")
    ? declaration
    : undefined;
  if (own?.field("type")) {
    const type = written(own.field("type"));
    return type && own.is("optional_parameter") && type !== "any"
      ? `${type.includes("=>") ? `(${type})` : type} | undefined`
      : type;
  }
  if (declaration?.is("for_in_statement")) {
    if (declaration.operator === "in") return undefined;
    const list = valueType(declaration.field("right"), steps + 1);
    return list === "any" ? list : /^(?:readonly )?([\w.]+)\[\]$/.exec(list ?? "")?.[1];
  }
  const value = own?.is("required_parameter") ? own.field("value") : own && initialValue(variable);
  // A constant has the type of its one value, which a use may depend on.
  return value?.is("string") && own?.parent?.text.startsWith("const") ? undefined : valueType(value, steps + 1);
}

/** The declared type of a field, or the result of a method or function, of this file. */
function memberType(code: Code, field: "type" | "return_type"): string | undefined {
  const isOwn = ownerOf(code)?.is("this");
  if (!isOwn && (!code.is("identifier") || variableAt(scoping, code))) return undefined;
  const members =
    (isOwn ? code.enclosing("class_body") : code.ancestors.at(-1))?.parts.map(
      (part) => part.field("declaration") ?? part,
    ) ?? [];
  const [only, ...overloads] = members.filter((member) => member.name === lastName(code));
  if (!only || overloads.length > 0 || only.field("type_parameters") || only.hasToken("?") || only.hasToken("get"))
    return undefined;
  return written(only.field(field));
}

function valueType(expression: Code | undefined, steps: number): string | undefined {
  if (!expression || steps > MOST_STEPS) return undefined;
  const code = unwrapped(expression);
  const inner = (part: Code | undefined): string | undefined => valueType(part, steps + 1);
  const common = (parts: (Code | undefined)[]): string | undefined =>
    new Set(parts.map(inner)).size === 1 ? inner(parts[0]) : undefined;
  const [marker, joint, variable] = [asMarker(code), binary(code), variableAt(scoping, code)];
  if (marker) return common([marker.buggy, marker.fixed]);
  if (variable) return isNarrowedAt(variable, code, steps) ? undefined : declaredType(variable, steps);
  if (code.is("number") && !code.text.endsWith("n")) return "number";
  if (code.is(...STRINGS)) return "string";
  if (code.is("true", "false") || negated(code) || isComparison(code) || /^in/.test(joint?.operator ?? ""))
    return "boolean";
  if (code.is("as_expression")) return written(code.parts[1]);
  if (code.is("ternary_expression"))
    return armsOf(code).some((arm) => arm.is("string")) ? undefined : common(armsOf(code));
  if (joint)
    return joint.operator === "+" && code.parts.some((part) => inner(part) === "string")
      ? "string"
      : isPrimitive(common(code.parts))
        ? common(code.parts)
        : undefined;
  if (code.is("new_expression"))
    return code.field("type_arguments") ? `${calleeOf(code)?.text}${code.field("type_arguments")?.text}` : undefined;
  if (
    code.is("object") &&
    code.parts.length > 0 &&
    code.parts.every((part) => part.is("shorthand_property_identifier") && inner(part))
  )
    return `{ ${code.parts.map((part) => `${part.text}: ${inner(part)}`).join("; ")} }`;
  if (
    /^(Math\.\w+|Number|parseInt|parseFloat)$/.test(calleeOf(code)?.text ?? "") ||
    (lastName(code) === "length" && ownerOf(code))
  )
    return "number";
  if (code.is("call_expression")) return memberType(calleeOf(code) ?? code, "return_type");
  if (ownerOf(code)?.is("this"))
    return narrowingsNear(code).some(({ subject }) => subject.text === code.text) &&
      !isPrimitive(memberType(code, "type"))
      ? undefined
      : memberType(code, "type");
  return ownerOf(code) && inner(ownerOf(code)) === "any" ? "any" : undefined;
}

export const isWord = (value: Code): boolean =>
  value.is("string") || (value.is("ternary_expression") && armsOf(value).some(isWord));

function narrowingsOf(variable: Variable, steps = 0): Narrowing[] {
  const type = declaredType(variable, steps + 1);
  if (isPrimitive(type)) return [];
  const all = narrowingsNear(variable.scope).filter(({ subject }) => variableAt(scoping, rootOf(subject)) === variable);
  // A first value narrows a union too, and gives a constant the type of its literals.
  const declared = variable.uses[0]?.code;
  const value = initialValue(variable);
  return declared && value && (type ? type.includes("|") : isWord(value))
    ? [{ at: declared, subject: declared }, ...all]
    : all;
}

const isNarrowedAt = (variable: Variable, place: Span, steps = 0): boolean =>
  narrowingsOf(variable, steps).some(({ at }) => at.end <= place.start);

function ofResult(cut: Cut): string | undefined {
  const [first] = cut.nodes;
  const fn = functionOf(first);
  const [output, ...others] = cut.outputs;
  if (cut.yields) return undefined;
  if (cut.form === "call") return fn?.field("return_type") ? "void" : undefined;
  if (cut.form === "assign") return output && others.length === 0 ? declaredType(output, 0) : undefined;
  if (cut.form === "value" && !first.parent?.is("return_statement")) {
    const target = assignment(first.parent)?.value === first ? first.parent?.field("type") : undefined;
    return written(target) ?? valueType(first, 0);
  }
  const type = written(fn?.field("return_type"));
  return fn?.hasToken("async") ? undefined : type;
}

export const TYPES: Types = {
  isChecked: true,
  ofValue: (expression) => valueType(expression, 0),
  ofVariable: (variable, place) => (isNarrowedAt(variable, place) ? undefined : declaredType(variable, 0)),
  ofResult,
  narrows(condition) {
    const fn = functionOf(condition) ?? condition;
    const isCompared = (use: Code): boolean => !!use.parent && isComparison(use.parent);
    return narrowingsNear(condition)
      .filter(({ at, subject }) => covers(condition, at) && !isPrimitive(valueType(subject, 0)))
      .some((narrowing) => usesAfter(narrowing, fn).some((use) => !(isCompared(use) && covers(condition, use))));
  },
  isNarrowed: (variable) => narrowingsOf(variable).length > 0,
};
