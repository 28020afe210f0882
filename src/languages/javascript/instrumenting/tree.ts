import { Lang, parse, type SgNode } from "@ast-grep/napi";

export const PROBE = "__branchmarkEnter";
export const SWITCH = "__branchmarkFirst";

export const FUNCTIONS = new Set([
  "function_declaration",
  "generator_function_declaration",
  "function_expression",
  "generator_function",
  "arrow_function",
  "method_definition",
]);

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const kindOf = (node: SgNode): string => String(node.kind());
export const startOf = (node: SgNode): number => node.range().start.index;
export const endOf = (node: SgNode): number => node.range().end.index;
export const fieldOf = (node: SgNode | null | undefined, name: string): SgNode | undefined =>
  node?.field(name as never) ?? undefined;
export const childrenOf = (node: SgNode): SgNode[] => node.children().filter((child) => kindOf(child) !== "comment");

export const findKinds = (node: SgNode, kinds: Iterable<string>): SgNode[] =>
  node.findAll({ rule: { any: [...kinds].map((kind) => ({ kind })) } });

export function parseFile(path: string, text: string): SgNode {
  return parse(
    path.endsWith(".tsx") ? Lang.Tsx : /\.[cm]?ts$/.test(path) ? Lang.TypeScript : Lang.JavaScript,
    text,
  ).root();
}

/** What the parser could not read, and where it made up a token to go on. */
export function errorsIn(root: SgNode): SgNode[] {
  const missing = root.findAll({ rule: { pattern: "$$_", regex: "^$" } }).filter((node) => kindOf(node) !== "program");
  return [...findKinds(root, ["ERROR"]), ...missing];
}

/** The splices must not overlap. Those at one place keep their order. */
export function spliced(text: string, splices: Splice[]): string {
  let [result, done] = ["", 0];
  for (const { start, end, text: inserted } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(done, start) + inserted;
    done = end;
  }
  return result + text.slice(done);
}

export const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

/** Where a block's statements begin, after directives such as "use strict". */
export function afterDirectives(block: SgNode): number {
  const [brace, ...rest] = childrenOf(block);
  const isDirective = (node: SgNode): boolean => /^(["'])use [\w ]+\1;?$/.test(node.text());
  return endOf(rest[rest.findIndex((node) => !isDirective(node)) - 1] ?? brace ?? block);
}
