import {
  child,
  contains,
  enclosing,
  FUNCTION_KINDS,
  findKinds,
  hasModifier,
  isKind,
  isSame,
  type Node,
  nameOf,
  parts,
  startOf,
} from "../syntax.js";

/** The text by which two mentions of one value compare equal. */
export const spelling = (node: Node): string => node.text().replace(/\s+|\bthis\./g, "");

export function isConstant(expression: Node): boolean {
  if (/_literal$|^(?:true|false)$/.test(String(expression.kind()))) return true;
  if (isKind(expression, "identifier", "field_access")) return /(?:^|\.)[A-Z][A-Z\d_]*$/.test(expression.text());
  return (
    isKind(expression, "unary_expression", "binary_expression", "parenthesized_expression") &&
    parts(expression).every(isConstant)
  );
}

export const hasSideEffect = (node: Node): boolean =>
  findKinds(node, "assignment_expression", "update_expression").length > 0;

/** Identifiers with this name that are not the name of a method. */
export function mentions(scope: Node, name: string): Node[] {
  return scope
    .findAll({ rule: { kind: "identifier", regex: `^${name.replaceAll("$", "\\$")}$` } })
    .filter((use) => !(isKind(use.parent(), "method_invocation") && isSame(child(use.parent(), "name"), use)));
}

export interface Variable {
  name: string;
  type: string;
  isField: boolean;
  /** The whole parameter, statement or member. */
  declaration: Node;
  value: Node | undefined;
}

export function declaredBy(declaration: Node): Variable[] {
  const type = child(declaration, "type")?.text() ?? "";
  const isField = isKind(declaration, "field_declaration");
  const declarators = isKind(declaration, "formal_parameter", "enhanced_for_statement", "resource")
    ? [declaration]
    : isKind(declaration, "field_declaration", "local_variable_declaration", "spread_parameter")
      ? parts(declaration).filter((part) => isKind(part, "variable_declarator"))
      : [];
  return declarators.map((declarator) => ({
    name: nameOf(declarator),
    type: isKind(declaration, "spread_parameter")
      ? `${parts(declaration).at(-2)?.text()}[]`
      : type + (child(declarator, "dimensions")?.text() ?? ""),
    isField,
    declaration,
    value: isKind(declaration, "enhanced_for_statement") ? undefined : child(declarator, "value"),
  }));
}

/** The declaration in this file of `x` or `this.x`. */
export function variableOf(use: Node): Variable | undefined {
  const isQualified = isKind(use, "field_access") && isKind(child(use, "object"), "this");
  if (!isQualified && !isKind(use, "identifier")) return undefined;
  const name = spelling(use);
  for (const scope of use.ancestors()) {
    const found = declarationsIn(scope)
      .filter((node) => isKind(node, "field_declaration") || (!isQualified && startOf(node) < startOf(use)))
      .filter((node) => node.text().includes(name))
      .flatMap(declaredBy)
      .find((variable) => variable.name === name);
    if (found) return found;
  }
  return undefined;
}

function declarationsIn(scope: Node): Node[] {
  if (isKind(scope, "enhanced_for_statement")) return [scope];
  const list = child(scope, "parameters") ?? child(scope, "resources") ?? scope;
  return list
    .children()
    .filter((node) => /^(?:field|local_variable)_declaration$|_parameter$|^resource$/.test(String(node.kind())));
}

/** Whether the code would declare a variable that it never reads, if `removed` were gone and `added` in its place. */
export function orphansVariable(removed: Node[], added = ""): boolean {
  const kept = new Set(added.match(/[\p{L}\p{N}_$]+/gu));
  const isRemoved = (node: Node): boolean => removed.some((part) => contains(part, node));
  return removed
    .flatMap((part) => findKinds(part, "identifier"))
    .filter((use) => !kept.has(use.text()))
    .some((use) => {
      const variable = variableOf(use);
      if (!variable || isRemoved(variable.declaration)) return false;
      const { declaration, isField, name } = variable;
      if (isField && !hasModifier(declaration, "private")) return false;
      const scope = isField ? use.ancestors().at(-1) : enclosing(declaration, ...FUNCTION_KINDS);
      return scope !== undefined && mentions(scope, name).every((other) => isRemoved(other) || !isRead(other));
    });
}

function isRead(mention: Node): boolean {
  const parent = mention.parent();
  if (isSame(child(parent, "name"), mention)) return false;
  const whole = parent && isSame(child(parent, "field"), mention) ? parent : mention;
  return !(isKind(whole.parent(), "assignment_expression") && isSame(child(whole.parent(), "left"), whole));
}

/** What `_size`, `mSize`, `other.size` and `getSize()` have in common. */
export function stemOf(node: Node): string {
  const name = isKind(node, "identifier") ? node.text() : (child(node, "field")?.text() ?? nameOf(node));
  return name.replace(/^(?:_+|(?:m|get|is)(?=[A-Z]))/, "").toLowerCase();
}

/** The type that this file declares for a variable, or for the result of one of its own methods. */
export function typeOf(expression: Node): string | undefined {
  if (!isKind(expression, "method_invocation")) return variableOf(expression)?.type;
  if (child(expression, "object")) return undefined;
  const members = expression.ancestors().flatMap((scope) => (isKind(scope, "class_body") ? parts(scope) : []));
  const method = members.find((member) => nameOf(member) === nameOf(expression));
  return child(method, "type")?.text();
}
