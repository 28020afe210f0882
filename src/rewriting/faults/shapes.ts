import {
  argumentsOf,
  child,
  endOf,
  findKinds,
  isKind,
  kindOf,
  type Node,
  operatorOf,
  parts,
  startOf,
} from "../syntax.js";
import type { Wrapping } from "./contract.js";

/** The grammars name some things differently, and refuse a search for a kind that they lack. */
export function descendants(node: Node, ...kinds: string[]): Node[] {
  return [
    ...(kinds.includes(kindOf(node)) ? [node] : []),
    ...parts(node).flatMap((part) => descendants(part, ...kinds)),
  ];
}

const CALLS = ["call_expression", "method_invocation"];
/** Such as `likely` or `JSON_UNLIKELY`, which only tell the compiler what to expect. */
const HINT = /(^|_)(un)?likely$|^__builtin_expect$/i;
const HARMLESS_CALL = /^(strlen|length|size|isEmpty|empty|can_\w+|cannot_\w+)$/i;
/** Such as `isReady`, `JS_IsNull` or `mrb_nil_p`. */
const PREDICATE = /(^|_)(is|has)[A-Z_]|(Is|Has)[A-Z]|_p$/;

export function calleeOf(call: Node): string {
  return /\w*$/.exec((child(call, "function") ?? child(call, "name"))?.text() ?? "")?.[0] ?? "";
}

/** Whether evaluating it twice, or never, changes nothing, and its text can be copied onto one line. */
export function isPure(node: Node): boolean {
  if (/\/[/*]|#|\\\r?\n/.test(node.text())) return false;
  const effects = ["assignment_expression", "update_expression", "declaration", "lambda_expression", "ERROR"];
  return (
    descendants(node, ...effects).length === 0 &&
    descendants(node, ...CALLS)
      .map(calleeOf)
      .every((name) => [HINT, HARMLESS_CALL, PREDICATE].some((pattern) => pattern.test(name)))
  );
}

export const isLogical = (node: Node): boolean =>
  isKind(node, "binary_expression") && ["&&", "||"].includes(operatorOf(node));

/** An expression without its parentheses and its hints to the compiler. */
export function bare(node: Node): Node {
  const isHint = isKind(node, "call_expression") && HINT.test(calleeOf(node));
  const inner = isHint
    ? argumentsOf(node)
    : isKind(node, "parenthesized_expression", "condition_clause")
      ? parts(node)
      : [];
  return inner.length === 1 && inner[0] ? bare(inner[0]) : node;
}

export function conditionOf(statement: Node): Node | undefined {
  const condition = child(statement, "condition");
  return condition && bare(condition);
}

/** The condition of each branch and loop, and each operand of `&&` and `||` within those. */
export function conditionsIn(body: Node): Node[] {
  const withOperands = (node: Node): Node[] => [
    node,
    ...(isLogical(node) ? parts(node).flatMap((operand) => withOperands(bare(operand))) : []),
  ];
  return findKinds(body, "if_statement", "while_statement", "for_statement", "do_statement")
    .flatMap((statement) => conditionOf(statement) ?? [])
    .flatMap(withOperands);
}

/** Whether a statement can be removed or moved and leave well-formed code. */
export const standsAlone = (statement: Node): boolean =>
  isKind(statement.parent(), "compound_statement", "block", "case_statement", "switch_block_statement_group");

export const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, " ");

export function wrapping(node: Node, around: Wrapping["around"]): Wrapping {
  return { start: startOf(node), end: endOf(node), around };
}

/** Such as `free`, `xmlFreeNode` or `list_delete`. A `delete` that is not the last word more often removes a part. */
const RELEASE = /free|dealloc|destroy|delete$/i;

export interface Release {
  statement: Node;
  /** The text of the pointer. */
  freed: string;
}

/** Statements that do nothing but free a pointer. */
export function releasesIn(body: Node): Release[] {
  return findKinds(body, "expression_statement").flatMap((statement) => {
    const [expression] = parts(statement);
    if (!expression || !standsAlone(statement)) return [];
    const frees = isKind(expression, "call_expression") && RELEASE.test(calleeOf(expression));
    const pointer = (
      frees ? argumentsOf(expression) : isKind(expression, "delete_expression") ? parts(expression) : []
    ).at(-1);
    const isPlain = pointer && isKind(pointer, "identifier", "field_expression") && !/\/[/*]|#/.test(statement.text());
    return isPlain ? [{ statement, freed: pointer.text() }] : [];
  });
}
