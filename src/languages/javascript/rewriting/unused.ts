import { soleMentionOf } from "../../../rewriting/analysis/file-names.js";
import type { UnusedDeclaration } from "../../../rewriting/dialect.js";
import type { Span } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { calledPath, plainAssignment } from "../../../rewriting/tree/expressions.js";
import { effectOf } from "../../../rewriting/tree/statements.js";

/** Whether a constant's value can be left out. A module of the project may be loaded for what it does. */
function isInert(value: Code): boolean {
  if (value.is("Function")) return true;
  return value.all("Call", "New").every((call) => /^(require|RegExp|Set|Map|Symbol)$/.test(calledPath(call)));
}

/** The statement of the file that declares this name alone, or the name's part of an import of several. */
function declarationOf(name: Code): Code | undefined {
  const statement = name.ancestors.at(-2);
  if (!statement) return undefined;
  if (statement.is("Import")) {
    const item = name.parent?.is("import_specifier") && name.parent.text === name.text ? name.parent : undefined;
    if (statement.all("Name").length === 1) return statement;
    return item?.parent && item.parent.parts.length > 1 ? item : undefined;
  }
  if (statement.is("function_declaration")) return statement.field("name") === name ? statement : undefined;
  const assigned = statement.is("Declaration") ? plainAssignment(effectOf(statement)) : undefined;
  if (!assigned || !isInert(assigned.value)) return undefined;
  if (assigned.target === name) return statement;
  if (name.parent !== assigned.target || !assigned.target.is("object_pattern")) return undefined;
  return assigned.target.parts.length === 1 ? statement : name;
}

export function unusedDeclarations(root: Code, names: Set<string>, without: Span[]): UnusedDeclaration[] {
  // The names of a plain script are global, so other files may use them.
  const isModule = /\b(import|export|exports|require)\b/.test(root.source);
  return [...names].flatMap((name) => {
    const mention = isModule ? soleMentionOf(root, name, without) : undefined;
    const code = mention && declarationOf(mention);
    return code ? { name, code } : [];
  });
}
