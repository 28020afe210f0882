import {
  declaredAt,
  READ,
  type Role,
  type Scoping,
  type Variable,
  WRITE,
} from "../../../rewriting/analysis/variables.js";
import { covers } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { userOf } from "../../../rewriting/tree/expressions.js";
import type { Selector } from "../../../rewriting/tree/grammar.js";
import { statementsBefore } from "../../../rewriting/tree/statements.js";
import { BUG } from "../../../rewriting/twins/marker-name.js";
import { asMarker } from "../../../rewriting/twins/markers.js";
import { namesOfSpec, specsOf } from "./package.js";
import { literalType, shapeOf } from "./types/shapes.js";

const CASES: Selector[] = ["expression_case", "default_case", "type_case", "communication_case"];
const SCOPES: Selector[] = ["block", "If", "Loop", "Switch", "Function", ...CASES];
const SPECS: Selector[] = ["var_spec", "var_group_spec", "const_spec"];
/** These give values to the names on their left, and declare them if their sign is `:=`. */
const BINDERS: Selector[] = [
  "assignment_statement",
  "short_var_declaration",
  "range_loop",
  "receive_statement",
  "type_switch_statement",
];

/** An item of a list, with the parentheses or the marker around it. */
function asItem(code: Code): Code {
  const { parent } = code;
  if (parent?.is("Parenthesized")) return asItem(parent);
  const marker = parent?.is("Arguments") && parent.parent ? asMarker(parent.parent) : undefined;
  return marker?.code ?? code;
}

/** The assignment, `:=` or loop that has this expression on its left. */
export function binderOf(target: Code): Code | undefined {
  const item = asItem(target);
  const left = item.parent?.is("expression_list") ? item.parent : item;
  return left.parent?.is(...BINDERS) && left.fills("left") ? left.parent : undefined;
}

function signAfterTargets(binder: Code): string {
  const between = binder.source.slice(binder.field("left")?.end, binder.field("right")?.start);
  return /\S*=/.exec(between)?.[0] ?? "";
}

/** The names on the left of a spec or of a `:=`. */
function namesBoundBy(code: Code): Code[] {
  if (code.is(...SPECS)) return namesOfSpec(code);
  const left = code.is(...BINDERS) ? code.field("left") : undefined;
  return left && signAfterTargets(code) === ":=" ? left.all("Name") : [];
}

const scopeOfBinder = (binder: Code): Code | undefined => (binder.is(...SCOPES) ? binder : binder.enclosing(...SCOPES));

/** The names of a function's receiver, parameters and results. */
function namesInHeader(fn: Code): Code[] {
  const lists = fn.parts.filter((part) => part.is("Parameters"));
  return lists.flatMap((list) => list.parts.flatMap(namesOfSpec));
}

/** Whether the block of a `:=` has a variable of this name already. A function's body shares its scope with the header. */
function isDeclaredBefore(binder: Code, name: Code): boolean {
  const statement = binder.is("short_var_declaration") ? binder.parent : undefined;
  if (!statement?.is("Declaration")) return false;
  const earlier = statementsBefore(statement).filter((each) => each.is("Declaration"));
  const owner = statement.parent?.parent;
  const names = [
    ...earlier.flatMap(specsOf).flatMap(namesBoundBy),
    ...(owner?.is("Function") ? namesInHeader(owner) : []),
  ];
  return names.some(({ text }) => text === name.text);
}

/** Whether the keys of a composite literal are values, as in a map. In a struct they are the names of fields. */
function hasValueKeys(body: Code): boolean {
  const shape = shapeOf(literalType(body), body);
  return shape?.is("map_type", "slice_type", "array_type", "implicit_length_array_type") ?? false;
}

function roleInBinder(name: Code, binder: Code): Role {
  const sign = signAfterTargets(binder);
  if (sign !== ":=") return { reads: sign !== "=", writes: true };
  if (isDeclaredBefore(binder, name)) return { ...WRITE, redeclares: true };
  return { ...WRITE, declares: scopeOfBinder(binder) ?? name.root };
}

function findRole(name: Code): Role | undefined {
  const { parent } = name;
  if (!parent || !name.is("identifier") || name.text === "_" || name.text === BUG) return undefined;
  if (parent.is("Function", "type_parameter_declaration")) return undefined;
  if (parent.is("parameter_declaration", "variadic_parameter_declaration")) {
    const owner = parent.parent?.parent;
    return owner?.is("Function") ? { ...WRITE, declares: owner } : undefined;
  }
  // A variable without a value starts at zero, so every declaration writes.
  if (parent.is(...SPECS) && !name.fills("value")) return { ...WRITE, declares: scopeOfBinder(parent) ?? name.root };
  if (parent.is("Pair") && name.fills("key")) return parent.parent && hasValueKeys(parent.parent) ? READ : undefined;
  if (userOf(name)?.is("Update")) return { reads: true, writes: true };
  const binder = binderOf(name);
  return binder ? roleInBinder(name, binder) : READ;
}

const roles = new WeakMap<Code, Role | undefined>();

function roleOf(name: Code): Role | undefined {
  if (!roles.has(name)) roles.set(name, findRole(name));
  return roles.get(name);
}

/** In `x := x + 1`, the new variable is not yet there on the right. */
function scopesOf(name: Code): Code[] {
  const declaresLater = (binder: Code): boolean =>
    namesBoundBy(binder).some((bound) => bound.text === name.text && roleOf(bound)?.declares) &&
    covers(binder.field("right") ?? binder, name);
  const notYet = name.ancestors.filter(declaresLater).map(scopeOfBinder);
  return name.ancestors.filter((scope) => !notYet.includes(scope));
}

export const scoping: Scoping = {
  roleOf,
  scopesOf,
  outermost: ["Function"],
  hasDeclarations: true,
  startsAtDeclaration: true,
  // A name that means a variable always has a value.
  isHoisted: () => true,
};

export function isNamedResult(variable: Variable): boolean {
  const results = variable.scope.is("Function") ? variable.scope.field("result") : undefined;
  return results !== undefined && covers(results, declaredAt(variable));
}

export const isLocalConstant = (variable: Variable): boolean => declaredAt(variable)?.parent?.is("const_spec") ?? false;

/** Whether only one twin declares the variable here, as in `n, __bug__(_, err) := f()`. */
export function isDeclaredInMarker(variable: Variable): boolean {
  const name = declaredAt(variable);
  return name !== undefined && asItem(name) !== name;
}
