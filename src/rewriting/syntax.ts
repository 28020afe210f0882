import { parse, type SgNode } from "@ast-grep/napi";
import "./tree/parse.js";

export type Node = SgNode;

export type Grammar = "c" | "cpp" | "java";
export type ScriptGrammar = "python" | "JavaScript" | "TypeScript" | "Tsx";

export const parseAs = (grammar: Grammar | ScriptGrammar, text: string): Node => parse(grammar, text).root();

/** All nodes of these kinds at or beneath `node`, in the order of the text. */
export function findKinds(node: Node, ...kinds: string[]): Node[] {
  return node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}

export function enclosing(node: Node, ...kinds: string[]): Node | undefined {
  return node.ancestors().find((ancestor) => kinds.includes(String(ancestor.kind())));
}

/** Named children without comments. */
export function parts(node: Node): Node[] {
  return node
    .children()
    .filter((child) => child.isNamed() && !/comment$|^line_continuation$/.test(String(child.kind())));
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function replacing(node: Node, text: string): Splice {
  const { start, end } = node.range();
  return { start: start.index, end: end.index, text };
}

/** The splices must not overlap. */
export function spliced(text: string, splices: Splice[]): string {
  return [...splices]
    .sort((a, b) => b.start - a.start || b.end - a.end)
    .reduce((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), text);
}

export const kindOf = (node: Node): string => String(node.kind());

export const isKind = (node: Node | null | undefined, ...kinds: string[]): boolean =>
  node != null && kinds.includes(kindOf(node));

export const startOf = (node: Node): number => node.range().start.index;

export const endOf = (node: Node): number => node.range().end.index;

export const isSame = (a: Node | null | undefined, b: Node | null | undefined): boolean =>
  a != null && b != null && a.id() === b.id();

export const contains = (outer: Node, inner: Node): boolean =>
  startOf(outer) <= startOf(inner) && endOf(inner) <= endOf(outer);

/** The child in a field of the grammar, such as `name` or `body`. */
export const child = (node: Node | null | undefined, field: string): Node | undefined =>
  node?.field(field as never) ?? undefined;

export const nameOf = (node: Node | null | undefined): string => child(node, "name")?.text() ?? "";

export const operatorOf = (node: Node): string => child(node, "operator")?.text() ?? "";

export const argumentsOf = (call: Node): Node[] => partsIn(call, "arguments");

function partsIn(node: Node, field: string): Node[] {
  const list = child(node, field);
  return list ? parts(list) : [];
}

export function unwrapped(expression: Node): Node {
  const inner = isKind(expression, "parenthesized_expression") ? parts(expression)[0] : undefined;
  return inner ? unwrapped(inner) : expression;
}

/** The text of `node` after splices that lie within it, and are placed by the whole file's indices. */
export function edited(node: Node, ...splices: Splice[]): string {
  const offset = startOf(node);
  return spliced(
    node.text(),
    splices.map(({ start, end, text }) => ({ start: start - offset, end: end - offset, text })),
  );
}

/** The outermost stretches that the parser could not read, and the places where it made up a missing token. */
export function unreadableIn(root: Node): Node[] {
  const found = root.findAll({
    rule: { any: [{ kind: "ERROR" }, { regex: "^$" }], not: { inside: { kind: "ERROR", stopBy: "end" } } },
  });
  return found.filter(
    (node) => isKind(node, "ERROR") || (node.parent() !== null && node.isLeaf() && !isKind(node, "string_fragment")),
  );
}
