import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  assignment,
  calledName,
  changedBy,
  lastName,
  ownerOf,
  receiverOf,
  spelling,
} from "../tree/expressions.js";
import { isInConstructor } from "../tree/functions.js";
import { effectOf, statementsAfter, statementsBefore } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { withoutItem } from "./editing/items.js";
import { dropStatement, type Mutation, mutation, replaceExpression, weighing } from "./mutation.js";

/** Equal for names such as `_max_size`, `maxSize` and `getMaxSize`. */
const plainName = (name: string): string =>
  name
    .replace(/^(get|set|is|with)(?=[A-Z_])/, "")
    .replaceAll("_", "")
    .toLowerCase();

/** Whether a value goes on under its own name, as in `limit=self.limit`. */
function isPassedOn(name: string, value: Code | undefined): boolean {
  const own = argumentsOf(value).length === 0 ? calledName(value) || lastName(value) : "";
  return own !== "" && plainName(own) === plainName(name);
}

/** Equal for statements that do the same to different things. Undefined for one that updates nothing. */
function shapeOf(statement: Code | undefined): string | undefined {
  const effect = statement?.is("ExpressionStatement") ? effectOf(statement) : undefined;
  if (!effect) return undefined;
  const target = changedBy(effect);
  if (!target) return receiverOf(effect) && `call ${calledName(effect)}`;
  const owner = ownerOf(target);
  // A constructor that left a field out would fail at once, unless it only copies that field.
  const value = assignment(effect)?.value;
  if (value?.is("Function", "Lambda", "Class")) return undefined;
  const isCopied = value?.is("Member", "Call") && isPassedOn(lastName(target), value);
  if (!owner || (isInConstructor(effect) && !isCopied)) return undefined;
  return `set ${spelling(owner)}`;
}

function forgottenStatement(statement: Code): Mutation[] {
  const shape = shapeOf(statement);
  const previous = statementsBefore(statement).at(-1);
  if (!shape || !previous || shape !== shapeOf(previous) || spelling(previous) === spelling(statement)) return [];
  // Calls on one object build one thing, such as a text, and a piece of that is not forgotten.
  const receivers = [previous, statement].map((each) => receiverOf(effectOf(each))?.text);
  const buildsOneThing = receivers[0] !== undefined && receivers[0] === receivers[1];
  const isLast = shape !== shapeOf(statementsAfter(statement)[0]);
  const weight = isLast ? 1 : 0.5;
  return [weighing(buildsOneThing ? 0 : weight, mutation("statement", statement, dropStatement(statement)))];
}

/** A grammar may put each side of a pair into a node of its own. */
function sidesOf(item: Code): [string, Code | undefined] {
  const [name, value] = item.parts;
  const inner = value?.parts.length === 1 && value.parts[0]?.text === value.text ? value.parts[0] : value;
  return [name?.text ?? "", inner];
}

const passesOn = (item: Code): boolean => item.is("KeywordArgument", "Pair") && isPassedOn(...sidesOf(item));

/** Whether this is one of several settings that are passed on to a call or an object. */
export const isOneOfSettings = (item: Code): boolean =>
  passesOn(item) && (item.parent?.parts.filter(passesOn).length ?? 0) > 1;

function forgottenSetting(item: Code): Mutation[] {
  const list = item.parent;
  const holder = list?.is("Arguments") ? list.parent : list;
  if (!holder?.is("Call", "New", "Table") || !isOneOfSettings(item) || calledName(holder) === "format") return [];
  const buggy = withoutItem(holder, item);
  return buggy === undefined ? [] : [mutation("setting", item, replaceExpression(holder, buggy))];
}

/** The same in a builder's chain of calls. */
function forgottenLink(call: Code): Mutation[] {
  const isLink = (code: Code | undefined): boolean =>
    argumentsOf(code).length === 1 && isPassedOn(calledName(code), argumentsOf(code)[0]);
  const earlier = receiverOf(call);
  if (!earlier || !isLink(call) || !isLink(earlier)) return [];
  return [mutation("link", call.field("arguments") ?? call, replaceExpression(call, earlier.text))];
}

export const missedUpdate: BugType = {
  name: "missed-update",
  title: "One of several left out",
  category: "value-flow",
  isOmission: true,
  description: "Several things should be updated, copied or passed on together, and one of them is not.",
  weight: 2,
  mutations: ({ root }) => [
    ...root.all("ExpressionStatement").flatMap(forgottenStatement),
    ...root.all("KeywordArgument", "Pair").flatMap(forgottenSetting),
    ...root.all("Call").flatMap(forgottenLink),
  ],
};
