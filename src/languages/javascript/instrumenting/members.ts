// A member is one of the things that a file or a class is a list of: a statement, a declaration or a method.
import type { Code } from "../../../rewriting/tree/code.js";

/** The language calls these without naming them. */
const CALLED_IMPLICITLY = /^(constructor|toString|toJSON|valueOf|then|next|return|throw|\[.*\])$/s;

export const wordsOf = (text: string): Set<string> => new Set(text.match(/[\w$#]+/g));

function namesDeclaredBy(member: Code): string[] {
  if (member.is("Import")) return member.search("identifier").map(({ text }) => text);
  const declarations = member.is("Declaration") ? member.parts : [member];
  return declarations.flatMap((part) => (part.field("name") ?? part.field("property"))?.text ?? []);
}

/** Members with the same key are two versions of one thing. */
export function keyOf(member: Code): string {
  const inner = member.field("declaration") ?? member;
  const names = inner.field("source")?.text ?? namesDeclaredBy(inner).join();
  const firstWord = /^[\w$.]*/.exec(member.text)?.[0];
  return `${member.type} ${names || firstWord}`;
}

/** The names in a file's code. The words of its comments are not among them. */
export function namesIn(root: Code): Set<string> {
  const nodes = root.node.findAll({ rule: { pattern: "$_", regex: "^[\\w$#]+$" } });
  return new Set(nodes.map((node) => node.text()));
}

/** Whether code that has only these names would run the same with the member as without it. */
export function isUnusedBy(member: Code, names: Set<string>): boolean {
  const declared = namesDeclaredBy(member);
  if (CALLED_IMPLICITLY.test(declared.join())) return false;
  const words = [...wordsOf(declared.join(" "))];
  return words.length > 0 && !words.some((word) => names.has(word));
}
