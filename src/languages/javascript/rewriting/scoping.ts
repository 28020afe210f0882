// Says whether each name in JavaScript declares, reads or writes a variable, and in which scope.
import { READ, type Role, type Scoping, WRITE } from "../../../rewriting/analysis/variables.js";
import type { Code } from "../../../rewriting/tree/code.js";

/** Whether `code` is a part of its parent that receives a value, if the parent does. */
function isInPattern(code: Code): boolean {
  const { parent } = code;
  if (parent?.is("object_pattern", "array_pattern", "rest_pattern", "Parenthesized", "Cast")) return true;
  if (parent?.is("assignment_pattern", "object_assignment_pattern")) return code.fills("left");
  return parent?.is("pair_pattern") ? code.fills("value") : code.fills("pattern");
}

/** The scope of a `let`, a `const`, a class or a function. All cases of a switch share one. */
function blockOf(declaration: Code): Code {
  const parent = declaration.parent ?? declaration;
  return parent.is("export_statement", "switch_case", "switch_default") ? blockOf(parent) : parent;
}

/** The scope of a `var`. */
const hoistedTo = (code: Code): Code => code.enclosing("Function", "class_static_block", "program") ?? code;

const declaring = (scope: Code): Role => ({ ...WRITE, declares: scope });

/** The role of the name of a function, a class or an enum. */
function roleAsDefinition(definition: Code): Role | undefined {
  if (
    definition.is("class_declaration", "function_declaration", "generator_function_declaration", "enum_declaration")
  ) {
    return declaring(blockOf(definition));
  }
  // The name of an expression is seen only within it.
  return definition.is("function_expression", "generator_function", "class") ? declaring(definition) : undefined;
}

function roleInDeclarator(declarator: Code): Role {
  const declaration = declarator.parent ?? declarator;
  if (!declaration.is("variable_declaration")) return declaring(blockOf(declaration));
  // `let x;` sets its variable to undefined, and `var x;` does nothing.
  return { ...declaring(hoistedTo(declarator)), writes: declarator.field("value") !== undefined };
}

function roleInLoopHead(loop: Code): Role {
  if (loop.hasToken("var")) return declaring(hoistedTo(loop));
  return loop.hasToken("let") || loop.hasToken("const") ? declaring(loop) : WRITE;
}

function roleOf(name: Code): Role | undefined {
  let target = name;
  while (target.parent && isInPattern(target)) target = target.parent;
  const owner = target.parent ?? target;

  const asDefinition = target.fills("name") ? roleAsDefinition(owner) : undefined;
  if (asDefinition) return asDefinition;
  const isHtmlTag = owner.type.startsWith("jsx_") && target.fills("name") && /^[a-z]/.test(name.text);
  if (name.is("type_identifier") || isHtmlTag) return undefined;
  if (owner.is("Parameters")) return declaring(owner.parent ?? owner);
  if (target.fills("parameter")) return declaring(owner);
  if (owner.is("Update")) return { reads: true, writes: true };
  if (!target.fills("left")) return READ;

  if (owner.is("Declarator")) return roleInDeclarator(owner);
  if (owner.is("ForEach")) return roleInLoopHead(owner);
  if (owner.is("Assignment")) return { reads: owner.is("augmented_assignment_expression"), writes: true };
  return READ;
}

export const scoping: Scoping = {
  roleOf,
  scopesOf: (name) => name.ancestors,
  // A block or a loop at the top of a file has variables of its own too.
  outermost: ["Function", "Loop", "statement_block", "class"],
  hasDeclarations: true,
  startsAtDeclaration: false,
  isHoisted: ({ scope, uses }) =>
    scope.is("Function") || uses.some(({ code }) => code.parent?.is("function_declaration")),
};
