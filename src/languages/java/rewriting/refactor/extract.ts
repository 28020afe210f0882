import { type Splice, spliced } from "../syntax.js";
import { BLOCKS, type Code, covers, type Span, withParentheses } from "./code.js";
import { type Cut, usesIn } from "./cuts.js";
import { addingAfter, endWithComment } from "./members.js";
import { methodNames } from "./naming/methods.js";
import { freeMethodName } from "./naming/words.js";
import { angled, neededBy, throwsClause, typeParameters } from "./signature.js";
import type { Spot } from "./spots.js";
import { braced, flush, marginAt } from "./style.js";
import { isOverwrite, isWrite, type Variable } from "./variables.js";

/** Where a statement begins, with the comments on the lines above it. */
export function startWithComments(statement: Code): number {
  const { parent, source, start } = statement;
  if (!parent?.is(...BLOCKS)) return start;
  const from = parent.parts[parent.parts.indexOf(statement) - 1]?.end ?? parent.start;
  const lead = /^(?:(?!\/\*).)*\n\s*/.exec(source.slice(from, start));
  return lead ? from + lead[0].length : start;
}

/** The text that a cut takes with it. */
export function extentOf({ form, nodes }: Cut): Span {
  if (form === "value") return withParentheses(nodes[0]);
  return { start: startWithComments(nodes[0]), end: endWithComment(nodes.at(-1) ?? nodes[0]) };
}

/** The text of `span` at the left edge, after the splices, which lie within it. */
export function lifted(source: string, span: Span, splices: Splice[] = []): string {
  const moved = splices.map(({ start, end, text }) => ({ start: start - span.start, end: end - span.start, text }));
  return flush(spliced(source.slice(span.start, span.end), moved), marginAt(source, span.start));
}

/** The value that the last statement gives the output, if that is all it does. */
function closingValue({ nodes, output }: Cut): Code | undefined {
  const last = nodes.at(-1);
  if (!output || !last) return undefined;
  if (last === output.declaration) {
    const isAlone = last.parts.filter((part) => part.is("variable_declarator")).length === 1;
    return isAlone && !output.initializer?.is("array_initializer") ? output.initializer : undefined;
  }
  const target = output.uses.find((use) => isOverwrite(use) && use.parent?.parent === last);
  return last.is("expression_statement") ? target?.parent?.field("right") : undefined;
}

function bodyOf({ draft }: Spot, cut: Cut): string {
  if (cut.form === "value") return `return ${lifted(draft.text, cut)};`;
  const value = closingValue(cut);
  const last = cut.nodes.at(-1) ?? cut.nodes[0];
  const splices: Splice[] = value ? [{ start: last.start, end: value.start, text: "return " }] : [];
  const declarations: string[] = [];
  for (const variable of cut.scratch) {
    const [use] = usesIn(variable, cut);
    const setter = cut.nodes.find((node) => node.is("expression_statement") && node === use?.parent?.parent);
    if (!setter) declarations.push(`${variable.type} ${variable.name};`);
    else if (setter !== last || !value)
      splices.push({ start: setter.start, end: setter.start, text: `${variable.type} ` });
  }
  const result = cut.output && !value ? [`return ${cut.output.name};`] : [];
  return [...declarations, lifted(draft.text, extentOf(cut), splices), ...result].join("\n");
}

function suppressions({ method }: Spot, { nodes }: Cut): string {
  const annotation = method.part("modifiers")?.parts.find((part) => part.name === "SuppressWarnings");
  const casts = nodes.flatMap((node) => node.all("cast_expression"));
  const isUnchecked = casts.some((cast) => /<|^[A-Z](\[|$)/.test(cast.field("type")?.text ?? ""));
  return annotation && isUnchecked ? `${annotation.text}\n` : "";
}

export function methodFor(spot: Spot, cut: Cut, name: string): string {
  const { method, draft } = spot;
  const parameter = (variable: Variable): string => {
    const isCaptured = variable.declaration.has("final") && cut.nodes.some((node) => node.all("class_body").length > 0);
    const isFinal = isCaptured || (draft.style.finalParameters && !usesIn(variable, cut).some(isWrite));
    return `${isFinal ? "final " : ""}${variable.type} ${variable.name}`;
  };
  const signature = `${cut.type} ${name}(${cut.inputs.map(parameter).join(", ")})${throwsClause(cut.nodes, method)}`;
  const body = bodyOf(spot, cut);
  const mentioned = [...cut.nodes.flatMap((node) => node.all("type_identifier").map((type) => type.text)), signature];
  const needed = neededBy([...mentioned, ...cut.scratch.map(({ type }) => type)].join(" "), typeParameters(method));
  const modifiers = ["private", ...["static", "strictfp"].filter((modifier) => method.has(modifier))];
  const header = [...modifiers, angled(needed.map(({ text }) => text)), signature].filter(Boolean).join(" ");
  return suppressions(spot, cut) + braced(draft.style, "method", header, body);
}

export function callFor(cut: Cut, name: string): string {
  const call = `${name}(${cut.inputs.map((variable) => variable.name).join(", ")})`;
  const { form, output } = cut;
  if (form === "value") return call;
  if (!output) return `${form === "return" ? "return " : ""}${call};`;
  if (!covers(cut, output.declaration)) return `${output.name} = ${call};`;
  return `${output.declaration.has("final") ? "final " : ""}${output.type} ${output.name} = ${call};`;
}

/**
 * Moves each cut, in the order of the text, to a new method. `preferred` has names to try first for each.
 * Undefined if no fitting name is free.
 */
export function extracting(spot: Spot, cuts: Cut[], preferred: string[][] = []): Splice[] | undefined {
  const taken: string[] = [];
  const calls: Splice[] = [];
  const methods: string[] = [];
  for (const [index, cut] of cuts.entries()) {
    const name = freeMethodName(spot, [...(preferred[index] ?? []), ...methodNames(spot, cut)], taken);
    if (!name) return undefined;
    taken.push(name);
    const { start, end } = extentOf(cut);
    const joins = /\w/.test(spot.draft.text.charAt(start - 1));
    calls.push({ start, end, text: (joins ? " " : "") + callFor(cut, name) });
    methods.push(methodFor(spot, cut, name));
  }
  return [...calls, addingAfter(spot.method, methods)];
}
