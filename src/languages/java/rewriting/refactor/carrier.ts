import type { Splice } from "../syntax.js";
import { wordsIn } from "./code.js";
import { addingAfter, allowsStaticMembers, bodiesAround, inInterface, ownerOf } from "./members.js";
import { camel, freeLocalName, freeTypeName, split } from "./naming/words.js";
import { angled, neededBy, typeParameters, typeVariable } from "./signature.js";
import type { Spot } from "./spots.js";
import { braced, parameter, type Style } from "./style.js";

export interface Slot {
  name: string;
  type: string;
  /** Whether the constructor sets it. */
  isGiven: boolean;
  isFinal: boolean;
}

export interface CarrierPlan {
  names: string[];
  slots: Slot[];
  /** Methods of the class. With any, its fields are private. */
  methods?: string[];
  usesInstance?: boolean;
}

/** A private nested class whose objects carry values within one call. */
export interface Carrier {
  type: string;
  /** A free name for a variable of the type. */
  variable: string;
  typeVariables: string[];
  /** `new Name`, ready for its arguments, as the value of a declaration. */
  creation: string;
  declaration: Splice;
}

export const fieldName = ({ fieldPrefix }: Style, name: string): string =>
  name.startsWith(fieldPrefix) ? name : fieldPrefix + name;

function membersOf(style: Style, name: string, { slots, methods = [] }: CarrierPlan): string[] {
  const access = methods.length > 0 ? "private " : "";
  const fields = slots.map(
    (slot) => `${access}${slot.isFinal ? "final " : ""}${slot.type} ${fieldName(style, slot.name)};`,
  );
  const given = slots.filter((slot) => slot.isGiven);
  if (given.length === 0) return [fields.join("\n"), ...methods];
  const header = `${name}(${given.map((slot) => parameter(style, slot.type, slot.name)).join(", ")})`;
  const settings = given.map((slot) => {
    const field = fieldName(style, slot.name);
    return `${field === slot.name ? "this." : ""}${field} = ${slot.name};`;
  });
  return [fields.join("\n"), braced(style, "method", header, settings.join("\n")), ...methods];
}

/** In a generic class, a type that is not imported may depend on parameters that only an inner class sees. */
function needsOuterTypes({ method, draft }: Spot, slots: Slot[]): boolean {
  const isKnown = (name: string): boolean =>
    /^([a-z]\w*|String|Object|Class)$/.test(name) || draft.text.includes(`.${name};`);
  const inGeneric = bodiesAround(method).some((outer) => typeParameters(ownerOf(outer)).length > 0);
  return inGeneric && !slots.every(({ type }) => [...wordsIn(type)].every(isKnown));
}

export function carrierFor(spot: Spot, plan: CarrierPlan): Carrier | undefined {
  const { method, draft } = spot;
  const body = method.parent;
  const name = freeTypeName(spot, plan.names);
  // A class in an interface would be public.
  if (!body || !name || inInterface(method)) return undefined;
  const words = split(name);
  const variable = freeLocalName(spot, [
    words[0] === "lazy" ? "" : (words.at(-1) ?? ""),
    camel(...words.slice(-2)),
    camel(name),
  ]);
  if (!variable || new Set(plan.slots.map((slot) => slot.name)).size < plan.slots.length) return undefined;

  const isStatic =
    allowsStaticMembers(body) && (method.has("static") || !(plan.usesInstance || needsOuterTypes(spot, plan.slots)));
  const members = membersOf(draft.style, name, plan).join("\n\n");
  const needed = neededBy(members, typeParameters(method));
  const typeVariables = needed.map(typeVariable);
  const header = `private ${isStatic ? "static " : ""}final class ${name}${angled(needed.map(({ text }) => text))}`;
  const type = name + angled(typeVariables);
  return {
    type,
    variable,
    typeVariables,
    creation: `new ${needed.length > 0 && draft.level >= 8 ? `${name}<>` : type}`,
    declaration: addingAfter(body.parts.at(-1) ?? method, [braced(draft.style, "type", header, members)], method),
  };
}
