import { readFileSync } from "node:fs";
import { BUG_TYPES } from "../../src/languages/java/rewriting/bugs/registry.js";
import { twins } from "../../src/languages/java/rewriting/twins.js";
import type { BugType, Site, Twins } from "../../src/rewriting/contract.js";
import { Random } from "../../src/support/random.js";

/**
 * One section of a file in fixtures/bugs. `=== FORM: title` heads a diff that the form must be able to make, and
 * `=== no FORM: title` heads code where it must find nothing. The form `site` stands for all.
 */
export interface Example {
  type: BugType;
  form: string;
  title: string;
  isNegative: boolean;
  clean: string;
  buggy: string;
}

/** Every index after this line differs between bytes, code points and UTF-16. */
const BANNER = "// Größe 𝄞 日本\n";

function side(diff: string, otherSign: string): string {
  const lines = diff.split(/(?<=\n)/).filter((line) => !line.startsWith(otherSign));
  const code = lines.map((line) => line.slice(1) || "\n").join("");
  return BANNER + (code.startsWith(" ") ? `import java.util.*;\n\nclass Sample {\n${code}}\n` : code);
}

function examplesOf(type: BugType): Example[] {
  const text = readFileSync(new URL(`../fixtures/bugs/${type.name}.diff`, import.meta.url), "utf8");
  return [...text.matchAll(/^=== (no )?([\w-]+): (.*)\n((?:(?!===).*\n)+)/gm)].map(([, no, form, title, diff]) => ({
    type,
    form,
    title,
    isNegative: no !== undefined,
    clean: side(diff, "+"),
    buggy: side(diff, "-"),
  }));
}

export const EXAMPLES: Example[] = BUG_TYPES.flatMap(examplesOf);

export const formOf = (site: Site): string => site.key.replace(/[(@].*/, "");

/** Enough seeds to draw every variant of the examples. */
export function allTwins(site: Site): Twins[] {
  const duals = new Set(Array.from({ length: 32 }, (_, seed) => site.inject(new Random(seed))));
  return [...duals].map(twins);
}
