import {
  argumentsOf,
  child,
  edited,
  findKinds,
  isKind,
  type Node,
  nameOf,
  operatorOf,
  replacing,
} from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { sides } from "../conditions.js";
import { referenceElement } from "../containers.js";
import { countingLoop } from "../counting-loops.js";
import { markExpression, markStatements, standsAlone } from "../marking.js";
import { dropping } from "../statement-edits.js";
import {
  assignment,
  bodyOf,
  callsTo,
  expressionOf,
  functionOf,
  isCommented,
  statementOf,
  statementsAfter,
} from "../statements.js";
import { isConstant, orphansVariable, spelling, variableOf } from "../variables.js";

const SIZE = /(?:size|count)$/i;
const UPKEEP = /^_?(?:add|insert|append|remove|without|grow|expand|resize|rehash|ensure|trim|compact|merge|replace)/;

/** The index of `a[index] = null`. */
function nulledSlot(node: Node | undefined): Node | undefined {
  const write = assignment(node);
  return write && isKind(write.value, "null_literal") ? child(write.target, "index") : undefined;
}

/** The variable of `size--`, `--size`, `size -= n` or `size = 0`. */
function shrunkSize(node: Node): string | undefined {
  const name = /^(?:--([\w.]+)|([\w.]+)(?:--| -= .*| = 0))$/.exec(node.text())?.slice(1).find(Boolean);
  return name && SIZE.test(name) ? name : undefined;
}

/** A slot is nulled, and the size still counts it. */
export function keptSizes({ text, root }: Source): Slip[] {
  if (!/\] = null|fill\(.*null/.test(text)) return [];
  return findKinds(root, "update_expression", "assignment_expression").flatMap((update) => {
    const size = shrunkSize(update);
    const owner = size && functionOf(update);
    if (!size || !owner) return [];
    const slots = findKinds(owner, "assignment_expression")
      .flatMap((write) => nulledSlot(write) ?? [])
      .filter((slot) => !isKind(slot, "method_invocation") && !isConstant(slot));
    const fills = callsTo(owner, /fill/).some((call) => isKind(argumentsOf(call).at(-1), "null_literal"));
    return slots.length > 0 || fills
      ? [{ form: "kept-size", at: update, variants: keepingSize(text, update, size, slots) }]
      : [];
  });
}

function keepingSize(text: string, update: Node, size: string, slots: Node[]): Slip["variants"] {
  const statement = statementOf(update);
  if (!statement)
    return slots.some((slot) => slot.text() === `--${size}`) ? [markExpression(update, `${size} - 1`)] : [];
  const later = statementsAfter(statement);
  const end = later.findIndex((next) => nulledSlot(expressionOf(next))?.text() !== size);
  const writes = end < 0 ? later : later.slice(0, end);
  const last = writes.at(-1);
  if (!last) return dropping(text, statement);
  if (!standsAlone(text, statement) || !update.text().includes("--")) return [];
  const shifted = writes.map((write) =>
    edited(write, replacing(nulledSlot(expressionOf(write)) ?? write, `${size} - 1`)),
  );
  return [
    markStatements(text, statement, last, ...shifted.map((write, index) => write + trailing(text, writes[index]))),
  ];
}

function trailing(text: string, statement: Node | undefined): string {
  return statement ? (/^.*/.exec(text.slice(statement.range().end.index))?.[0] ?? "") : "";
}

/** The shift that closes the gap of a removed element becomes a null in the gap. */
export function openGaps({ text, root }: Source): Slip[] {
  return callsTo(root, /arraycopy/).flatMap((call) => {
    const [from, start, to, gap] = argumentsOf(call);
    const statement = statementOf(call);
    if (!from || !start || !to || !gap || !statement || spelling(from) !== spelling(to) || !referenceElement(to))
      return [];
    const buggy = `${to.text()}[${gap.text()}] = null;`;
    const isTidy =
      standsAlone(text, statement) && !isCommented(text, statement) && !orphansVariable([statement], buggy);
    return isTidy && spelling(start) === `${spelling(gap)}+1`
      ? [{ form: "open-gap", at: call, variants: [markStatements(text, statement, statement, buggy)] }]
      : [];
  });
}

/** `a = Arrays.copyOf(a, n)` becomes a new array, with null for every element that was there. */
export function forgottenContents({ root }: Source): Slip[] {
  return callsTo(root, /copyOf/).flatMap((call) => {
    const [array, length, ...others] = argumentsOf(call);
    const element = array && referenceElement(array);
    const target = assignment(call.parent() ?? undefined)?.target;
    if (!element || !length || others.length > 0 || !target || spelling(target) !== spelling(array)) return [];
    // Java cannot create an array of a type variable or a generic type.
    if (!/^[A-Z]\w*[a-z][\w.]*$/.test(element)) return [];
    return [
      { form: "forgotten-contents", at: call, variants: [markExpression(call, `new ${element}[${length.text()}]`)] },
    ];
  });
}

/** A copy into a new array stops one element short. */
export function shortCopies({ text, root }: Source): Slip[] {
  const calls = callsTo(root, /arraycopy/).flatMap((call) => {
    const [from, , to, , length] = argumentsOf(call);
    return from && to && length && spelling(from) !== spelling(to) ? [{ to, length }] : [];
  });
  const loops = findKinds(root, "for_statement").flatMap((loop) => {
    const body = bodyOf(loop);
    const write = body.length === 1 ? assignment(expressionOf(body[0])) : undefined;
    const [to, counting] = [child(write?.target, "array"), write && countingLoop(loop)];
    return write &&
      to &&
      counting?.isAscending &&
      !isConstant(write.value) &&
      !write.value.text().includes(`${to.text()}[`)
      ? [{ to, length: counting.count }]
      : [];
  });
  return [...calls, ...loops]
    .filter(({ to, length }) => referenceElement(to) && isKept(to) && !isConstant(length) && !isCommented(text, length))
    .flatMap(({ length }) => {
      const shorter = oneLess(length);
      return shorter ? [{ form: "short-copy", at: length, variants: [markExpression(length, shorter)] }] : [];
    });
}

/** Whether the array is stored state or its next version, and not the result of a plain conversion. */
function isKept(array: Node): boolean {
  const owner = functionOf(array);
  if (!owner) return false;
  const stores = findKinds(owner, "assignment_expression").flatMap((node) => assignment(node) ?? []);
  const names = [array, ...stores.filter(({ value }) => value.text() === array.text()).map(({ target }) => target)];
  return names.some((name) => variableOf(name)?.isField) || UPKEEP.test(nameOf(owner));
}

function oneLess(length: Node): string | undefined {
  if (!isKind(length, "binary_expression"))
    return isKind(length, "ternary_expression") ? undefined : `${length.text()} - 1`;
  const [left, right] = sides(length);
  if (right.text() === "1" && operatorOf(length) === "+") return left.text();
  return ["+", "-"].includes(operatorOf(length)) && !isConstant(right) ? `${length.text()} - 1` : undefined;
}
