import { argumentsOf, child, edited, isKind, type Node, operatorOf, replacing } from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { sides } from "../conditions.js";
import { containerOf } from "../containers.js";
import { type CountingLoop, countingLoop } from "../counting-loops.js";
import { markExpression, markStatements, standsAlone } from "../marking.js";
import { assignment, callsTo, expressionOf, isCommented, loopOf, statementOf, statementsAfter } from "../statements.js";
import { fitsWidth } from "../style.js";
import { hasSideEffect, isConstant, mentions, spelling } from "../variables.js";

/** `container[index] = value` or `container.set(index, value)`, in a loop. */
interface Write {
  node: Node;
  container: Node;
  index: Node;
  value: Node;
  loop: Node;
}

function writeOf(text: string, node: Node | undefined): Write | undefined {
  const store = assignment(node);
  const [container, index, value] = store
    ? [child(store.target, "array"), child(store.target, "index"), store.value]
    : [child(node, "object"), ...(node ? argumentsOf(node) : [])];
  if (!node || !container || !index || !value) return undefined;
  const loop = loopOf(node);
  return loop && (store || containerOf(text, container)?.kind === "list")
    ? { node, container, index, value, loop }
    : undefined;
}

function writesIn({ text, root }: Source): Write[] {
  const stores = root.findAll({
    rule: { kind: "assignment_expression", has: { field: "left", kind: "array_access" } },
  });
  return [...stores, ...callsTo(root, /set/)]
    .flatMap((node) => writeOf(text, node) ?? [])
    .filter(({ node }) => !isCommented(text, node));
}

/** The loop's index is mapped onto its own range, so that every slot is still written once. */
export function permutedSlots(source: Source): Slip[] {
  return writesIn(source).flatMap((write) => {
    const counting = countingLoop(write.loop);
    if (!counting || !variesByRound(write.value) || !isOnlyUse(write)) return [];
    return permutations(write.index, counting)
      .filter(([, buggy]) => fitsWidth(source.text, write.index, buggy))
      .map(([form, buggy]) => ({ form, at: write.index, variants: [markExpression(write.index, buggy)] }));
  });
}

const variesByRound = (value: Node): boolean => !isConstant(value) && !/^new [\w.<>]+\(\)$/.test(value.text());

/** A loop that also reads the container, or writes it elsewhere, would lose elements and not only misplace them. */
function isOnlyUse({ container, loop }: Write): boolean {
  const body = child(loop, "body") ?? loop;
  const name = child(container, "field") ?? container;
  return isKind(name, "identifier") && mentions(body, name.text()).length === 1;
}

function permutations(slot: Node, { index, count }: CountingLoop): [string, string][] {
  const isSimple = isKind(count, "identifier", "field_access", "method_invocation", "decimal_integer_literal");
  if (!isSimple) return [];
  const n = count.text();
  const mirror = /^\d+$/.test(n) ? `${Number(n) - 1} - ${index}` : `${n} - 1 - ${index}`;
  if (slot.text() === index)
    return [
      ["mirrored", mirror],
      ["rotated", `(${index} + 1) % ${n}`],
    ];
  if ([`${spelling(count)}-1-${index}`, `${spelling(count)}-${index}-1`].includes(spelling(slot)))
    return [["unmirrored", index]];
  const terms = operatorOf(slot) === "+" ? sides(slot) : [];
  const [own, offset] = terms[0]?.text() === index ? terms : terms.toReversed();
  return own?.text() === index && offset && mentions(offset, index).length === 0
    ? [["mirrored", `${offset.text()} + ${mirror}`]]
    : [];
}

/** `grid[i][j]` becomes `grid[j][i]` where both indices have the same range. */
export function transposedSlots(source: Source): Slip[] {
  return writesIn(source).flatMap(({ container, index, loop }) => {
    const [row, slot] = [child(container, "index"), container.parent()];
    const [inner, outer] = [countingLoop(loop), countingLoop(loopOf(loop))];
    if (!row || !slot || !inner || !outer || spelling(inner.count) !== spelling(outer.count)) return [];
    const statement = slot.parent() && statementOf(slot.parent() ?? slot);
    if (
      !statement ||
      !standsAlone(source.text, statement) ||
      row.text() !== outer.index ||
      index.text() !== inner.index
    )
      return [];
    const buggy = edited(statement, replacing(row, index.text()), replacing(index, row.text()));
    return [{ form: "transposed", at: index, variants: [markStatements(source.text, statement, statement, buggy)] }];
  });
}

/** Two writes in a row to one container trade places. */
export function swappedPairs(source: Source): Slip[] {
  const { text } = source;
  return writesIn(source).flatMap((first) => {
    const statement = statementOf(first.node);
    const next = statement && statementsAfter(statement)[0];
    const second = isKind(expressionOf(next), "assignment_expression") ? writeOf(text, expressionOf(next)) : undefined;
    if (!statement || !next || !second || spelling(first.container) !== spelling(second.container)) return [];
    const values = [first.value, second.value];
    if (!standsAlone(text, statement) || !standsAlone(text, next) || isCommented(text, next)) return [];
    if (first.value.text() === second.value.text() || values.every(isConstant) || values.some(dependsOnOrder))
      return [];
    if (values.some((value) => value.text().includes(`${first.container.text()}[`))) return [];
    const part = hasSideEffect(first.index) ? "value" : "index";
    const swapped = [
      edited(statement, replacing(first[part], second[part].text())),
      edited(next, replacing(second[part], first[part].text())),
    ];
    return [{ form: "swapped-pair", at: statement, variants: [markStatements(text, statement, next, ...swapped)] }];
  });
}

const dependsOnOrder = (value: Node): boolean => hasSideEffect(value) || callsTo(value, /(?:next|read)\w*/).length > 0;
