import { declaredAt, variableAt } from "../analysis/variables.js";
import type { Dialect, SlotWrite } from "../dialect.js";
import { wordsIn } from "../text/lines.js";
import { extentOf, lifted } from "../text/moving.js";
import { covers, spanOver } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import {
  argumentsOf,
  assignment,
  binary,
  hasSideEffect,
  indexOf,
  isConstant,
  isLiteral,
  isPath,
  operatorOf,
  ownerOf,
  plainAssignment,
  receiverOf,
  spelling,
} from "../tree/expressions.js";
import { functionOf } from "../tree/functions.js";
import { effectOf, loopOf, statementsAfter } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { countingLoop } from "./counting-loops.js";
import { type Change, type Mutation, mutation, replaceExpression, replaceStatements } from "./mutation.js";

/** A statement in a loop that writes to a slot. */
interface Store extends SlotWrite {
  statement: Code;
  loop: Code;
}

function asStore({ library }: Dialect, statement: Code | undefined): Store | undefined {
  const effect = effectOf(statement);
  const loop = statement && loopOf(statement);
  if (!statement || !effect || !loop) return undefined;
  const assigned = assignment(effect);
  const container = ownerOf(assigned?.target);
  const index = indexOf(assigned?.target);
  const write =
    assigned && container && index ? { container, index, value: assigned.value } : library.slotWrite?.(effect);
  return write && !write.index.is("Slice") ? { ...write, statement, loop } : undefined;
}

const isSameEachRound = (value: Code): boolean =>
  isConstant(value) || (value.is("New") && argumentsOf(value).length === 0);

/** A loop that also reads the container, or writes it elsewhere, would lose elements and not only misplace them. */
function isOnlyUse({ container, loop }: Store): boolean {
  const mentions = (loop.field("body") ?? loop).all().filter((code) => spelling(code) === spelling(container));
  return mentions.length === 1;
}

/** The loop's counter is mapped onto its own range, so that every slot is still written once. */
function permutations(dialect: Dialect, store: Store): Mutation[] {
  const { index, loop } = store;
  const { counter, count } = countingLoop(dialect, loop) ?? {};
  const isSimpleCount = count !== undefined && /^[\w.]+(\([\w.]*\))?$/.test(count);
  if (!counter || !isSimpleCount || !isOnlyUse(store)) return [];
  const mirror = /^\d+$/.test(count) ? `${Number(count) - 1} - ${counter}` : `${count} - 1 - ${counter}`;
  const moving = (form: string, buggy: string): Mutation => mutation(form, index, replaceExpression(index, buggy));

  if (index.text === counter) return [moving("mirrored", mirror), moving("rotated", `(${counter} + 1) % ${count}`)];
  const isMirroredAlready = [`${count}-1-${counter}`, `${count}-${counter}-1`].includes(spelling(index));
  if (isMirroredAlready) return [moving("unmirrored", counter)];
  const terms = operatorOf(index) === "+" ? index.parts : [];
  const offset = terms.find((term) => !wordsIn(term.text).has(counter));
  return offset && terms.some(({ text }) => text === counter) ? [moving("mirrored", `${offset.text} + ${mirror}`)] : [];
}

/** `items[start + i]` becomes `items[start]`. */
function lostOffset({ index }: Store): Mutation[] {
  const offset = binary(index);
  if (!offset || !/^[+-]$/.test(offset.operator) || !isPath(offset.left)) return [];
  return [mutation("lost-offset", index, replaceExpression(index, offset.left.text))];
}

/** The index becomes the counter of another loop around the statement. */
function otherCounter(dialect: Dialect, { statement, container, index }: Store): Mutation[] {
  if (!index.is("Name")) return [];
  const loops = between(statement, functionOf(statement) ?? statement).filter((each) => each.is("Loop"));
  const counters = loops.flatMap((loop) => countingLoop(dialect, loop)?.counter ?? []);
  const others = counters.filter((counter) => counter !== index.text && counter !== indexOf(container)?.text);
  return [mutation("other-index", index, ...others.map((counter) => replaceExpression(index, counter)))];
}

/** A statement in which two of its nodes have traded places. */
function exchanging(statement: Code, one: Code, other: Code): Change {
  const edits = [one.replacedBy(other.text), other.replacedBy(one.text)];
  return replaceStatements([statement], lifted(statement.source, extentOf(statement) ?? statement, edits));
}

/** `grid[i][j]` becomes `grid[j][i]`, where both counters have the same range. */
function transposition(dialect: Dialect, { statement, container, index, loop }: Store): Mutation[] {
  const row = indexOf(container);
  const inner = countingLoop(dialect, loop);
  const outer = countingLoop(dialect, loopOf(loop));
  if (!row || !inner?.count || inner.count !== outer?.count) return [];
  if (row.text !== outer.counter || index.text !== inner.counter) return [];
  return [mutation("transposed", index, exchanging(statement, row, index))];
}

/** `table[key] = value` becomes `table[value] = key`, which a type checker would notice. */
function keyForValue(dialect: Dialect, { statement, index, value, loop }: Store): Mutation[] {
  const areNames = index.is("Name") && value.is("Name") && index.text !== value.text;
  const isCounter = countingLoop(dialect, loop)?.counter === index.text;
  if (!areNames || isCounter || dialect.types.isChecked || !plainAssignment(effectOf(statement))) return [];
  return [mutation("swapped", index, exchanging(statement, index, value))];
}

/** Two writes in a row to one container trade places. */
function swappedPair(dialect: Dialect, first: Store): Mutation[] {
  const second = asStore(dialect, statementsAfter(first.statement)[0]);
  if (!second || spelling(first.container) !== spelling(second.container)) return [];
  const values = [first.value, second.value];
  const readsContainer = (value: Code): boolean => value.all().some(({ text }) => text === first.container.text);
  if (first.value.text === second.value.text || values.every(isConstant)) return [];
  if (values.some(hasSideEffect) || values.some(readsContainer) || isDescribed(second.statement)) return [];

  // With `items[at++]` the indices read the same, so the values trade places instead.
  const part = hasSideEffect(first.index) ? "value" : "index";
  const edits = [first[part].replacedBy(second[part].text), second[part].replacedBy(first[part].text)];
  const buggy = lifted(first.statement.source, spanOver(first.statement, second.statement), edits);
  return [mutation("swapped-pair", first.statement, replaceStatements([first.statement, second.statement], buggy))];
}

function ofStore(dialect: Dialect, store: Store): Mutation[] {
  if (isDescribed(store.statement)) return [];
  const paired = swappedPair(dialect, store);
  if (isSameEachRound(store.value) || isLiteral(store.index) || hasSideEffect(store.index)) return paired;
  return [
    ...permutations(dialect, store),
    ...lostOffset(store),
    ...otherCounter(dialect, store),
    ...transposition(dialect, store),
    ...keyForValue(dialect, store),
    ...paired,
  ];
}

/** Each element is added at the other end, so that they end up in reverse. */
function ofAddition({ library, scoping }: Dialect, statement: Code): Mutation[] {
  const call = effectOf(statement);
  const loop = loopOf(statement);
  const [value, ...others] = argumentsOf(call);
  if (!call?.is("Call") || !loop || !value || others.length > 0 || isConstant(value)) return [];
  const collection = variableAt(scoping, receiverOf(call));
  const isNewEachRound = collection !== undefined && covers(loop, declaredAt(collection));
  const buggy = library.addingAtOtherEnd(call);
  if (!buggy || isNewEachRound || isDescribed(call)) return [];
  return [mutation("other-end", call, replaceExpression(call, buggy))];
}

export const misroutedElement: BugType = {
  name: "misrouted-element",
  title: "In-bounds collection misrouting",
  category: "logic",
  likelyForms: [],
  description: "A loop stores an element under a valid index or key that is not the right one.",
  fits: ({ cause }) => cause !== "bounds",
  mutations: (dialect) =>
    dialect.root.all("ExpressionStatement").flatMap((statement) => {
      const store = asStore(dialect, statement);
      return store ? ofStore(dialect, store) : ofAddition(dialect, statement);
    }),
};
