import { wordsIn } from "../code.js";
import { bodiesAround, fieldsOf } from "../members.js";
import type { Spot } from "../spots.js";

const TELL_TALE = /^(bug|buggy|fixed|helper|wrapper|stage|rare|gate|holder|tmp|temp|impl|internal|do)$/;
const RESERVED = wordsIn(
  `abstract assert boolean break byte case catch char class const continue default double else enum extends false final
  finally float for goto if implements import instanceof int interface long native new null package private protected
  public record return short static super switch synchronized this throw throws transient true try var void volatile
  while yield`,
);
/** Methods that a class may well inherit from one that this file does not show. */
const COMMON = wordsIn(
  `isEmpty isNull isValid isOpen isClosed hasNext hasPrevious hasValue hasText hasName hasParent hasChildren isArray
  isObject isNumber isText isElement hasAttributes checkIndex checkRange readObject writeObject readResolve
  writeReplace containsKey containsValue compareTo createEntry addEntry removeEntry updateEntry hashCode hashIndex`,
);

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
  if (/(?<!s|u)s$|[dD]ata$|ren$|[tT]ext$/.test(noun)) return noun;
  return /(s|x|ch|sh)$/.test(noun) ? `${noun}es` : `${noun.replace(/(?<![aeiou])y$/, "ie")}s`;
}

export function singular(noun: string): string | undefined {
  if (!/[^su]s$/.test(noun)) return undefined;
  return noun
    .replace(/ies$/, "ys")
    .replace(/(ss|x|ch|sh)es$/, "$1s")
    .slice(0, -1);
}

/** Every first phrase with every second, the pairs of early ones first. */
export function pairs(firsts: string[], seconds: string[]): string[] {
  return firsts
    .flatMap((first, i) => seconds.map((second, j) => ({ first, second, rank: i + j * 1.1 })))
    .filter(({ first, second }) => first && second && camel(first, second) !== camel(first) && second !== plural(first))
    .sort((a, b) => a.rank - b.rank)
    .map(({ first, second }) => camel(first, second));
}

function isFit(name: string): boolean {
  const words = split(name);
  return name.length > 1 && words.length <= 5 && !RESERVED.has(name) && !words.some((word) => TELL_TALE.test(word));
}

export function freeMethodName({ draft }: Spot, names: string[], taken: string[] = []): string | undefined {
  return names
    .filter((name) => isFit(name) && split(name).length > 1 && !COMMON.has(name) && !draft.words.has(name))
    .map((name) => draft.style.methodPrefix + name)
    .find((name) => !draft.words.has(name) && !taken.includes(name));
}

export function freeTypeName({ draft }: Spot, names: string[]): string | undefined {
  return names.map(capital).find((name) => isFit(name) && !draft.words.has(name));
}

export function freeLocalName({ method }: Spot, names: string[]): string | undefined {
  const used = new Set(
    method
      .all("identifier")
      .flatMap((code) => (code.parent?.is("method_invocation") && code.fills("name") ? [] : code.text)),
  );
  const fields = bodiesAround(method).flatMap(fieldsOf);
  return names.find((name) => isFit(name) && !used.has(name) && !fields.some((field) => field.name === name));
}
