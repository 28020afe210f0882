import type { Code } from "../../../rewriting/code.js";
import type { Role, Scoping } from "../../../rewriting/scripting/dialect.js";
import { FUNCTIONS } from "../../../rewriting/scripting/shapes.js";

const READ: Role = { reads: true, writes: false };
const WRITE: Role = { reads: false, writes: true };

/** Whether `code` is a part of its parent that receives a value, if the parent does. */
function isInPattern(code: Code): boolean {
  const { parent } = code;
  if (parent?.is("object_pattern", "array_pattern", "rest_pattern", "parenthesized_expression", "non_null_expression"))
    return true;
  if (parent?.is("assignment_pattern", "object_assignment_pattern")) return code.fills("left");
  return parent?.is("pair_pattern") ? code.fills("value") : code.fills("pattern");
}

function blockOf(declaration: Code): Code {
  const parent = declaration.parent ?? declaration;
  return parent.is("export_statement", "switch_case", "switch_default") ? blockOf(parent) : parent;
}

const hoistedTo = (code: Code): Code => code.enclosing(...FUNCTIONS, "class_static_block", "program") ?? code;

function roleOf(name: Code): Role | undefined {
  let target = name;
  while (target.parent && isInPattern(target)) target = target.parent;
  const owner = target.parent ?? target;
  const declaring = (scope: Code | undefined, writes = true): Role => ({
    reads: false,
    writes,
    declares: scope ?? owner,
  });
  if (
    target.fills("name") &&
    owner.is("class_declaration", "function_declaration", "generator_function_declaration", "enum_declaration")
  )
    return declaring(blockOf(owner));
  if (target.fills("name") && owner.is("function_expression", "generator_function", "class")) return declaring(owner);
  if (name.is("type_identifier") || (owner.kind.startsWith("jsx_") && target.fills("name") && /^[a-z]/.test(name.text)))
    return undefined;
  if (owner.is("variable_declarator") && target.fills("name")) {
    const declaration = owner.parent ?? owner;
    return declaration.is("variable_declaration")
      ? declaring(hoistedTo(owner), !!owner.field("value"))
      : declaring(blockOf(declaration));
  }
  if (owner.is("formal_parameters")) return declaring(owner.parent);
  if (target.fills("parameter")) return declaring(owner);
  if (owner.is("for_in_statement") && target.fills("left")) {
    if (owner.hasToken("var")) return declaring(hoistedTo(owner));
    return owner.hasToken("let") || owner.hasToken("const") ? declaring(owner) : WRITE;
  }
  if (owner.is("assignment_expression") && target.fills("left")) return WRITE;
  return owner.is("update_expression") || (owner.is("augmented_assignment_expression") && target.fills("left"))
    ? { reads: true, writes: true }
    : READ;
}

export const scoping: Scoping = { roleOf, scopesOf: (name) => name.ancestors, hasDeclarations: true };
