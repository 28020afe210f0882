// The tokens of a byte view. Checks compare these and not decoded text, in which different bytes can look the same.
import { byteView } from "../../../../support/text.js";
import { type Token, tokensOf } from "../../../tokens.js";

/**
 * Outside ASCII, a program has only names, strings and comments. So the tokenizer is shown a letter for each such byte:
 * this offset maps 0x80-0xFF to U+0180-U+01FF, all of which are letters.
 */
const LETTER_OFFSET = 0x100;

function shiftNonAscii(text: string, offset: number): string {
  return text.replace(/\P{ASCII}/gu, (character) => String.fromCharCode(character.charCodeAt(0) + offset));
}

/** The text of each token is a byte view too. */
export function tokensIn(view: string, path: string): Token[] {
  const tokens = tokensOf(shiftNonAscii(view, LETTER_OFFSET), path);
  return tokens.map(({ kind, text }) => ({ kind, text: shiftNonAscii(text, -LETTER_OFFSET) }));
}

export const codeIn = (view: string, path: string): Token[] =>
  tokensIn(view, path).filter(({ kind }) => kind !== "comment");

/** The same for two views that differ in layout and comments alone. */
export function essenceIn(view: string, path: string): string {
  const texts = codeIn(view, path).map(({ text }) => text);
  return texts.join(" ");
}

/** Whether one of `phrases`, which are real text, occurs as whole tokens in one of the views. */
export function mentionsAny(views: string[], phrases: string[], path: string): boolean {
  const code = ` ${views.map((view) => essenceIn(view, path)).join(" ")} `;
  return phrases.some((phrase) => code.includes(` ${essenceIn(byteView(Buffer.from(phrase)), path)} `));
}
