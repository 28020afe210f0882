import { READ, type Role, type Scoping } from "../../../rewriting/analysis/variables.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { assignment, changedBy, signOf, unwrapped, userOf } from "../../../rewriting/tree/expressions.js";

/** Whether an identifier stands where a variable or a field could. */
export function isReference(name: Code): boolean {
  const { parent } = name;
  if (!parent || name.fills("name") || name.fills("field") || name.fills("key")) return false;
  if (parent.is("method_reference")) return parent.parts[0] === name;
  return !parent.is("Labeled", "Break", "Continue", "scoped_identifier");
}

function scopeOfDeclarator(declarator: Code): Code | undefined {
  const declaration = declarator.parent;
  if (declaration?.is("spread_parameter")) return declaration.parent?.parent;
  // All cases of a switch share one scope.
  const holder = declaration?.parent;
  return holder?.is("switch_block_statement_group") ? holder.parent : holder;
}

/** The scope in which this identifier declares a name, if it does. */
function scopeDeclaredBy(name: Code): Code | undefined {
  const { parent } = name;
  if (!parent) return undefined;
  if (parent.is("inferred_parameters")) return parent.parent;
  if (parent.is("Lambda")) return name.fills("parameters") ? parent : undefined;
  // The true scope of a pattern's variable follows the flow of control, and always lies within its block.
  const isPattern = parent.is("type_pattern", "record_pattern_component");
  if (isPattern || (parent.is("instanceof_expression") && name.fills("name"))) return parent.enclosing("Block");

  if (!name.fills("name")) return undefined;
  if (parent.is("formal_parameter", "resource")) return parent.parent?.parent;
  if (parent.is("catch_formal_parameter")) return parent.parent;
  if (parent.is("ForEach")) return parent;
  return parent.is("Declarator") ? scopeOfDeclarator(parent) : undefined;
}

function roleOf(name: Code): Role | undefined {
  const scope = scopeDeclaredBy(name);
  if (scope) {
    const hasNoValueYet = name.parent?.parent?.is("Declaration") && !assignment(name.parent);
    return { reads: false, writes: !hasNoValueYet, declares: scope };
  }
  if (!isReference(name)) return undefined;
  const user = userOf(name);
  const target = changedBy(user);
  if (!user || !target || unwrapped(target) !== name) return READ;
  return { reads: signOf(user) !== "=", writes: true };
}

export const scoping: Scoping = {
  roleOf,
  scopesOf: (name) => name.ancestors,
  outermost: ["Function", "Lambda", "Block"],
  hasDeclarations: true,
  // Until a local is declared, its name may mean a field.
  startsAtDeclaration: true,
  isHoisted: () => false,
};
