import { variableAt } from "../analysis/variables.js";
import type { Dialect } from "../dialect.js";
import { extentOf, lifted } from "../text/moving.js";
import type { Code } from "../tree/code.js";
import {
  argumentsOf,
  calledName,
  calledPath,
  changedBy,
  isNull,
  plainAssignment,
  receiverOf,
  signOf,
  spelling,
} from "../tree/expressions.js";
import { functionOf, isInConstructor, nameOf } from "../tree/functions.js";
import { effectOf, JUMPS, loopOf, statementsOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { dropWithItsBranch, isShort } from "./editing/statements.js";
import { type Mutation, mutation, replaceStatements, weighing } from "./mutation.js";

const EMPTY_VALUE = /^(0|-1|""|''|[fF]alse|\[\]|[\w.]*\{\}|(set|list|dict)\(\))$/;
const CLEARING_METHOD = /^_?(reset|clear|invalidate)/;

/** What ran before some code, as far as the order of its function's text shows. */
const before = (code: Code): Code[] =>
  functionOf(code)
    ?.all()
    .filter(({ end }) => end <= code.start) ?? [];

/** Whether an assignment puts a field or a variable back to its first value, or empties a slice. */
function resets({ scoping }: Dialect, effect: Code): boolean {
  const assigned = plainAssignment(effect);
  if (!assigned) return false;
  const { target, value } = assigned;
  if (value.text === `${target.text}[:0]`) return true;
  // Outside a loop, a variable that is set to zero is just given one of its values.
  const loop = loopOf(effect);
  const outlastsLoop = loop !== undefined && before(loop).some((code) => code.is("Name") && code.text === target.text);
  const isField = target.is("Member") || (target.is("Name") && !variableAt(scoping, target));
  const holdsState = isField || outlastsLoop;
  return holdsState && (isNull(value) || EMPTY_VALUE.test(value.text));
}

/** Whether an assignment gives back a value that the function saved, or a call takes off what it pushed. */
function restores(effect: Code): boolean {
  const assigned = plainAssignment(effect);
  if (assigned) {
    const saves = (code: Code): boolean =>
      plainAssignment(code)?.target.text === assigned.value.text &&
      plainAssignment(code)?.value.text === assigned.target.text;
    // A copy that is changed and stored again is no saved value.
    const writes = before(effect).filter((code) => changedBy(code)?.text === assigned.value.text);
    return assigned.target.is("Member") && writes.length === 1 && writes.some(saves);
  }
  const stack = /^(pop|removeLast)$/.test(calledName(effect)) ? receiverOf(effect) : undefined;
  const pushes = (code: Code): boolean =>
    /^(push|append|add|addLast)$/.test(calledName(code)) &&
    spelling(receiverOf(code) ?? code) === spelling(stack ?? effect);
  return stack !== undefined && before(effect).some(pushes);
}

function deletes(statement: Code, effect: Code | undefined): boolean {
  if (statement.is("Delete")) return statement.has("Subscript", "Member");
  if (!effect) return false;
  if (signOf(effect) === "delete" || /^(delete|clear)$/.test(calledPath(effect))) return true;
  return /^(delete|discard|remove)$/.test(calledName(effect)) && receiverOf(effect) !== undefined;
}

function formOf(dialect: Dialect, statement: Code): string | undefined {
  const effect = effectOf(statement);
  if (deletes(statement, effect)) return "delete";
  if (!effect) return undefined;
  const callsReset = CLEARING_METHOD.test(calledName(effect)) && argumentsOf(effect).length === 0;
  if (callsReset || resets(dialect, effect)) return "reset";
  return restores(effect) ? "restore" : undefined;
}

function forgottenClearing(dialect: Dialect, statement: Code): Mutation[] {
  const form = isInConstructor(statement) ? undefined : formOf(dialect, statement);
  if (!form) return [];
  // Nobody forgets to delete in a function that is there to delete.
  const isMainWork =
    /del|remove|pop|clear|reset/i.test(nameOf(functionOf(statement) ?? statement)) && form === "delete";
  return [weighing(isMainWork ? 0 : 1, mutation(form, statement, dropWithItsBranch(statement)))];
}

/** The cleaning up just follows the work, so an error skips it. */
function forgottenFinally(attempt: Code): Mutation[] {
  const [body, last, ...others] = attempt.parts;
  if (!body?.fills("body") || !last?.text.startsWith("finally") || others.length > 0 || !isShort(attempt)) return [];
  const blocks = [body, last.part("Block")].map(statementsOf);
  if (body.has(...JUMPS) || blocks.flat().some((statement) => statement.is("Declaration"))) return [];
  const extents = blocks.map((statements) => statements[0] && extentOf(statements[0], statements.at(-1)));
  if (!extents.every((extent) => extent !== undefined)) return [];
  const buggy = extents.map((extent) => lifted(attempt.source, extent)).join("\n");
  return [weighing(4, mutation("finally", attempt, replaceStatements([attempt], buggy)))];
}

export const staleState: BugType = {
  name: "stale-state",
  title: "Stale state",
  category: "value-flow",
  isOmission: true,
  description:
    "An entry, a field or a buffer is not cleared or restored when it should be, so an old value shows in later work.",
  weight: 2,
  mutations: (dialect) => [
    ...dialect.root.all("ExpressionStatement", "Delete").flatMap((statement) => forgottenClearing(dialect, statement)),
    ...dialect.root.all("Try").flatMap(forgottenFinally),
  ],
};
