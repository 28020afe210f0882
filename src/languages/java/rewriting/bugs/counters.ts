import { escapeRegExp } from "../../../../support/text.js";
import { isHashCode } from "../object-methods.js";
import { child, contains, findKinds, isKind, isSame, type Node, nameOf, operatorOf, parts } from "../syntax.js";
import { sides } from "./conditions.js";
import { assignment, callsTo, functionOf, LOOP_KINDS } from "./statements.js";
import { spelling, variableOf } from "./variables.js";

const TALLY =
  /^(?:num|number|total|n) |(?:^| )(?:count|counter|counts|cnt|total|sum|size|tally|score|cost|hits|misses|matches|matched|found|seen|skipped|written|read|processed|handled|dupes|duplicates|errors|failures|rows?|lines?|bytes)$/;
/** These count changes or set limits, and measure no work. */
const NOT_A_TALLY = /(?:^| )(?:mod|expected|max|min|hash)(?: |$)/;

export interface CounterUpdate {
  update: Node;
  counter: Node;
}

/** Every expression that raises something named like a count or a total. */
export function counterUpdates(root: Node): CounterUpdate[] {
  const calls = callsTo(root, /increment|incrementAndGet|getAndIncrement|addAndGet|getAndAdd|add/);
  return [...findKinds(root, "update_expression", "assignment_expression"), ...calls].flatMap((update) => {
    const counter = raisedBy(update);
    return counter && isTally(counter, update) ? [{ update, counter }] : [];
  });
}

function raisedBy(update: Node): Node | undefined {
  if (isKind(update, "method_invocation")) return child(update, "object");
  if (isKind(update, "update_expression")) return update.text().includes("++") ? parts(update)[0] : undefined;
  if (operatorOf(update) === "+=")
    return child(update, "right")?.text().startsWith("-") ? undefined : child(update, "left");
  const sum = assignment(update);
  return sum && operatorOf(sum.value) === "+" && sides(sum.value)[0].text() === sum.target.text()
    ? sum.target
    : undefined;
}

function isTally(counter: Node, update: Node): boolean {
  const name = child(counter, "field")?.text() ?? (isKind(counter, "identifier") ? counter.text() : nameOf(counter));
  const words = name
    .replace(/_|(?=[A-Z])/g, " ")
    .trim()
    .toLowerCase();
  const countsCharacters = /\w len(?:gth)?$/.test(words) && isKind(update, "update_expression");
  if (!(TALLY.test(words) || countsCharacters) || NOT_A_TALLY.test(words)) return false;
  if (nameOf(update) === "add") return /counter$/.test(words);
  return variableOf(counter)?.type !== "String";
}

/** A variable that ends a loop or picks a slot is a cursor, whatever its name. */
export function isCursor({ update, counter }: CounterUpdate, text: string): boolean {
  const owner = functionOf(update);
  if (!owner || isHashCode(owner)) return true;
  const name = escapeRegExp(spelling(counter));
  const scope = variableOf(counter)?.isField === false ? owner.text() : text;
  const endsLoop = update
    .ancestors()
    .filter((loop) => isKind(loop, ...LOOP_KINDS) && contains(owner, loop))
    .some((loop) => new RegExp(`\\b${name}\\b`).test(child(loop, "condition")?.text() ?? ""));
  const picksSlot = new RegExp(`(?<!new \\w+)\\[(?:\\+\\+|this\\.)?${name}(?:\\+\\+)?\\]`).test(scope);
  return endsLoop || picksSlot || new RegExp(`\\b(?:ix|idx|index|offset|pos) = .*\\b${name}\\b`).test(owner.text());
}

/** Whether the counter would still change without this update. One that never does is no slip in one path. */
export function changesElsewhere(own: CounterUpdate, updates: CounterUpdate[], text: string): boolean {
  const variable = variableOf(own.counter);
  if (!variable || isKind(own.update, "method_invocation")) return true;
  const isShared = (other: CounterUpdate): boolean =>
    spelling(other.counter) === variable.name && isSame(variableOf(other.counter)?.declaration, variable.declaration);
  const name = variable.name.replaceAll("$", "\\$");
  const isLowered = variable.isField && new RegExp(`--${name}\\b|\\b${name}(?:--| -= )`).test(text);
  const hasHeadStart =
    !variable.isField && variable.value !== undefined && variable.value.text().replace(/[0.LlFfDd]/g, "") !== "";
  return isLowered || hasHeadStart || updates.some((other) => other !== own && isShared(other));
}
