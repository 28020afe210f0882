// A real bug is in code that was released, so that code worked for ordinary use. These are signs that it would not.
import { declaredAt, initialValue, isParameter, variableAt } from "../analysis/variables.js";
import type { Dialect } from "../dialect.js";
import { covers } from "../text/splices.js";
import { type Code, occurrencesOf } from "../tree/code.js";
import {
  binary,
  calledName,
  isNull,
  isSelf,
  isTested,
  lastName,
  ownerOf,
  plainAssignment,
} from "../tree/expressions.js";
import { parametersOf } from "../tree/functions.js";
import { effectOf } from "../tree/statements.js";
import { buggyOf, type Change, isChanged, keptWordsOf } from "./mutation.js";
import { nullTest } from "./nulls/tests.js";

const HOLDS_OPTIONS = /(opt(ion)?s?|config|settings|args)$/i;
const OPTIONAL_PARAMETER = /=\s*(None|null|undefined)$|^\w+\?/;
const COMPLAINT = /error|exit|fail|abort|fatal|panic|warn|deprecat|raise|throw|reject|die$/i;

/** Whether a statement throws, or calls something that reports an error. Nobody would do that for every input. */
export const complains = (statement: Code): boolean =>
  statement.is("Throw") || COMPLAINT.test(calledName(effectOf(statement)));

/** The members of this name, whatever they belong to. */
const membersLike = (member: Code): Code[] =>
  occurrencesOf(member.root, lastName(member)).flatMap(({ parent }) => (parent?.is("Member") ? parent : []));

function valueGivenTo(member: Code): Code | undefined {
  const assigned = plainAssignment(member.parent);
  return assigned?.target === member ? assigned.value : undefined;
}

/** Whether the file itself shows that this value is null unless somebody sets it. */
function startsAsNull({ scoping }: Dialect, value: Code): boolean {
  if (value.is("Member")) return isSelf(ownerOf(value)) && membersLike(value).map(valueGivenTo).some(isNull);
  const variable = variableAt(scoping, value);
  if (!variable) return false;
  if (!isParameter(variable)) return isNull(initialValue(variable));
  const parameter = parametersOf(variable.scope).find((each) => covers(each, declaredAt(variable)));
  return OPTIONAL_PARAMETER.test(parameter?.text ?? "");
}

/** The values that the clean code tests for null, or has a fallback for, and the buggy code does not. */
function untestedValues(change: Change): Code[] {
  const buggy = buggyOf(change);
  const clean = change.nodes.map(({ text }) => text).join("\n");
  const isRarer = ({ text }: Code): boolean => buggy.split(text).length < clean.split(text).length;
  return change.nodes
    .flatMap((node) => node.all())
    .flatMap((code) => {
      const choice = binary(code);
      const isFallback = choice && /^(\|\||\?\?)$/.test(choice.operator) && !isTested(code);
      if (isFallback) return isRarer(choice.right) ? choice.left : [];
      const subject = isTested(code) ? nullTest(code)?.subject : undefined;
      return subject && isRarer(code) && isRarer(subject) ? subject : [];
    });
}

/** Whether users could still set an option, and nothing would read it. */
function ignoresOption(change: Change, all: Change[]): boolean {
  const kept = keptWordsOf(all);
  return change.nodes
    .flatMap((node) => node.all("Member"))
    .filter((member) => !kept.has(lastName(member)))
    .some((member) => {
      const owner = ownerOf(member);
      const left = membersLike(member).filter((other) => !isChanged(other, all));
      const isGiven = isSelf(owner) && left.some((other) => valueGivenTo(other)?.is("Name"));
      return (isGiven || HOLDS_OPTIONS.test(lastName(owner))) && left.every(valueGivenTo);
    });
}

/** `all` has this change, and those that are made with it. */
export function breaksOrdinaryUse(dialect: Dialect, change: Change, all: Change[]): boolean {
  return untestedValues(change).some((value) => startsAsNull(dialect, value)) || ignoresOption(change, all);
}
