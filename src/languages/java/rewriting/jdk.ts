// The result types of common methods of the JDK. None of these methods throws a checked exception.

const TEXT = /^(String|CharSequence|StringBuilder|StringBuffer)$/;
const COLLECTION =
  /^(Collection|(Array|Linked)?List|(Hash|LinkedHash|Tree|Sorted)?(Set|Map)|(Array)?Deque|Queue)(<.*>)?$/;
const ANY = /^/;

const RESULTS: [receiver: RegExp, method: RegExp, result: string][] = [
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

export const isCollection = (type: string): boolean => COLLECTION.test(type);

/** `receiver` is a type, or the class of a static method. `given` are the types of the arguments. */
export function jdkResult(receiver: string, method: string, given: (string | undefined)[]): string | undefined {
  if (receiver === "Math" && /^(min|max|abs)$/.test(method)) {
    const [type = ""] = given;
    return /^(int|long|double)$/.test(type) && given.every((other) => other === type) ? type : undefined;
  }
  if (method === "get") return /^(?:List<|ArrayList<|Map<[\w.]+, ?)([\w.[\]]+)>$/.exec(receiver)?.[1];
  const [, key, value] = /^Map\.Entry<([\w.[\]]+), ?([\w.[\]]+)>$/.exec(receiver) ?? [];
  if (key && method === "getKey") return key;
  if (value && method === "getValue") return value;
  return RESULTS.find(([type, name]) => type.test(receiver) && name.test(method))?.[2];
}
