import { countingLoop } from "../../../../rewriting/bugs/counting-loops.js";
import {
  type Change,
  dropStatement,
  type Mutation,
  mutation,
  replaceExpression,
  replaceStatements,
} from "../../../../rewriting/bugs/mutation.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import { extentOf, lifted } from "../../../../rewriting/text/moving.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { isDescribed } from "../../../../rewriting/tree/comments.js";
import {
  argumentsOf,
  binary,
  changedBy,
  conditionOf,
  indexOf,
  isConstant,
  isNull,
  lastName,
  ownerOf,
  plainAssignment,
  signOf,
} from "../../../../rewriting/tree/expressions.js";
import { functionOf } from "../../../../rewriting/tree/functions.js";
import { effectOf, statementMadeOf, statementsAfter, statementsOf } from "../../../../rewriting/tree/statements.js";
import { nullableElementType } from "../containers.js";
import { fieldAt, withoutSelf } from "../members.js";

// The forms of `null-element` in classes that keep their elements in an array of their own.

const UPKEEP_METHODS =
  /^_?(?:add|insert|append|remove|without|grow|expand|resize|rehash|ensure|trim|compact|merge|replace)/;

/** The `i` of `items[i] = null`. */
function nulledSlot(code: Code | undefined): Code | undefined {
  const write = plainAssignment(code);
  return isNull(write?.value) ? indexOf(write?.target) : undefined;
}

/** The variable of `size--`, `size -= n` or `size = 0`. */
function shrunkSize(update: Code): string | undefined {
  const size = changedBy(update);
  const shrinks = /^(--|-=)$/.test(signOf(update)) || plainAssignment(update)?.value.text === "0";
  return shrinks && /(?:size|count)$/i.test(lastName(size)) ? size?.text : undefined;
}

/** The size stays as it was. Where it picks the slot to blank, that is still the last one. */
function keepingSize(update: Code, size: string): Change | undefined {
  const statement = statementMadeOf(update);
  if (!statement) {
    const picksBlankedSlot = update.text === `--${size}` && nulledSlot(update.parent?.parent) === update;
    return picksBlankedSlot ? replaceExpression(update, `${size} - 1`) : undefined;
  }
  const blanks: Code[] = [];
  for (const next of statementsAfter(statement)) {
    if (nulledSlot(effectOf(next))?.text !== size) break;
    blanks.push(next);
  }
  if (blanks.length === 0) return dropStatement(statement);
  if (signOf(update) !== "--") return undefined;
  const shifted = blanks.map((blank) => {
    const slot = nulledSlot(effectOf(blank)) ?? blank;
    return lifted(blank.source, extentOf(blank) ?? blank, [slot.replacedBy(`${size} - 1`)]);
  });
  return replaceStatements([statement, ...blanks], shifted.join("\n"));
}

/** A slot is blanked, and the size still counts it. */
function keptSize(update: Code): Mutation[] {
  const size = shrunkSize(update);
  const method = size ? functionOf(update) : undefined;
  if (!size || !method) return [];
  const slots = method.all("Assignment").flatMap((write) => nulledSlot(write) ?? []);
  const blanksOne = slots.some((slot) => !slot.is("Call") && !isConstant(slot));
  const blanksAll = method.all("Call").some((call) => call.name === "fill" && isNull(argumentsOf(call).at(-1)));
  return blanksOne || blanksAll ? [mutation("kept-size", update, keepingSize(update, size))] : [];
}

/** The shift that closes the gap of a removed element becomes a null in that gap. */
function openGap(copy: Code): Mutation[] {
  const [from, start, to, gap] = argumentsOf(copy);
  const statement = statementMadeOf(copy);
  if (!from || !start || !to || !gap || !statement || !nullableElementType(to) || isDescribed(statement)) return [];
  const shiftsLeftByOne = withoutSelf(from) === withoutSelf(to) && withoutSelf(start) === `${withoutSelf(gap)}+1`;
  if (!shiftsLeftByOne) return [];
  return [mutation("open-gap", copy, replaceStatements([statement], `${to.text}[${gap.text}] = null;`))];
}

/** `items = Arrays.copyOf(items, n)` becomes a new array, with a null for every element that was there. */
function forgottenContents(call: Code): Mutation[] {
  const [array, length, ...others] = argumentsOf(call);
  const target = plainAssignment(call.parent)?.target;
  if (!array || !length || others.length > 0 || !target || withoutSelf(target) !== withoutSelf(array)) return [];
  // Java cannot create an array of a type variable or of a generic type.
  const element = nullableElementType(array) ?? "";
  if (!/^[A-Z]\w*[a-z][\w.]*$/.test(element)) return [];
  return [mutation("forgotten-contents", call, replaceExpression(call, `new ${element}[${length.text}]`))];
}

/** Whether the array is stored state or its next version, and not the result of a plain conversion. */
function isStored(array: Code): boolean {
  const method = functionOf(array);
  if (!method) return false;
  const assignments = method.all("Assignment").flatMap((code) => plainAssignment(code) ?? []);
  const aliases = assignments.filter(({ value }) => value.text === array.text).map(({ target }) => target);
  return [array, ...aliases].some((name) => fieldAt(name)) || UPKEEP_METHODS.test(method.name);
}

function oneLess(length: Code): string | undefined {
  const operation = binary(length);
  if (!operation) return length.is("Ternary") ? undefined : `${length.text} - 1`;
  const { left, operator, right } = operation;
  if (operator === "+" && right.text === "1") return left.text;
  return (operator === "+" || operator === "-") && !isConstant(right) ? `${length.text} - 1` : undefined;
}

/** A copy into the array `to` stops one element short. */
function shortCopy(to: Code | undefined, length: Code | undefined): Mutation[] {
  if (!to || !length || !nullableElementType(to) || !isStored(to) || isConstant(length) || isDescribed(length))
    return [];
  const shorter = oneLess(length);
  return shorter ? [mutation("short-copy", length, replaceExpression(length, shorter))] : [];
}

function ofArrayCopy(copy: Code): Mutation[] {
  const [from, , to, , length] = argumentsOf(copy);
  const isWithinOneArray = from !== undefined && to !== undefined && withoutSelf(from) === withoutSelf(to);
  return isWithinOneArray ? openGap(copy) : shortCopy(to, length);
}

/** `for (int i = 0; i < n; i++) to[i] = ...;` */
function ofCopyingLoop(dialect: Dialect, loop: Code): Mutation[] {
  const [only, ...others] = statementsOf(loop.field("body"));
  const write = others.length === 0 ? plainAssignment(effectOf(only)) : undefined;
  const to = write?.target.is("Subscript") ? ownerOf(write.target) : undefined;
  const test = binary(conditionOf(loop));
  if (!write || !to || test?.operator !== "<" || !countingLoop(dialect, loop)?.count) return [];
  const copies = !isConstant(write.value) && !write.value.text.includes(`${to.text}[`);
  return copies ? shortCopy(to, test.right) : [];
}

export function inArrayUpkeep(dialect: Dialect): Mutation[] {
  const { root } = dialect;
  const callsOf = (name: string): Code[] => root.all("Call").filter((call) => call.name === name);
  return [
    ...root.all("Update", "Assignment").flatMap(keptSize),
    ...callsOf("arraycopy").flatMap(ofArrayCopy),
    ...callsOf("copyOf").flatMap(forgottenContents),
    ...root.all("For").flatMap((loop) => ofCopyingLoop(dialect, loop)),
  ];
}
