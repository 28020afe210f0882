import { between, CLOSURES, type Code, covers, type Span } from "./code.js";
import { declaredType } from "./members.js";

/** A parameter or local variable. */
export interface Variable {
  name: string;
  /** Undefined where the source does not spell out one type. */
  type: string | undefined;
  /** The parameter, or the statement that declares the variable. */
  declaration: Code;
  initializer: Code | undefined;
  scope: Span;
  uses: Code[];
}

function declaredBy(identifier: Code): Variable | undefined {
  const { parent } = identifier;
  const above = parent?.parent;
  if (!parent || !above) return undefined;
  const variable = (declaration: Code, type: string | undefined, start: number, within?: Code): Variable => ({
    name: identifier.text,
    type: type === "var" ? undefined : type,
    declaration,
    initializer: parent.is("variable_declarator") ? parent.field("value") : undefined,
    scope: { start, end: (within ?? above).end },
    uses: [],
  });
  if (parent.is("inferred_parameters")) return variable(parent, undefined, parent.end);
  if (parent.is("lambda_expression") && identifier.fills("parameters")) {
    return variable(identifier, undefined, identifier.end, parent);
  }
  const isPattern = parent.is("type_pattern", "record_pattern_component");
  if (isPattern || (parent.is("instanceof_expression") && identifier.fills("name"))) {
    return variable(parent, undefined, parent.end, parent.enclosing("block", "constructor_body"));
  }
  if (!identifier.fills("name")) return undefined;
  switch (parent.kind) {
    case "formal_parameter":
    case "resource":
      return variable(parent, declaredType(parent, parent), parent.end, above.parent);
    case "catch_formal_parameter": {
      const caught = parent.part("catch_type");
      return variable(parent, caught?.parts.length === 1 ? caught.text : undefined, parent.end);
    }
    case "enhanced_for_statement":
      return variable(parent, declaredType(parent, parent), parent.field("body")?.start ?? parent.end, parent);
    case "variable_declarator": {
      if (above.is("spread_parameter")) {
        const element = above.parts.find((part) => !part.is("modifiers"));
        return variable(above, `${element?.text}[]`, above.end, above.parent?.parent);
      }
      const block = above.parent?.is("switch_block_statement_group") ? above.parent.parent : above.parent;
      const start = above.is("field_declaration") ? (block?.start ?? 0) : identifier.end;
      return variable(above, declaredType(above, parent), start, block);
    }
    default:
      return undefined;
  }
}

/** Whether an identifier stands where a variable or a field could. */
export function isReference(identifier: Code): boolean {
  const { parent } = identifier;
  if (!parent || identifier.fills("name") || identifier.fills("field") || identifier.fills("key")) return false;
  if (parent.is("method_reference")) return parent.parts[0] === identifier;
  return !parent.is("labeled_statement", "break_statement", "continue_statement", "scoped_identifier");
}

const known = new WeakMap<Code, Variable[]>();

export function variablesOf(method: Code): Variable[] {
  const cached = known.get(method);
  if (cached) return cached;
  const identifiers = method.all("identifier");
  const declared = identifiers.map(declaredBy);
  const variables = declared.filter((variable) => variable !== undefined);
  for (const [index, use] of identifiers.entries()) {
    if (declared[index] || !isReference(use)) continue;
    variables.findLast(({ name, scope }) => name === use.text && covers(scope, use))?.uses.push(use);
  }
  known.set(method, variables);
  return variables;
}

export function variableAt(use: Code): Variable | undefined {
  for (const method of use.ancestors.filter((code) => code.is("method_declaration", "constructor_declaration"))) {
    const variable = variablesOf(method).find(({ uses }) => uses.includes(use));
    if (variable) return variable;
  }
  return undefined;
}

export function isWrite(use: Code): boolean {
  const { parent } = use;
  if (parent?.is("parenthesized_expression")) return isWrite(parent);
  return !!parent && (parent.is("update_expression") || (parent.is("assignment_expression") && use.fills("left")));
}

export const isOverwrite = (use: Code): boolean => isWrite(use) && use.parent?.operator === "=";

export const isReassigned = ({ uses }: Variable): boolean => uses.some(isWrite);

export const isParameter = ({ declaration }: Variable): boolean => !!declaration.parent?.is("formal_parameters");

/** The compiler folds a constant into its uses, which decides case labels, narrowing and the type of `?:`. */
export function isConstant({ declaration, initializer, type }: Variable): boolean {
  if (!initializer || !declaration.has("final") || !/^([a-z]+|String)$/.test(type ?? "")) return false;
  return initializer.all().every((code) => {
    if (!code.is("identifier")) return !/invocation|creation|array_access|this/.test(code.kind);
    const variable = variableAt(code);
    return variable ? variable.initializer !== initializer && isConstant(variable) : /^[A-Z]/.test(code.text);
  });
}

/** Whether every use can become a field access or a call, and mean the same. */
export function isMovable(variable: Variable, method: Code): variable is Variable & { type: string } {
  return (
    variable.type !== undefined &&
    !isConstant(variable) &&
    !variable.declaration.is("catch_formal_parameter", "resource") &&
    [variable.declaration, ...variable.uses].every(
      (code) =>
        !code.parent?.is("resource", "switch_label") &&
        !between(code, method).some((outer) => outer.is(...CLOSURES, "explicit_constructor_invocation")),
    )
  );
}
