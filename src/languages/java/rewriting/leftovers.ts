import { removal } from "../../../rewriting/lines.js";
import { contains, findKinds, hasModifier, isKind, type Node, nameOf, parseJava, type Splice } from "./syntax.js";

/** Removes one import or private method that `buggy` no longer uses and `fixed` does. Either would betray the bug. */
export function leftover(buggy: string, fixed: string, lostNames: Set<string>): Splice | undefined {
  if (lostNames.size === 0) return undefined;
  const suspects = (text: string): Node[] => unused(parseJava(text), text, lostNames);
  const inBuggy = suspects(buggy);
  if (inBuggy.length === 0) return undefined;
  const alreadyUnused = new Set(suspects(fixed).map(declaredName));
  const found = inBuggy.find((declaration) => !alreadyUnused.has(declaredName(declaration)));
  return found && removal(buggy, found);
}

export const wordsOf = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];

function declaredName(declaration: Node): string {
  return isKind(declaration, "import_declaration")
    ? (/([^.\s]+)\s*;$/.exec(declaration.text())?.[1] ?? "")
    : nameOf(declaration);
}

function unused(root: Node, text: string, names: Set<string>): Node[] {
  return findKinds(root, "import_declaration", "method_declaration").filter((declaration) => {
    const name = declaredName(declaration);
    if (!names.has(name)) return false;
    const isImport = isKind(declaration, "import_declaration");
    if (!isImport && !hasModifier(declaration, "private")) return false;
    const regex = `^${name.replaceAll("$", "\\$")}$`;
    const uses = root.findAll({ rule: { any: [{ kind: "identifier" }, { kind: "type_identifier" }], regex } });
    return uses.every((use) => contains(declaration, use)) && !(isImport && isLinked(text, name));
  });
}

/** Javadoc resolves its references through the imports. */
function isLinked(text: string, name: string): boolean {
  const references = text.match(/\{@(?:link|linkplain|value)\s[^}]*|@(?:see|throws|exception)\s.*/g) ?? [];
  return references.some((reference) => wordsOf(reference).includes(name));
}
