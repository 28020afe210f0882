import { type Code, covers } from "../../../rewriting/code.js";
import type { Role, Scoping } from "../../../rewriting/scripting/dialect.js";
import { BINARIES, COMPREHENSIONS } from "../../../rewriting/scripting/shapes.js";

const LOOPING = [...COMPREHENSIONS, "generator_expression"];
const PATTERNS = ["pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"];
/** The grammar reads these as expressions where they follow `as` or `del`. */
const GROUPS = ["tuple", "list", "expression_list", "parenthesized_expression", "list_splat"];

/** Defaults, annotations and a comprehension's first iterable are evaluated outside the scope that they are written in. */
function isWithin(scope: Code, name: Code): boolean {
  if (scope.is(...LOOPING)) return !covers(scope.part("for_in_clause")?.field("right") ?? { start: 0, end: 0 }, name);
  return scope.is("function_definition", "lambda", "class_definition") && covers(scope.field("body") ?? scope, name);
}

function scopesOf(name: Code): Code[] {
  const scopes = name.ancestors.filter((scope) => isWithin(scope, name));
  const visible = scopes.filter((scope, index) => index === 0 || !scope.is("class_definition"));
  const global = visible.findIndex((scope) => isDeclaredAs("global_statement", scope, name));
  return global < 0 ? visible : visible.slice(0, global);
}

function isDeclaredAs(kind: string, scope: Code, name: Code): boolean {
  return (
    /\b(global|nonlocal) /.test(scope.text) &&
    scope
      .all(kind)
      .some(
        (each) => each.enclosing("function_definition") === scope && each.parts.some(({ text }) => text === name.text),
      )
  );
}

function binding(name: Code, role: Role, skipped: string[] = []): Role {
  const scope = name.ancestors.find((each) => isWithin(each, name) && !each.is(...skipped));
  const isShared = scope && ["global_statement", "nonlocal_statement"].some((kind) => isDeclaredAs(kind, scope, name));
  return scope && !isShared ? { ...role, declares: scope } : role;
}

function importRole(name: Code, statement: Code): Role | undefined {
  const path = name.parent;
  const isBound =
    name.fills("alias") || (path?.parent === statement && path.parts[0] === name && !path.fills("module_name"));
  return isBound ? binding(name, { reads: false, writes: true }) : undefined;
}

function roleOf(name: Code): Role | undefined {
  const write = { reads: false, writes: true };
  const { parent } = name;
  if (!parent || name.fills("attribute") || parent.is("global_statement", "nonlocal_statement")) return undefined;
  if (parent.is("keyword_argument") && name.fills("name")) return undefined;
  if (parent.is("dotted_name", "aliased_import")) {
    const statement = name.enclosing("import_statement", "import_from_statement");
    return statement ? importRole(name, statement) : { reads: true, writes: false };
  }
  if (name.fills("name") && parent.is("function_definition", "class_definition")) return binding(name, write);
  if (name.fills("name") && parent.is("named_expression")) return binding(name, write, LOOPING);

  let target = name;
  while (target.parent?.is(...PATTERNS, ...GROUPS)) target = target.parent;
  const owner = target.parent ?? target;
  const parameter = /parameter$/.test(owner.kind) && owner.parts[0] === target ? owner : target;
  if (parameter.parent?.is("parameters", "lambda_parameters"))
    return { ...write, declares: parameter.parent.parent ?? parameter };
  if (owner.is("delete_statement")) return binding(name, { reads: true, writes: true, erases: true });
  if (owner.is("as_pattern_target"))
    return binding(name, { ...write, erases: !!owner.parent?.parent?.kind.startsWith("except") });
  if (!target.fills("left") || owner.is(...BINARIES)) return { reads: true, writes: false };
  if (owner.is("for_in_clause")) return { ...write, declares: owner.parent ?? owner };
  // An annotation alone gives no value.
  return binding(name, { reads: owner.is("augmented_assignment"), writes: owner.field("right") !== undefined });
}

export const scoping: Scoping = { roleOf, scopesOf, hasDeclarations: false };
