import { variableAt } from "../../../rewriting/analysis/variables.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { argumentsOf, isSelf, lastName, ownerOf, receiverOf, spelling } from "../../../rewriting/tree/expressions.js";
import { parametersOf } from "../../../rewriting/tree/functions.js";
import { isReference, scoping } from "./scoping.js";

// Looks up the classes, fields and methods that a file declares. What other files declare stays unknown.

export function hasModifier(declaration: Code | undefined, modifier: string): boolean {
  return declaration?.part("modifiers")?.hasToken(modifier) ?? false;
}

/** The bodies of the classes around `code`, innermost first. */
export const bodiesAround = (code: Code): Code[] => code.ancestors.filter((ancestor) => ancestor.is("Members"));

/** The declaration, `new` expression or enum constant that a body belongs to. */
export function holderOf(body: Code): Code {
  return (body.is("enum_body_declarations") ? body.parent?.parent : body.parent) ?? body;
}

export function membersOf(type: Code): Code | undefined {
  const body = type.field("body");
  return body?.is("enum_body") ? body.part("Members") : body;
}

export const methodsOf = (body: Code): Code[] => body.parts.filter((member) => member.is("Function"));

export const isInInterface = (method: Code): boolean => method.parent?.is("interface_body") ?? false;

export function returnType(method: Code): string {
  return (method.field("type")?.text ?? "void") + (method.field("dimensions")?.text ?? "");
}

/** The type of one name in a declaration. Brackets may follow the name, as in `int sizes[]`. */
export function declaredType(declaration: Code, declarator: Code): string {
  const type = `${declaration.field("type")?.text}${declarator.field("dimensions")?.text ?? ""}`;
  return type.replace(/\s+/g, " ");
}

export interface JavaField {
  name: string;
  type: string;
  declaration: Code;
}

export function fieldsOf(body: Code): JavaField[] {
  const declarations = body.parts.filter((member) => member.is("field_declaration", "constant_declaration"));
  return declarations.flatMap((declaration) => {
    const declarators = declaration.parts.filter((part) => part.is("Declarator"));
    return declarators.map((each) => ({ name: each.name, type: declaredType(declaration, each), declaration }));
  });
}

/** Whether the class may have members that this file does not show. */
export function inherits(body: Code): boolean {
  const holder = holderOf(body);
  return !holder.is("Class") || holder.field("superclass") !== undefined;
}

/** The field that a bare name means at some place. Undefined if it may be an inherited one. */
export function findField(name: string, place: Code): JavaField | undefined {
  for (const body of bodiesAround(place)) {
    const field = fieldsOf(body).find((each) => each.name === name);
    if (field || inherits(body)) return field;
  }
  return undefined;
}

/** The text by which `this.x` and `x` compare equal. */
export const withoutSelf = (code: Code): string => spelling(code).replaceAll("this.", "");

/** The field that `x` or `this.x` means. */
export function fieldAt(code: Code): JavaField | undefined {
  const isBare = code.is("Name") && isReference(code) && !variableAt(scoping, code);
  return isBare || isSelf(ownerOf(code)) ? findField(lastName(code), code) : undefined;
}

export function findClass(name: string, place: Code): Code | undefined {
  return place.ancestors.flatMap((scope) => scope.parts).find((part) => part.is("Class") && part.name === name);
}

/** The method of this class that a call must mean. Overloads with equally many parameters are not told apart. */
export function calledIn(body: Code, call: Code): Code | undefined {
  const fits = (method: Code): boolean => {
    const parameters = parametersOf(method);
    return parameters.length === argumentsOf(call).length || parameters.at(-1)?.is("spread_parameter") === true;
  };
  const [method, ...others] = methodsOf(body).filter((each) => each.name === call.name && fits(each));
  return others.length === 0 ? method : undefined;
}

export const isOwnCall = (call: Code): boolean => !receiverOf(call) || isSelf(receiverOf(call));

export function allowsStaticMembers(body: Code): boolean {
  const holder = holderOf(body);
  if (!holder.is("class_declaration")) return holder.is("Class");
  return hasModifier(holder, "static") || (holder.parent?.is("program", "interface_body") ?? false);
}
