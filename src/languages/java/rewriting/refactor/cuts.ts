import { BLOCKS, between, CLOSURES, type Code, covers, type Span, statementsOf, TRIES } from "./code.js";
import { assigns, completes, hasValueAt, isLast, isReadAfter, jumpsOut, ownNodes } from "./flow.js";
import { shown, shownNodes } from "./marker.js";
import { findField, inInterface, returnType } from "./members.js";
import { typeParameters, typeVariable } from "./signature.js";
import type { Spot } from "./spots.js";
import { expectedType, valueType } from "./types.js";
import { isConstant, isOverwrite, isReference, isWrite, type Variable, variableAt, variablesOf } from "./variables.js";

/** An expression, or consecutive statements, that can move to a method of their own. */
export interface Cut extends Span {
  nodes: [Code, ...Code[]];
  /** How the call takes their place: as a value, after `return`, assigned to `output`, or alone. */
  form: "value" | "return" | "assign" | "call";
  type: string;
  inputs: Variable[];
  /** Variables from outside whose earlier value is not needed, so that the new method declares its own. */
  scratch: Variable[];
  output: Variable | undefined;
}

const LONGEST_RUN = 8;
const EXPRESSIONS = [
  "method_invocation",
  "binary_expression",
  "unary_expression",
  "ternary_expression",
  "instanceof_expression",
  "cast_expression",
  "array_access",
  "field_access",
  "object_creation_expression",
  "array_creation_expression",
];

export const usesIn = (variable: Variable, span: Span): Code[] => variable.uses.filter((use) => covers(span, use));

/** Whether code here runs as a part of the method itself, in both twins, once `this` exists. */
export function isOpen({ draft, method }: Spot, code: Code): boolean {
  const closed = [...CLOSURES, "explicit_constructor_invocation", "switch_label", "modifiers", "assert_statement"];
  return !draft.isOneSided(code) && !between(code, method).some((outer) => outer.is(...closed));
}

function setsFinalField(code: Code): boolean {
  if (!isWrite(code) || variableAt(code)) return false;
  return findField(code.text.replace(/^this\s*\.\s*/, ""), code)?.declaration.has("final") ?? false;
}

/** A rethrown exception has the types that its `try` can throw, which a parameter's type would widen. */
const isRethrown = ({ declaration }: Variable, uses: Code[]): boolean =>
  declaration.is("catch_formal_parameter") && uses.some((use) => use.parent?.is("throw_statement"));

function crossing(
  spot: Spot,
  nodes: Cut["nodes"],
): (Omit<Cut, "form" | "type" | "output"> & { outputs: Variable[] }) | undefined {
  const { method, draft } = spot;
  const [first] = nodes;
  const span = { start: first.start, end: (nodes.at(-1) ?? first).end };
  if (!isOpen(spot, first) || (inInterface(method) && draft.level < 9)) return undefined;
  const isConstructor = method.is("constructor_declaration");
  if (isConstructor && nodes.some((node) => node.all("identifier", "field_access").some(setsFinalField)))
    return undefined;
  const [inputs, scratch, outputs]: [Variable[], Variable[], Variable[]] = [[], [], []];
  for (const variable of variablesOf(method)) {
    const uses = usesIn(variable, span);
    const isSet = (): boolean => nodes.some((node) => assigns(node, variable));
    if (covers(span, variable.declaration)) {
      if (uses.length === variable.uses.length) continue;
      if (!variable.type || isConstant(variable) || !isSet()) return undefined;
      outputs.push(variable);
      continue;
    }
    const [use] = uses;
    if (!use) continue;
    if (!variable.type || isConstant(variable) || isRethrown(variable, uses)) return undefined;
    if (!uses.some(isWrite)) {
      inputs.push(variable);
      continue;
    }
    // A handler would see the old value if the new method threw after changing its copy.
    if (between(first, method).some((outer) => outer.is(...TRIES) && covers(variable.scope, outer))) return undefined;
    const setter = isOverwrite(use) ? nodes.find((node) => node === use.parent?.parent) : undefined;
    const isFresh = setter?.is("expression_statement") && usesIn(variable, setter).length === 1;
    const isNeeded = isReadAfter(variable, span, first);
    if (!isFresh && hasValueAt(variable, first)) inputs.push(variable);
    else if (isFresh || (variable.uses[0] === use && !variable.initializer && (!isNeeded || isSet())))
      scratch.push(variable);
    else return undefined;
    if (isNeeded) outputs.push(variable);
  }
  return { ...span, nodes, inputs, scratch, outputs };
}

/** Without a name that could vary, an expression may be a compile-time constant. */
export function varies(code: Code): boolean {
  return shownNodes(code).some((part) => {
    if (!part.is("identifier")) return part.is("method_invocation", "object_creation_expression", "this");
    const variable = variableAt(part);
    if (variable) return !isConstant(variable);
    const isSetInPlace = /\bfinal ([a-z]+|String) \w+ =/.test(findField(part.text, part)?.declaration.text ?? "");
    return isReference(part) && /^_?[a-z]/.test(part.text) && !isSetInPlace;
  });
}

const bindsPattern = (code: Code): boolean =>
  code.all("instanceof_expression").some((test) => test.name !== "" || test.field("pattern"));

/** Whether the code is read for its value, and so could be replaced by a call or a variable. */
export function isValue(code: Code): boolean {
  const isMarker = code.is("method_invocation") && shown(code) !== code;
  const isAlone =
    code.parent?.is("expression_statement") || (code.parent?.is("for_statement") && !code.fills("condition"));
  return (isMarker || code.is(...EXPRESSIONS)) && !isWrite(code) && !isAlone && varies(code) && !bindsPattern(code);
}

export function expressionCut(spot: Spot, code: Code): Cut | undefined {
  const type = isValue(code) ? valueType(code) : undefined;
  const found = type ? crossing(spot, [code]) : undefined;
  if (!type || !found || found.outputs.length > 0) return undefined;
  if ([...found.inputs, ...found.scratch].some((variable) => usesIn(variable, code).some(isWrite))) return undefined;
  // As an argument, a generic call could be inferred to fit another overload.
  const isInferred = typeParameters(spot.method).some((declared) => typeVariable(declared) === type);
  return isInferred && !expectedType(code) ? undefined : { ...found, form: "value", type, output: undefined };
}

export function statementCut(spot: Spot, statements: Code[]): Cut | undefined {
  const [first, ...rest] = statements;
  const last = statements.at(-1);
  const found = first && !statements.some(jumpsOut) ? crossing(spot, [first, ...rest]) : undefined;
  if (!found || !last) return undefined;
  const type = returnType(spot.method);
  if (statements.some((statement) => ownNodes(statement, "return_statement").length > 0)) {
    const leaves = type === "void" ? isLast(last, spot.method) : !completes(last);
    return leaves ? { ...found, form: type === "void" ? "call" : "return", type, output: undefined } : undefined;
  }
  const [output, ...others] = found.outputs;
  if (!completes(last) || others.length > 0) return undefined;
  return { ...found, form: output ? "assign" : "call", type: output?.type ?? "void", output };
}

export function blocksOf(spot: Spot): Code[] {
  return spot.method.all(...BLOCKS).filter((block) => isOpen(spot, block));
}

/** Runs of a block's statements: the short ones, and those that go on to its end. */
export function runsOf(block: Code): Code[][] {
  const statements = statementsOf(block);
  return statements.flatMap((_, from) =>
    statements
      .map((_last, to) => statements.slice(from, to + 1))
      .filter((run) => run.length > 0 && (run.length <= LONGEST_RUN || run.at(-1) === statements.at(-1))),
  );
}

/** The statement of a block that `code` is, or is a part of. */
export const statementAround = (code: Code): Code | undefined =>
  [code, ...code.ancestors].find((outer) => outer.parent?.is(...BLOCKS));

export const spanOf = (run: Code[]): Span => ({ start: run[0]?.start ?? 0, end: run.at(-1)?.end ?? 0 });

export function cutsOf(spot: Spot, wanted: (span: Span) => boolean): Cut[] {
  const runs = blocksOf(spot).flatMap(runsOf);
  const expressions = spot.method.field("body")?.all(...EXPRESSIONS) ?? [];
  return [
    ...runs.filter((run) => wanted(spanOf(run))).map((run) => statementCut(spot, run)),
    ...expressions.filter(wanted).map((code) => expressionCut(spot, code)),
  ].filter((cut) => cut !== undefined);
}

/** The expression that is all there is to a statement. */
export function coreOf(code: Code): Code {
  const declarator = code.is("local_variable_declaration") ? code.field("declarator") : undefined;
  const isWrapping = code.is("return_statement", "expression_statement");
  const inner = declarator?.field("value") ?? (isWrapping ? code.parts[0] : undefined) ?? code;
  const target = inner.is("assignment_expression") && inner.operator === "=" ? inner.field("left") : undefined;
  return shown((target?.is("identifier") && inner.field("right")) || inner);
}
