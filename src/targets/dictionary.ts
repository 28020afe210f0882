import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { BranchmarkError } from "../support/errors.js";
import { byteView, decodeText } from "../support/text.js";
import { MiB } from "../support/units.js";

export const MAX_DICTIONARY_BYTES = MiB;

/** Matches a valid escape, or else one character that cannot stand in a word as it is. */
const ESCAPE_OR_SPECIAL = /\\(?:x[0-9a-fA-F]{2}|["\\])|["\\]|[^ -~]/g;

/**
 * Checks a fuzzing dictionary, and rewrites it as lines of ASCII that both engines read alike. Left to themselves,
 * libFuzzer stops at a bad line and AFL++ skips it.
 */
export function normalDictionary(bytes: Buffer, path: string): string {
  // A word is bytes. Only a file with a byte order mark is text, and its words are then taken as UTF-8.
  const text = byteView(getBOMEncoding(bytes) ? Buffer.from(decodeText(bytes)) : bytes);
  const entries = text.split(/\r\n?|\n/).flatMap((line, index) => {
    if (/^[ \t]*(#|$)/.test(line)) return [];
    const fail = (problem: string): Error => new BranchmarkError(`${path}: line ${index + 1}: ${problem}`);
    const word = /^[^"]*"(.*)"[ \t]*$/.exec(line)?.[1];
    if (word === undefined) throw fail('expected "word" or name="word", in straight double quotes');
    const escaped = word.replace(ESCAPE_OR_SPECIAL, (part) => {
      if (part === "\\") throw fail('the only escapes are \\\\, \\" and \\xNN');
      const isEscape = part.length > 1;
      return isEscape ? part : `\\x${part.charCodeAt(0).toString(16).padStart(2, "0")}`;
    });
    return escaped ? [`"${escaped}"\n`] : [];
  });
  return entries.join("");
}
