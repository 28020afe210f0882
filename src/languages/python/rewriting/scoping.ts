import { READ, type Role, type Scoping, WRITE } from "../../../rewriting/analysis/variables.js";
import { covers } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import type { Selector } from "../../../rewriting/tree/grammar.js";

const COMPREHENSIONS: Selector[] = ["Comprehension", "Generator"];
const PATTERNS: Selector[] = [
  "pattern_list",
  "tuple_pattern",
  "list_pattern",
  "list_splat_pattern",
  "dictionary_splat_pattern",
];
/** The grammar reads these as expressions even where they are targets, after `as` or `del`. */
const GROUPS: Selector[] = ["tuple", "list", "expression_list", "parenthesized_expression", "list_splat"];

/** Defaults, annotations and a comprehension's first iterable are evaluated outside the scope that they are written in. */
function isEvaluatedIn(scope: Code, name: Code): boolean {
  if (scope.is(...COMPREHENSIONS)) {
    const firstIterable = scope.part("ForEach")?.field("right");
    return !firstIterable || !covers(firstIterable, name);
  }
  return scope.is("Function", "Lambda", "Class") && covers(scope.field("body") ?? scope, name);
}

/** Whether the scope has a `global` or a `nonlocal` statement for the name. */
function isDeclaredBy(keyword: "global" | "nonlocal", scope: Code, name: Code): boolean {
  if (!scope.text.includes(`${keyword} `)) return false;
  const statements = scope.all(`${keyword}_statement`).filter((each) => each.enclosing("Function") === scope);
  return statements.some(({ parts }) => parts.some(({ text }) => text === name.text));
}

function scopesOf(name: Code): Code[] {
  const around = name.ancestors.filter((scope) => isEvaluatedIn(scope, name));
  // The names of a class are not seen from the functions in it.
  const visible = around.filter((scope, index) => index === 0 || !scope.is("Class"));
  const firstGlobal = visible.findIndex((scope) => isDeclaredBy("global", scope, name));
  return firstGlobal < 0 ? visible : visible.slice(0, firstGlobal);
}

/** A role that binds the name in its innermost scope, unless that scope hands the name on to an outer one. */
function binding(name: Code, role: Role, skipped: Selector[] = []): Role {
  const scope = name.ancestors.find((each) => isEvaluatedIn(each, name) && !each.is(...skipped));
  if (!scope || isDeclaredBy("global", scope, name) || isDeclaredBy("nonlocal", scope, name)) return role;
  return { ...role, declares: scope };
}

/** An import binds its alias, or else the first name of what it imports. */
function roleInImport(name: Code, statement: Code): Role | undefined {
  const path = name.parent;
  const startsImported = path?.parent === statement && path.parts[0] === name && !path.fills("module_name");
  return name.fills("alias") || startsImported ? binding(name, WRITE) : undefined;
}

/** The role of a name that may be a target, alone or within a pattern such as `a, (b, *c)`. */
function roleAsTarget(name: Code): Role {
  let target = name;
  while (target.parent?.is(...PATTERNS, ...GROUPS)) target = target.parent;
  const owner = target.parent ?? target;

  const isNameOfParameter = owner.type.endsWith("parameter") && owner.parts[0] === target;
  const list = (isNameOfParameter ? owner : target).parent;
  if (list?.is("parameters", "lambda_parameters")) return { ...WRITE, declares: list.parent ?? list };
  if (owner.is("Delete")) return binding(name, { reads: true, writes: true, erases: true });
  if (owner.is("as_pattern_target")) {
    return binding(name, { ...WRITE, erases: owner.parent?.parent?.is("Handler") ?? false });
  }
  if (!target.fills("left") || owner.is("Binary")) return READ;
  if (owner.is("for_in_clause")) return { ...WRITE, declares: owner.parent ?? owner };
  // An annotation alone gives no value.
  return binding(name, { reads: owner.is("augmented_assignment"), writes: owner.field("right") !== undefined });
}

function roleOf(name: Code): Role | undefined {
  const { parent } = name;
  if (!parent || name.fills("attribute") || parent.is("global_statement", "nonlocal_statement")) return undefined;
  if (parent.is("dotted_name", "aliased_import")) {
    const statement = name.enclosing("Import");
    return statement ? roleInImport(name, statement) : READ;
  }
  if (name.fills("name")) {
    if (parent.is("KeywordArgument")) return undefined;
    if (parent.is("Function", "Class")) return binding(name, WRITE);
    if (parent.is("named_expression")) return binding(name, WRITE, COMPREHENSIONS);
  }
  return roleAsTarget(name);
}

export const scoping: Scoping = {
  roleOf,
  scopesOf,
  outermost: ["Function"],
  hasDeclarations: false,
  startsAtDeclaration: false,
  isHoisted: () => false,
};
