import { soleMentionOf } from "../../../rewriting/analysis/file-names.js";
import type { UnusedDeclaration } from "../../../rewriting/dialect.js";
import type { Span } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { plainAssignment } from "../../../rewriting/tree/expressions.js";

/** The import of this name, or its part of an import of several. */
function importOf(name: Code, statement: Code): Code | undefined {
  const imported = statement.parts.filter((part) => !part.fills("module_name"));
  const own = imported.find((part) => part.text === name.text || part.field("alias") === name);
  return own && imported.length === 1 ? statement : own;
}

/** The private function or constant of the module that this name defines. */
function definitionOf(name: Code): Code | undefined {
  if (!/^_[^_]/.test(name.text)) return undefined;
  if (name.parent?.is("Function") && name.fills("name")) return name.parent;
  return plainAssignment(name.parent)?.target === name ? name.parent?.parent : undefined;
}

export function unusedDeclarations(root: Code, names: Set<string>, without: Span[]): UnusedDeclaration[] {
  return [...names].flatMap((name) => {
    const mention = soleMentionOf(root, name, without);
    if (!mention) return [];
    const statement = mention.enclosing("Import");
    const code = statement ? importOf(mention, statement) : definitionOf(mention);
    // Any module may import a private name too.
    return code && (statement ?? code).parent === root ? { name, code, mayBeShared: !statement } : [];
  });
}
