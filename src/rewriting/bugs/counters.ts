import { initialValue, type Variable, variableAt } from "../analysis/variables.js";
import type { Dialect } from "../dialect.js";
import { split } from "../naming/words.js";
import { covers } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import {
  argumentsOf,
  assignment,
  binary,
  calledName,
  changedBy,
  hasSideEffect,
  indexOf,
  lastName,
  ownerOf,
  receiverOf,
  signOf,
} from "../tree/expressions.js";
import { functionOf, nameOf } from "../tree/functions.js";
import { effectOf } from "../tree/statements.js";

// Tells the counts and totals in some code from its positions, which are raised in the same way.

/** A statement that adds to a count or a total. */
export interface CounterUpdate {
  statement: Code;
  counter: Code;
  /** Undefined where it adds one. */
  amount: Code | undefined;
}

/** These are matched against a name's words, with spaces between them. */
const TALLY_START = /^(num|number|total|n)( |$)/;
const TALLY_END =
  /(^| )(count|counter|counts|cnt|total|sum|size|len|length|tally|score|weight|cost|depth|hits|misses|matches|matched|found|seen|skipped|written|read|processed|handled|dupes|duplicates|errors|failures|rows?|lines?|bytes)$/;
/** These count changes, set limits or mark a place, and so measure no work. */
const NO_TALLY =
  /(^| )(mod|expected|max|min|hash|pos|position|ptr|index|idx|ix|offset|start|end|at|cursor|[a-mo-z])( |$)/;
const RAISING_METHODS = /^(increment|incrementAndGet|getAndIncrement|addAndGet|getAndAdd)$/;

function wordsOfCounter(counter: Code): string {
  const named = counter.is("Subscript") ? ownerOf(counter) : counter;
  return split(lastName(named) || calledName(named)).join(" ");
}

function raisedBy(effect: Code): Pick<CounterUpdate, "counter" | "amount"> | undefined {
  const receiver = receiverOf(effect);
  if (receiver) {
    const addsToCounter = calledName(effect) === "add" && wordsOfCounter(receiver).endsWith("counter");
    const raises = addsToCounter || RAISING_METHODS.test(calledName(effect));
    return raises ? { counter: receiver, amount: argumentsOf(effect)[0] } : undefined;
  }
  const counter = changedBy(effect);
  if (!counter) return undefined;
  if (signOf(effect) === "++") return { counter, amount: undefined };
  const value = assignment(effect)?.value;
  if (signOf(effect) === "+=") return value?.text.startsWith("-") ? undefined : { counter, amount: value };
  const total = signOf(effect) === "=" ? binary(value) : undefined;
  return total?.operator === "+" && total.left.text === counter.text ? { counter, amount: total.right } : undefined;
}

/** The code in which other mentions of the counter mean the same one. */
function reachOf({ root, scoping }: Dialect, counter: Code): Code {
  return variableAt(scoping, counter)?.scope ?? root;
}

const startsAtZero = (variable: Variable): boolean => /^0[0.LlFfDd]*$/.test(initialValue(variable)?.text ?? "");

/** A variable that ends a loop or picks a slot is a position, whatever its name. */
function isPosition(dialect: Dialect, { statement, counter }: CounterUpdate, isNamedAsTally: boolean): boolean {
  const isCounter = (code: Code | undefined): boolean => code?.type === counter.type && code.text === counter.text;
  const mentions = (code: Code | undefined): boolean => code?.all().some(isCounter) ?? false;
  const loops = between(statement, functionOf(statement) ?? statement).filter((each) => each.is("Loop"));
  if (loops.some((loop) => mentions(loop.field("condition")))) return true;

  const indices = reachOf(dialect, counter).all("Subscript").map(indexOf);
  return indices.some((index) => (isNamedAsTally ? isCounter(changedBy(index) ?? index) : mentions(index)));
}

/** Without `total += stream.read(buffer)`, the item would not be processed either. */
function doesTheWork(amount: Code): boolean {
  return hasSideEffect(amount) || amount.all("Call").some((call) => /^(write|skip|copy)/.test(calledName(call)));
}

export function asCounterUpdate(dialect: Dialect, statement: Code): CounterUpdate | undefined {
  const effect = effectOf(statement);
  const raised = effect && raisedBy(effect);
  if (!raised) return undefined;
  const { counter, amount } = raised;
  const isText = /^string$/i.test(dialect.types.ofValue(counter) ?? "");
  if (isText || (amount && (amount.has("String", "List") || doesTheWork(amount)))) return undefined;

  const words = wordsOfCounter(counter);
  const isInHash = /hash/i.test(nameOf(functionOf(statement) ?? statement));
  if (NO_TALLY.test(words) || isInHash) return undefined;
  const isNamedAsTally = TALLY_START.test(words) || TALLY_END.test(words);
  const variable = variableAt(dialect.scoping, counter);
  if (!isNamedAsTally && !(variable && startsAtZero(variable))) return undefined;

  const update = { statement, counter, amount };
  return isPosition(dialect, update, isNamedAsTally) ? undefined : update;
}

/** Whether the counter would still change without this update. One that never does is no mistake in one path. */
export function changesElsewhere(dialect: Dialect, { statement, counter }: CounterUpdate): boolean {
  if (effectOf(statement)?.is("Call")) return true;
  const variable = variableAt(dialect.scoping, counter);
  if (variable && initialValue(variable) && !startsAtZero(variable)) return true;
  const isOtherUpdate = (code: Code): boolean =>
    !covers(statement, code) && changedBy(code)?.text === counter.text && (signOf(code) !== "=" || !!raisedBy(code));
  return reachOf(dialect, counter).all("Update", "Assignment").some(isOtherUpdate);
}
