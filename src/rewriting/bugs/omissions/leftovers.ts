import { variableAt } from "../../analysis/variables.js";
import type { Dialect, UnusedDeclaration } from "../../dialect.js";
import { type Span, spanOver } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { type Change, keptWordsOf, spanOf } from "../mutation.js";

/**
 * The imports, constants and private functions that only the changed code uses, and that the buggy twin will lack.
 * Undefined if something would be left unused that cannot go.
 */
export function declarationsGoneWith(dialect: Dialect, changes: Change[]): UnusedDeclaration[] | undefined {
  const kept = keptWordsOf(changes);
  const lostNamesIn = (nodes: Code[]): Code[] =>
    nodes
      .flatMap((node) => node.all("Name"))
      .filter((name) => !kept.has(name.text) && !variableAt(dialect.scoping, name));
  const removed: Span[] = changes.map(spanOf);
  const lost = lostNamesIn(changes.flatMap(({ nodes }) => nodes));
  const gone: UnusedDeclaration[] = [];
  const isLeft = ({ text }: Code): boolean => !gone.some(({ name }) => name === text);
  for (;;) {
    const [next] = dialect.unusedDeclarations?.(new Set(lost.filter(isLeft).map(({ text }) => text)), removed) ?? [];
    if (!next) break;
    gone.push(next);
    removed.push(next.code);
    lost.push(...lostNamesIn([next.code]));
  }

  const spans = changes.map(spanOf).sort((a, b) => a.start - b.start);
  const all = spans[0] && spanOver(spans[0], spans.at(-1));
  const isOrphan = (name: Code): boolean =>
    all !== undefined && name.start >= all.start && dialect.isLastUse(name, all);
  return lost.filter((name) => isLeft(name) && !name.enclosing("Import")).some(isOrphan) ? undefined : gone;
}
