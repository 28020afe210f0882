import { type Code, covers } from "../../../rewriting/code.js";
import type { Cut, Types } from "../../../rewriting/scripting/dialect.js";
import {
  assignment,
  CALLS,
  calledName,
  FUNCTIONS,
  indexOf,
  isComparison,
  ownerOf,
  parametersOf,
} from "../../../rewriting/scripting/shapes.js";
import { initialValue, variableAt } from "../../../rewriting/scripting/variables.js";
import { narrowingsNear, rootOf, usesAfter } from "./narrowing.js";
import { scoping } from "./scoping.js";
import { isPrimitive, isWord } from "./types.js";

/** Whether a function leaves the types of its parameters to its context. */
const isContextual = (code: Code): boolean =>
  code.is(...FUNCTIONS) && parametersOf(code).some((parameter) => !parameter.field("type"));

/** Whether the cut and the code around it rely on what the other tells the checker. */
function sharesNarrowing(types: Types, fn: Code, cut: Cut): boolean {
  const goesOn = cut.form !== "return";
  const stops = cut.nodes.some((node) => node.all("throw_statement").length > 0 || /\bassert/.test(node.text));
  return narrowingsNear(fn).some((narrowing) => {
    const { at, subject } = narrowing;
    if (isPrimitive(types.ofValue(subject))) return false;
    const uses = usesAfter(narrowing, fn);
    const variable = variableAt(scoping, rootOf(subject));
    // An input that has been narrowed is passed as `any`.
    if (!covers(cut, at)) return uses.some((use) => covers(cut, use)) && !(variable && cut.inputs.includes(variable));
    const reachesOut = cut.form === "value" || stops || (at.fills("left") && !!assignment(at.parent));
    return goesOn && reachesOut && uses.some((use) => use.start >= cut.end);
  });
}

/** How much worse the cut's function looks for its types, or undefined if the type checker might refuse it. */
export function typeCost(types: Types, fn: Code, cut: Cut): number | undefined {
  const nodes = cut.nodes.flatMap((node) => node.all());
  const result = types.ofResult(cut);
  if (/\b(interface|enum) \w+ \{|\btype \w+(<.*>)? =|@ts-/.test(fn.text) || sharesNarrowing(types, fn, cut))
    return undefined;
  if (
    nodes.some((code) => code.is("this_type", "type_query") || /never|unreachable|exhaustive/i.test(calledName(code)))
  )
    return undefined;
  // Only a constructor may set a field that is read-only.
  if (fn.name === "constructor" && nodes.some((code) => ownerOf(assignment(code)?.target)?.is("this")))
    return undefined;
  // Without a declared result, a literal would lose the narrow type that its place gave it.
  const results = cut.form === "value" ? cut.nodes : nodes.filter((code) => code.is("return_statement"));
  const isShaped = (code: Code): boolean =>
    code.is("object", "array", "string", ...FUNCTIONS) ||
    (!code.is(...CALLS, "new_expression") && !isComparison(code) && code.parts.some(isShaped));
  if (
    !result &&
    (results.some(isShaped) ||
      (cut.form === "assign" && nodes.some((code) => code.is("array") && code.parts.length === 0)))
  )
    return undefined;
  if (cut.form === "return" && (!result || result === "void") && fn.field("return_type") && result !== "void")
    return undefined;

  if (!result && cut.outputs.some((variable) => isWord(initialValue(variable) ?? fn))) return undefined;

  const vague = cut.inputs.filter((variable) => types.ofVariable(variable, cut) === undefined);
  if (vague.length === 0) return 0;
  const isVague = (code: Code | undefined): boolean =>
    !!code?.all("identifier").some((name) => vague.some((variable) => variable === variableAt(scoping, name)));
  // What comes from an `any` gives a callback's parameters no type, and cannot index an ordinary object.
  const affected =
    result || cut.form === "call" || cut.form === "return"
      ? nodes
      : [...nodes, ...fn.all().filter(({ start }) => start >= cut.end)];
  if (
    affected.some(
      (code) => isContextual(code) || code.is("spread_element") || (isVague(indexOf(code)) && !isVague(ownerOf(code))),
    )
  )
    return undefined;
  return vague.length * (/: any\b/.test(fn.source) ? 0.6 : 1.5);
}
