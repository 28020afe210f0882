import type { Splice } from "../syntax.js";
import { BLOCKS, between, type Code, covers, inserting, isLiteral, withParentheses } from "./code.js";
import { coreOf, isOpen, isValue, statementAround, varies } from "./cuts.js";
import { lifted, startWithComments } from "./extract.js";
import { shown } from "./marker.js";
import { findField } from "./members.js";
import { nounOf, subjectsOf, topicsOf, typeNoun } from "./naming/nouns.js";
import { flagNames } from "./naming/predicates.js";
import { freeLocalName, pairs } from "./naming/words.js";
import { isCarrier, isPath, isScaffold, makesScaffold, work } from "./scaffolding.js";
import { edited, remoteness, type Spot } from "./spots.js";
import { hanging, local, marginAt } from "./style.js";
import { isPrimitive, typeOf, valueType } from "./types.js";
import { isMovable, isOverwrite, isReference, isWrite, type Variable, variableAt, variablesOf } from "./variables.js";

export type Typed = Variable & { type: string };

/** A value that a local variable holds, or could hold. */
export interface Value {
  expression: Code;
  score: number;
  declared(): { spot: Spot; variable: Typed } | undefined;
}

const acts = (code: Code): boolean =>
  code.all("method_invocation", "object_creation_expression", "assignment_expression", "update_expression").length > 0;

/** Whether evaluating `code` neither fails nor matters, and gives the same before and after `moved`. */
function isInert(code: Code, moved: Code): boolean {
  if (isLiteral(code) || code.is("this", "super") || /type/.test(code.kind)) return true;
  if (!code.is("identifier")) return false;
  if (!isReference(code) || isOverwrite(code)) return true;
  if (!variableAt(code))
    return (findField(code.text, code)?.declaration.has("final") ?? /^[A-Z]/.test(code.text)) || !acts(moved);
  return !moved.all("identifier").some((other) => other.text === code.text && isWrite(other));
}

function comesFirstIn(parent: Code, code: Code, moved: Code): boolean {
  const earlier = parent.parts.filter((part) => part.end <= code.start && !part.is("modifiers", "dimensions"));
  if (parent.is("binary_expression") && earlier[0]) {
    // The left operand is unboxed or printed before the right one is evaluated.
    const isPlain = isPrimitive(typeOf(earlier[0])) || typeOf(earlier[0]) === "String" || earlier[0].is("null_literal");
    return isPlain && !/&&|\|\|/.test(parent.operator) && isInert(earlier[0], moved);
  }
  if (parent.is("ternary_expression", "if_statement", "switch_expression")) return code.fills("condition");
  if (parent.is("enhanced_for_statement")) return code.fills("value");
  if (parent.is("assignment_expression") && earlier[0] && parent.operator === "=") {
    return [earlier[0]]
      .flatMap((target) => (target.text.startsWith("this.") ? [] : target))
      .every((target) => isInert(target, moved));
  }
  const isStrict =
    /^(expression|return|throw)_statement$|^(binary|unary|parenthesized|cast|instanceof|assignment|object_creation)_expression$/.test(
      parent.kind,
    ) ||
    parent.is(
      "local_variable_declaration",
      "variable_declarator",
      "method_invocation",
      "argument_list",
      "array_access",
      "field_access",
    );
  const isUnboxed = (part: Code): boolean =>
    /^(Integer|Long|Boolean|Character|Double|Float|Short|Byte)$/.test(typeOf(part) ?? "");
  return isStrict && earlier.every((part) => isInert(part, moved) && !isUnboxed(part));
}

/** Whether `moved` may be evaluated just before the statement instead of at `place`, or the other way round. */
export function isLeading(place: Code, statement: Code, moved: Code): boolean {
  return (
    covers(statement, place) &&
    [place, ...between(place, statement)].every((code) => code.parent && comesFirstIn(code.parent, code, moved))
  );
}

export function declaringBefore(statement: Code, declaration: string): Splice {
  const margin = marginAt(statement.source, statement.start);
  return inserting(startWithComments(statement), hanging(`${declaration}\n`, margin) + margin);
}

/** Whether a statement can be put before this one, on a line of its own. */
export function isListed(statement: Code): boolean {
  const { source, start } = statement;
  const startsLine = source.slice(source.lastIndexOf("\n", start) + 1, start).trim() === "";
  return startsLine && !!statement.parent?.is(...BLOCKS) && !statement.is("explicit_constructor_invocation");
}

/** A local that has a statement to itself, and that the buggy twin reads. */
export function isPlainLocal(spot: Spot, variable: Variable): variable is Typed {
  const { declaration, initializer, uses } = variable;
  return (
    declaration.is("local_variable_declaration") &&
    declaration.parts.filter((part) => part.is("variable_declarator")).length === 1 &&
    isListed(declaration) &&
    isOpen(spot, declaration) &&
    !initializer?.is("array_initializer") &&
    !declaration.text.includes("@") &&
    uses.some((use) => !spot.draft.isHidden(use)) &&
    isMovable(variable, spot.method)
  );
}

function hoisted(spot: Spot, code: Code, statement: Code, type: string): ReturnType<Value["declared"]> {
  const noun = nounOf(code) || typeNoun(type) || "value";
  const name = freeLocalName(spot, [
    ...(type === "boolean" && !isPath(code) ? flagNames(code, topicsOf(spot)) : [noun]),
    ...pairs(isPath(code) ? ["current", "own"] : [...subjectsOf([code]), "actual", "effective"], [noun]),
  ]);
  if (!name) return undefined;
  const declaration = local(spot.draft.style, type, name, lifted(spot.draft.text, code));
  const next = edited(spot, [declaringBefore(statement, declaration), withParentheses(code).replacedBy(name)]);
  const variable = variablesOf(next.method).find((each) => each.name === name);
  return variable && isPlainLocal(next, variable) ? { spot: next, variable } : undefined;
}

function hoistable(spot: Spot, code: Code): Value[] {
  const isField = code.is("identifier") && varies(code) && !isWrite(code) && !variableAt(code);
  const statement = isField || isValue(code) ? statementAround(code) : undefined;
  if (!statement || !isListed(statement) || !isOpen(spot, code) || coreOf(statement) === shown(code)) return [];
  if (isField && statement.all("identifier").filter(({ text }) => text === code.text).length > 1) return [];
  const type = isField ? typeOf(code) : valueType(code);
  if (!type || statement.is("throw_statement") || !isLeading(code, statement, code) || code.parent?.operator === "!")
    return [];
  if (makesScaffold(code) || isCarrier(type, code) || (!isField && isPath(code) && !code.text.endsWith(".length")))
    return [];
  // A flag is a poor thing to hand around, and half of a condition is poorer still.
  const substance =
    type !== "boolean" ? Math.min(2, work([code])) : withParentheses(code).parent?.is("binary_expression") ? -4 : -2;
  return [
    {
      expression: code,
      score: substance - remoteness(spot, statement) / 2,
      declared: () => hoisted(spot, code, statement, type),
    },
  ];
}

export function valuesOf(spot: Spot): Value[] {
  const held = variablesOf(spot.method).flatMap((variable): Value[] => {
    if (!variable.initializer || isScaffold(variable) || !isPlainLocal(spot, variable)) return [];
    const distance = Math.min(...[variable.declaration, ...variable.uses].map((code) => remoteness(spot, code)));
    return [
      {
        expression: variable.initializer,
        score: (variable.type === "boolean" ? 0 : 2.5) - distance / 2,
        declared: () => ({ spot, variable }),
      },
    ];
  });
  return [...held, ...(spot.method.field("body")?.all() ?? []).flatMap((code) => hoistable(spot, code))];
}
