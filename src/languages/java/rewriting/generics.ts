import { wordsIn } from "../../../rewriting/text/lines.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { closure } from "../../../support/collections.js";

/** The declarations in the angle brackets of a class or a method, such as `T extends Number`. */
export const typeParametersOf = (owner: Code): Code[] => owner.field("type_parameters")?.parts ?? [];

/** The `T` of `T extends Number`. */
export const typeVariable = (parameter: Code): string => parameter.part("type_identifier")?.text ?? "";

/** Those of a method's type parameters that some text needs, directly or through their bounds. */
export function typeParametersFor(method: Code, text: string): Code[] {
  const all = typeParametersOf(method);
  const mentionedIn = (words: string): Code[] => all.filter((parameter) => wordsIn(words).has(typeVariable(parameter)));
  const needed = closure(mentionedIn(text), (parameter) => mentionedIn(parameter.text));
  return all.filter((parameter) => needed.has(parameter));
}

export const angled = (items: string[]): string => (items.length > 0 ? `<${items.join(", ")}>` : "");
