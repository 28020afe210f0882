// Takes names apart into words, and puts words together into names.

/** A name with one of these words would give the rewriting away. */
const TELL_TALE = /^(bug|buggy|fixed|helper|wrapper|stage|rare|gate|holder|tmp|temp|impl|internal|do)$/;

const MOST_WORDS = 5;

/** The words of a name in any style, in small letters. */
export function split(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

export const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** Joins phrases into one name in camel case, in which no word comes twice. */
export function camel(...phrases: string[]): string {
  const [first = "", ...rest] = new Set(phrases.flatMap(split));
  return first + rest.map(capital).join("");
}

export function plural(noun: string): string {
  if (/[cC]hild$/.test(noun)) return `${noun}ren`;
  if (/(?<!s|u)s$|[dD]ata$|ren$|[tT]ext$/.test(noun)) return noun;
  return /(s|x|ch|sh)$/.test(noun) ? `${noun}es` : `${noun.replace(/(?<![aeiou])y$/, "ie")}s`;
}

/** Undefined for a noun that is no plural. */
export function singular(noun: string): string | undefined {
  if (!/[^su]s$/.test(noun)) return undefined;
  return noun
    .replace(/ies$/, "ys")
    .replace(/(ss|x|ch|sh)es$/, "$1s")
    .slice(0, -1);
}

/** A later second phrase counts against a pair a little more than a later first one does. */
const RANK_PER_SECOND = 1.1;

/** Joins every first phrase with every second that adds a word to it. The pairs of early phrases come first. */
export function pairs(firsts: string[], seconds: string[]): string[] {
  const ranked: { name: string; rank: number }[] = [];
  for (const [i, first] of firsts.entries()) {
    for (const [j, second] of seconds.entries()) {
      const name = camel(first, second);
      const addsWord = name !== camel(first) && second !== plural(first);
      if (first && addsWord) ranked.push({ name, rank: i + j * RANK_PER_SECOND });
    }
  }
  return ranked.sort((a, b) => a.rank - b.rank).map(({ name }) => name);
}

/** Whether a name is short enough, and has no word that would give the rewriting away. */
export function isNatural(name: string): boolean {
  const words = split(name);
  return name.length > 1 && words.length <= MOST_WORDS && !words.some((word) => TELL_TALE.test(word));
}
