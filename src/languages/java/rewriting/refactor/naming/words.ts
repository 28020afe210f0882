import { capital, isNatural, split } from "../../../../../rewriting/naming/words.js";
import { wordsIn } from "../code.js";
import { bodiesAround, fieldsOf } from "../members.js";
import type { Spot } from "../spots.js";

export * from "../../../../../rewriting/naming/words.js";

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

const isFit = (name: string): boolean => isNatural(name) && !RESERVED.has(name);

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
