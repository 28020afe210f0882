import type { Splice } from "../syntax.js";
import { type Code, inserting, METHODS } from "./code.js";
import { hanging, marginAt } from "./style.js";

const TYPES = ["class_declaration", "enum_declaration", "interface_declaration", "record_declaration"];
const BODIES = ["class_body", "enum_body_declarations", "interface_body"];

export interface Field {
  name: string;
  type: string;
  declaration: Code;
}

/** The bodies of the classes around `code`, innermost first. */
export const bodiesAround = (code: Code): Code[] => code.ancestors.filter((ancestor) => ancestor.is(...BODIES));

/** The declaration, `new` expression or enum constant that a body belongs to. */
export function ownerOf(body: Code): Code {
  return (body.is("enum_body_declarations") ? body.parent?.parent : body.parent) ?? body;
}

export function bodyOf(type: Code): Code | undefined {
  const body = type.field("body");
  return body?.is("enum_body") ? body.part("enum_body_declarations") : body;
}

export const methodsOf = (body: Code): Code[] => body.parts.filter((member) => member.is(...METHODS));

export function parametersOf(method: Code): Code[] {
  return method.field("parameters")?.parts.filter((part) => part.is("formal_parameter", "spread_parameter")) ?? [];
}

export function returnType(method: Code): string {
  return (method.field("type")?.text ?? "void") + (method.field("dimensions")?.text ?? "");
}

export function declaredType(declaration: Code, declarator: Code): string {
  return `${declaration.field("type")?.text}${declarator.field("dimensions")?.text ?? ""}`.replace(/\s+/g, " ");
}

export function fieldsOf(body: Code): Field[] {
  return body.parts
    .filter((member) => member.is("field_declaration", "constant_declaration"))
    .flatMap((declaration) =>
      declaration.parts
        .filter((part) => part.is("variable_declarator"))
        .map((declarator) => ({ name: declarator.name, type: declaredType(declaration, declarator), declaration })),
    );
}

/** Whether the class may have members that this file does not show. */
export function inherits(body: Code): boolean {
  const owner = ownerOf(body);
  return !owner.is(...TYPES) || owner.field("superclass") !== undefined;
}

export function findField(name: string, from: Code): Field | undefined {
  for (const body of bodiesAround(from)) {
    const field = fieldsOf(body).find((each) => each.name === name);
    if (field || inherits(body)) return field;
  }
  return undefined;
}

export function findType(name: string, from: Code): Code | undefined {
  return from.ancestors.flatMap((scope) => scope.parts).find((part) => part.is(...TYPES) && part.name === name);
}

/** The method that a call on an object of this class must mean. Overloads of one arity are not told apart. */
export function calledIn(body: Code, call: Code): Code | undefined {
  const [method, ...others] = methodsOf(body).filter(
    (each) =>
      each.name === call.name &&
      (parametersOf(each).length === call.arguments.length || parametersOf(each).at(-1)?.is("spread_parameter")),
  );
  return others.length === 0 ? method : undefined;
}

export const isOwnCall = (call: Code): boolean => call.field("object")?.is("this") ?? true;

export function ownCallee(call: Code): Code | undefined {
  const [body] = bodiesAround(call);
  return body && isOwnCall(call) ? calledIn(body, call) : undefined;
}

export const inInterface = (method: Code): boolean => method.parent?.is("interface_body") ?? false;

export function allowsStaticMembers(body: Code): boolean {
  const owner = ownerOf(body);
  if (!owner.is(...TYPES)) return false;
  return !owner.is("class_declaration") || owner.has("static") || !!owner.parent?.is("program", "interface_body");
}

/** Where `code` ends, with the comment on its last line. */
export function endWithComment(code: Code): number {
  return code.end + (/^[ \t]*\/\/.*/.exec(code.source.slice(code.end, code.end + 400))?.[0].length ?? 0);
}

export function addingAfter(member: Code, members: string[], like: Code = member): Splice {
  const text = members.map((each) => `\n\n${each}`).join("");
  return inserting(endWithComment(member), hanging(text, marginAt(like.source, like.start)));
}
