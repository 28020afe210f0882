import { usesIn } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import { insertingAfter } from "../../../rewriting/text/moving.js";
import type { Code } from "../../../rewriting/tree/code.js";
import type { Helper, HelperPlace, Parameter } from "../../../rewriting/writer.js";
import { throwsClause } from "./exceptions.js";
import { angled, typeParametersFor } from "./generics.js";
import { isFinal, typeOfVariable } from "./locals.js";
import { hasModifier } from "./members.js";
import { canLeaveMethod } from "./movable.js";
import { braced, type Style } from "./style.js";

// Writes a new private method, right after the method that its code comes from.

/** The method's own `@SuppressWarnings`, if the cut has a cast that may need it. */
function suppression(method: Code, cut: Cut): string {
  const annotation = method.part("modifiers")?.parts.find((part) => part.name === "SuppressWarnings");
  const casts = cut.nodes.flatMap((node) => node.all("Cast"));
  const hasGenericCast = casts.some((cast) => /<|^[A-Z](\[|$)/.test(cast.field("type")?.text ?? ""));
  return annotation && hasGenericCast ? `${annotation.text}\n` : "";
}

function parameterText(style: Style, cut: Cut, { name, type }: Parameter): string {
  const variable = cut.inputs.find((input) => input.name === name);
  const isWritten = variable !== undefined && usesIn(variable, cut).some((use) => use.writes);
  // Before Java 8, an anonymous class sees only those variables that are declared final.
  const mustBeFinal = variable !== undefined && isFinal(variable) && cut.nodes.some((node) => node.has("Members"));
  const isWrittenFinal = mustBeFinal || (style.finalParameters && !isWritten);
  return `${isWrittenFinal ? "final " : ""}${type} ${name}`;
}

function methodText(style: Style, method: Code, cut: Cut, { name, parameters, returns, body }: Helper): string {
  const list = parameters.map((parameter) => parameterText(style, cut, parameter)).join(", ");
  const signature = `${returns} ${name}(${list})${throwsClause(cut, method)}`;
  const typesInCut = cut.nodes.flatMap((node) => node.all("type_identifier")).map(({ text }) => text);
  const mentioned = [signature, ...typesInCut, ...cut.scratch.map(typeOfVariable)].join(" ");
  const typeParameters = angled(typeParametersFor(method, mentioned).map(({ text }) => text));
  const inherited = ["static", "strictfp"].filter((modifier) => hasModifier(method, modifier));
  const header = ["private", ...inherited, typeParameters, signature].filter(Boolean).join(" ");
  return suppression(method, cut) + braced(style, "method", header, body);
}

export function helperPlace(style: Style, level: number, method: Code, cut: Cut): HelperPlace | undefined {
  if (!canLeaveMethod(cut, method, level)) return undefined;
  return {
    inputs: cut.inputs,
    edits: [],
    cost: 0,
    spell: (name) => style.methodPrefix + name,
    parameter: (variable) => ({ name: variable.name, type: typeOfVariable(variable) }),
    define: (helper) => insertingAfter(method, methodText(style, method, cut, helper), 1),
    call: ({ name, parameters }) => `${name}(${parameters.map((parameter) => parameter.name).join(", ")})`,
  };
}
