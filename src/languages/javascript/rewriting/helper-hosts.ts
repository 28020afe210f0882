import { hostWithin, neededScope } from "../../../rewriting/analysis/file-names.js";
import type { Cut } from "../../../rewriting/cut.js";
import type { Types } from "../../../rewriting/dialect.js";
import { extentOf } from "../../../rewriting/text/moving.js";
import { covers } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { changedBy, isCallee, isSelf, lastName, ownerOf, signOf } from "../../../rewriting/tree/expressions.js";
import { classOf, functionOf, isFunction } from "../../../rewriting/tree/functions.js";
import { scoping } from "./scoping.js";

// Decides where a new JavaScript function goes.

/** A new function stands beside `statement`. */
export interface Host {
  statement: Code;
  /** It is a `method` of the class, a function at the `top` of the file, or one `nested` in another function. */
  form: "method" | "top" | "nested";
  /** The class whose method the cut is in. */
  owner: Code | undefined;
  isStatic: boolean;
  /** The occurrences of `this` in the cut that mean the object of the cut's own function. */
  thisUses: Code[];
}

/** An arrow function has the `this` of the code around it. */
const hasOwnThis = (code: Code): boolean => code.is("Members") || (code.is("Function") && !code.is("arrow_function"));

const isStrictBody = (body: Code | undefined): boolean => /^.use strict/.test(body?.parts[0]?.text ?? "");

/** Whether the file keeps its functions in this node, as in a namespace or a function that is called at once. */
function actsAsModule(code: Code): boolean {
  if (code.is("internal_module", "module")) return true;
  if (!isFunction(code)) return false;
  const isCalledAtOnce = isCallee(code.parent?.is("Parenthesized") ? code.parent : code) && !functionOf(code);
  return isCalledAtOnce || isStrictBody(code.field("body"));
}

function isStrict(code: Code): boolean {
  const isModule = code.root.part("import_statement", "export_statement") !== undefined;
  const makesStrict = (each: Code): boolean =>
    each.is("Class") || (each.is("statement_block", "program") && isStrictBody(each));
  return isModule || code.ancestors.some(makesStrict);
}

/** Whether code would turn from strict to sloppy, where a write that cannot be done fails without an error. */
function losesStrictness(cut: Cut, host: Code, nodes: Code[]): boolean {
  const writesProperty = nodes.some((code) => signOf(code) === "delete" || ownerOf(changedBy(code)));
  return writesProperty && isStrict(cut.nodes[0]) && !isStrict(host);
}

/** Whether the cut uses members that code outside the class cannot reach. */
function needsMethod(owner: Code | undefined, nodes: Code[], types: Types): boolean {
  if (nodes.some((code) => code.is("private_property_identifier"))) return true;
  if (!owner || !types.isChecked) return false;
  const declarations = /\b(?:private|protected) (?:(?:static|readonly|async|abstract|override|get|set) )*(\w+)/g;
  const hidden = [...owner.source.matchAll(declarations)].map(([, name]) => name);
  // Any member of a base class in another file may be protected.
  const base = /^extends (\w+)/.exec(owner.part("class_heritage")?.text ?? "")?.[1];
  const hasForeignBase = base !== undefined && !new RegExp(`\\bclass ${base}\\b`).test(owner.source);
  const mayBeHidden = (member: Code): boolean =>
    hidden.includes(lastName(member)) || (hasForeignBase && isSelf(ownerOf(member)));
  return nodes.some((code) => code.is("Member") && mayBeHidden(code));
}

/** Whether the cut does something that only works where it is. */
function isTiedToFunction(cut: Cut, nodes: Code[], own: Code[]): boolean {
  // Waiting for one more function takes more turns of the event loop, which other code can notice.
  if (cut.awaits) return true;
  const meansOwnCall = (code: Code): boolean =>
    /^(super|arguments|new\.target)$/.test(code.text) && !code.is("property_identifier");
  const isScopedDeclaration = (code: Code): boolean =>
    code.is("function_declaration", "generator_function_declaration", "class_declaration", "using_declaration");
  return own.some(meansOwnCall) || nodes.some(isScopedDeclaration);
}

/** Undefined if the cut cannot leave `fn`. */
export function hostFor(types: Types, fn: Code, cut: Cut): Host | undefined {
  const nodes = cut.nodes.flatMap((node) => node.all());
  const own = nodes.filter((code) => !covers(cut, code.ancestors.find(hasOwnThis)));
  if (isTiedToFunction(cut, nodes, own)) return undefined;

  const thisUses = own.filter((code) => code.is("this"));
  const method = [fn, ...fn.ancestors].find(hasOwnThis);
  // `this` cannot be read before `super()` has returned.
  const superCall = method?.all("super").find(isCallee);
  if (thisUses.length > 0 && superCall && superCall.end > cut.start) return undefined;

  const owner = method?.is("method_definition") ? classOf(method) : undefined;
  const isStatic = method?.hasToken("static") ?? false;
  const scope = neededScope(scoping, fn, cut.nodes);
  if (needsMethod(fn.enclosing("Class"), nodes, types)) {
    if (!method || !owner || isStatic || covers(owner, scope) || thisUses.length === 0) return undefined;
    return { statement: method, form: "method", owner, isStatic, thisUses };
  }

  const container = fn.ancestors.find((each) => each === scope || actsAsModule(each)) ?? fn.root;
  const statement = hostWithin(container, fn);
  if (!statement || losesStrictness(cut, statement, nodes)) return undefined;
  const isNested = container === scope && !actsAsModule(container);
  // A nested function goes before its host, and any other after it.
  const hasRoom = isNested ? extentOf(statement) : !statement.is("Return");
  if (!hasRoom) return undefined;
  return { statement, form: isNested ? "nested" : "top", owner, isStatic, thisUses };
}
