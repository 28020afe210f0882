import { endOf, kindOf, type Node, startOf } from "../syntax.js";

/** The analyses call themselves for each level of a syntax tree, so deeper code would overflow the stack. */
export const MAX_DEPTH = 400;

/** A grammar wraps one character in a few nodes at most, so short code need not be looked into. */
const LEVELS_PER_CHARACTER = 4;

export const tooDeepText = (what: string): string =>
  `${what} was skipped: its syntax nests more than ${MAX_DEPTH} levels deep, as a long chain of else-ifs or operators does.`;

/** `chained` is a kind of node that the grammar lists side by side, and that the language's own compiler nests. */
export function isTooDeep(root: Node, chained?: string): boolean {
  const waiting = [{ node: root, depth: 0 }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    if (next.depth > MAX_DEPTH) return true;
    if ((endOf(next.node) - startOf(next.node) + 1) * LEVELS_PER_CHARACTER < MAX_DEPTH - next.depth) continue;
    let depth = next.depth + 1;
    for (const node of next.node.children()) {
      if (chained && kindOf(node) === chained) depth++;
      waiting.push({ node, depth });
    }
  }
  return false;
}
