const TEXT = /^(String|CharSequence|StringBuilder|StringBuffer)$/;
const COLLECTION = /^(Collection|(Array|Linked)?List|(Hash|LinkedHash|Tree|Sorted)?(Set|Map)|(Array)?Deque|Queue)(<|$)/;
const ANY = /^/;

/** Receiver, method and result, for common methods of the JDK. None of them throws a checked exception. */
const RESULTS: [RegExp, RegExp, string][] = [
  [ANY, /^equals$/, "boolean"],
  [ANY, /^hashCode$/, "int"],
  [ANY, /^toString$/, "String"],
  [TEXT, /^(length|indexOf|lastIndexOf|compareTo|codePointAt)$/, "int"],
  [TEXT, /^charAt$/, "char"],
  [TEXT, /^(isEmpty|startsWith|endsWith|contains|equalsIgnoreCase|regionMatches|matches)$/, "boolean"],
  [/^String$/, /^(substring|trim|toLowerCase|toUpperCase|replace|replaceAll|concat|valueOf|format)$/, "String"],
  [/^String$/, /^toCharArray$/, "char[]"],
  [/^StringBuilder$/, /^append$/, "StringBuilder"],
  [COLLECTION, /^size$/, "int"],
  [COLLECTION, /^(isEmpty|contains|containsKey|containsValue)$/, "boolean"],
  [/^(List)?Iterator(<|$)/, /^hasNext$/, "boolean"],
  [/^(Character|Double|Float)$/, /^is[A-Z]/, "boolean"],
];

export const isText = (type: string): boolean => TEXT.test(type);
export const isCollection = (type: string): boolean => COLLECTION.test(type) && !type.endsWith("]");

/** `receiver` is a type, or the class of a static method. */
export function libraryResult(receiver: string, method: string, given: (string | undefined)[]): string | undefined {
  if (receiver === "Math" && /^(min|max|abs)$/.test(method)) {
    return given.every((type) => type === given[0] && /^(int|long|double)$/.test(type ?? "")) ? given[0] : undefined;
  }
  if (method === "get") return /^(?:List<|ArrayList<|Map<[\w.]+, ?)([\w.[\]]+)>$/.exec(receiver)?.[1];
  const entry = /^Map\.Entry<([\w.[\]]+), ?([\w.[\]]+)>$/.exec(receiver);
  if (entry && /^get(Key|Value)$/.test(method)) return entry[method === "getKey" ? 1 : 2];
  return RESULTS.find(([type, name]) => type.test(receiver) && name.test(method))?.[2];
}
