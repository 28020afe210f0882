import { child, findKinds, isKind, type Node, unwrapped } from "../../syntax.js";
import { nullCheck } from "../conditions.js";
import { assignment } from "../statements.js";
import { spelling } from "../variables.js";

const DEREFERENCED: Record<string, string> = {
  field_access: "object",
  method_invocation: "object",
  array_access: "array",
  enhanced_for_statement: "value",
};

/** Whether `code` dereferences `value` before it checks it for null again or gives it another value. */
export function dereferences(code: Node[], value: Node): boolean {
  const wanted = spelling(value);
  const isValue = (node: Node | undefined): boolean => node !== undefined && spelling(unwrapped(node)) === wanted;
  const word = /[\p{L}\p{N}_$]*/u.exec(wanted)?.[0] ?? "";
  for (const part of code.filter((node) => node.text().includes(word))) {
    for (const node of findKinds(part, ...Object.keys(DEREFERENCED), "binary_expression", "assignment_expression")) {
      if (isKind(node, "binary_expression")) {
        if (isValue(nullCheck(node)?.value)) return false;
      } else if (isKind(node, "assignment_expression")) {
        const written = assignment(node);
        if (written && isValue(written.target)) return dereferences([written.value], value);
      } else if (isValue(child(node, DEREFERENCED[String(node.kind())] ?? ""))) return true;
    }
  }
  return false;
}

/** `test` is `value == null` if `isNull`, and else `value != null`. */
export interface NullCheck {
  test: Node;
  value: Node;
  isNull: boolean;
}
