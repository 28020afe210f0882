import { BLOCKS, between, CLOSURES, type Code, covers, LOOPS, type Span, TRIES, unwrapped } from "./code.js";
import { isOverwrite, type Variable } from "./variables.js";

/** The nodes of these kinds that run as part of `code` itself, and not later in a lambda or an inner class. */
export function ownNodes(code: Code, ...kinds: string[]): Code[] {
  return code.all(...kinds).filter((found) => !between(found, code).some((outer) => outer.is(...CLOSURES)));
}

function jumpTarget(jump: Code): Code | undefined {
  if (jump.is("yield_statement")) return jump.enclosing("switch_expression");
  const label = jump.part("identifier")?.text;
  if (label) return jump.ancestors.find((outer) => outer.is("labeled_statement") && outer.parts[0]?.text === label);
  return jump.is("break_statement") ? jump.enclosing(...LOOPS, "switch_expression") : jump.enclosing(...LOOPS);
}

export function jumpsOut(statement: Code): boolean {
  return statement
    .all("break_statement", "continue_statement", "yield_statement")
    .some((jump) => !covers(statement, jumpTarget(jump)));
}

/** Whether the statement after this one could be reached. In doubt it could. */
export function completes(statement: Code | undefined): boolean {
  if (!statement) return true;
  const isLeft = (): boolean => statement.all("break_statement").some((jump) => jumpTarget(jump) === statement);
  if (statement.is(...BLOCKS)) return completes(statement.parts.at(-1));
  if (statement.is(...TRIES)) {
    const handlers = statement.parts.filter((part) => part.is("catch_clause"));
    return [statement, ...handlers].some((part) => completes(part.field("body")));
  }
  switch (statement.kind) {
    case "if_statement":
      return completes(statement.field("consequence")) || completes(statement.field("alternative"));
    case "synchronized_statement":
      return completes(statement.field("body"));
    case "for_statement":
    case "while_statement":
    case "do_statement": {
      const condition = statement.field("condition");
      return (condition !== undefined && !unwrapped(condition).is("true")) || isLeft();
    }
    case "switch_expression": {
      const groups = statement.field("body")?.parts ?? [];
      return !groups.some((group) => group.text.startsWith("default")) || isLeft() || completes(groups.at(-1));
    }
    case "labeled_statement":
      return isLeft() || completes(statement.parts.at(-1));
    default:
      return !/^(return|throw|break|continue|yield)_statement$/.test(statement.kind);
  }
}

/** Whether the method ends when this statement does. */
export function isLast(statement: Code, method: Code): boolean {
  const { parent } = statement;
  if (!parent || parent === method) return true;
  const endsBlock = parent.is("block", "constructor_body") && parent.parts.at(-1) === statement;
  return (endsBlock || parent.is("if_statement")) && isLast(parent, method);
}

/** Whether the variable surely has a value once the statement has completed. */
export function assigns(statement: Code | undefined, variable: Variable): boolean {
  if (!statement) return false;
  if (statement === variable.declaration) return variable.initializer !== undefined;
  if (statement.is("expression_statement")) {
    return variable.uses.some((use) => isOverwrite(use) && use.parent?.parent === statement);
  }
  if (statement.is("block")) return !completes(statement) || statement.parts.some((part) => assigns(part, variable));
  if (!statement.is("if_statement")) return statement.is("return_statement", "throw_statement");
  return assigns(statement.field("consequence"), variable) && assigns(statement.field("alternative"), variable);
}

/** Whether the variable is in scope and surely has a value where `code` begins. */
export function hasValueAt(variable: Variable, code: Code): boolean {
  const { declaration, scope, initializer } = variable;
  if (!covers(scope, code)) return false;
  if (!declaration.is("local_variable_declaration")) return true;
  if (initializer && declaration.parent && covers(declaration.parent, code)) return initializer.end <= code.start;
  return code.ancestors
    .filter((outer) => outer.is(...BLOCKS))
    .flatMap((block) => block.parts)
    .some((earlier) => earlier.start >= scope.start && earlier.end <= code.start && assigns(earlier, variable));
}

/** Whether a value that `span`, which begins with `first`, leaves in the variable might be read. */
export function isReadAfter(variable: Variable, span: Span, first: Code): boolean {
  const loop = first.ancestors.findLast(
    (outer) => outer.is(...LOOPS) && covers(variable.scope, outer.field("body")) && outer !== variable.declaration,
  );
  return variable.uses.some((use) => use.start >= span.end || (loop && covers(loop, use) && !isOverwrite(use)));
}
