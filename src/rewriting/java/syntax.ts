import java from "@ast-grep/lang-java";
import { parse, registerDynamicLanguage, type SgNode } from "@ast-grep/napi";

export type Node = SgNode;

registerDynamicLanguage({ java });

export const parseJava = (text: string): Node => parse("java", text).root();

/** All nodes of these kinds at or beneath `node`, in the order of the text. */
export function findKinds(node: Node, ...kinds: string[]): Node[] {
  return node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}

export function enclosing(node: Node, ...kinds: string[]): Node | undefined {
  return node.ancestors().find((ancestor) => kinds.includes(String(ancestor.kind())));
}

/** Named children without comments. */
export function parts(node: Node): Node[] {
  return node.children().filter((child) => child.isNamed() && !String(child.kind()).endsWith("_comment"));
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
