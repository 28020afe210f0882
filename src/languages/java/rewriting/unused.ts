import type { UnusedDeclaration } from "../../../rewriting/dialect.js";
import { wordsIn } from "../../../rewriting/text/lines.js";
import { covers, type Span } from "../../../rewriting/text/splices.js";
import { type Code, occurrencesOf } from "../../../rewriting/tree/code.js";
import { plainAssignment } from "../../../rewriting/tree/expressions.js";
import { fieldAt, hasModifier } from "./members.js";

// Finds what a bug would leave unused.

function isRead(mention: Code): boolean {
  if (mention.fills("name")) return false;
  const whole = mention.parent?.is("Member") && mention.fills("property") ? mention.parent : mention;
  return plainAssignment(whole.parent)?.target !== whole;
}

/** Whether a private field is read only in the removed code. It would have to stay, since both twins have the same fields. */
export function isLastUse(name: Code, removed: Span): boolean {
  const field = fieldAt(name.parent?.is("Member") && name.fills("property") ? name.parent : name);
  if (!hasModifier(field?.declaration, "private")) return false;
  return occurrencesOf(name.root, name.text).every((mention) => covers(removed, mention) || !isRead(mention));
}

/** Javadoc resolves its references through the imports. */
function isLinkedInJavadoc(source: string, name: string): boolean {
  const references = source.match(/\{@(?:link|linkplain|value)\s[^}]*|@(?:see|throws|exception)\s.*/g) ?? [];
  return references.some((reference) => wordsIn(reference).has(name));
}

/** The import or the private method that this occurrence of a name declares. */
function declaredBy(name: Code): Code | undefined {
  const statement = name.enclosing("Import");
  if (statement) {
    const isImportedName = statement.text.endsWith(`.${name.text};`);
    return isImportedName && !isLinkedInJavadoc(name.source, name.text) ? statement : undefined;
  }
  const method = name.parent;
  return method?.is("method_declaration") && name.fills("name") && hasModifier(method, "private") ? method : undefined;
}

export function unusedDeclarations(root: Code, names: Set<string>, without: Span[]): UnusedDeclaration[] {
  return [...names].flatMap((name) => {
    const mentions = occurrencesOf(root, name).filter((mention) => !without.some((span) => covers(span, mention)));
    const code = mentions.map(declaredBy).find(Boolean);
    return code && mentions.every((mention) => covers(code, mention)) ? { name, code } : [];
  });
}
