import { leaves } from "../../../../rewriting/analysis/flow.js";
import { variableAt } from "../../../../rewriting/analysis/variables.js";
import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { isShort } from "../../../../rewriting/bugs/editing/statements.js";
import {
  type Change,
  dropStatement,
  type Mutation,
  replaceExpression,
  replaceStatements,
} from "../../../../rewriting/bugs/mutation.js";
import { dereferences, nullTest } from "../../../../rewriting/bugs/nulls/tests.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import { lifted } from "../../../../rewriting/text/moving.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { isDescribed } from "../../../../rewriting/tree/comments.js";
import { conditionOf, negated, plainAssignment } from "../../../../rewriting/tree/expressions.js";
import {
  effectOf,
  hasAlternative,
  isListed,
  statementsAfter,
  statementsBefore,
  thenOf,
} from "../../../../rewriting/tree/statements.js";
import { itemsOf } from "../grammar.js";
import { scoping } from "../scoping.js";
import { shapeOfValue, typeOf } from "../types/inference.js";

/** An assignment whose last variable says whether it worked, and the `if` that leaves when it did not. */
interface Check {
  guard: Code;
  /** The statement before the guard, or the guard's own initializer. */
  source: Code;
  /** The variable, where it is assigned. */
  outcome: Code;
  /** What else is assigned, apart from `_`. */
  values: Code[];
  origin: Code;
  form: "error" | "ok";
}

/** The variable that a condition such as `err != nil` or `!ok` tests. */
function failureTestedBy(condition: Code): (Pick<Check, "form"> & { name: string }) | undefined {
  const flag = negated(condition);
  if (flag?.is("Name")) return { form: "ok", name: flag.text };
  const test = nullTest(condition);
  if (!test?.isExact || test.isMissing || !test.subject.is("Name")) return undefined;
  const isError = typeOf(test.subject) === "error" || /^err|Err$/.test(test.subject.text);
  return isError ? { form: "error", name: test.subject.text } : undefined;
}

function asCheck(guard: Code): Check | undefined {
  const tested = failureTestedBy(conditionOf(guard) ?? guard);
  if (!tested || !isListed(guard) || hasAlternative(guard) || !thenOf(guard).some(leaves)) return undefined;
  const source = guard.field("initializer") ?? statementsBefore(guard).at(-1);
  const assigned = plainAssignment(effectOf(source) ?? source);
  const targets = itemsOf(assigned?.target);
  const outcome = targets.at(-1);
  if (!source || !assigned || outcome?.text !== tested.name || assigned.value.is("expression_list")) return undefined;
  const isOutcomeOfCall = assigned.value.is("Call") && tested.form === "error";
  if (targets.length === 1 && !isOutcomeOfCall) return undefined;
  const values = targets.slice(0, -1).filter(({ text }) => text !== "_");
  return { guard, source, outcome, values, origin: assigned.value, form: tested.form };
}

/** Whether the code after the guard compiles, and means the same, if the outcome is neither declared nor assigned here. */
function isForgotten({ guard, outcome }: Check): boolean {
  const variable = variableAt(scoping, outcome);
  const next = variable?.uses.find(({ code }) => code.start >= guard.end);
  if (!variable || !next) return variable !== undefined;
  return scoping.roleOf(outcome)?.declares ? next.redeclares === true : !next.reads;
}

/** `value, err := f()` becomes `value, _ := f()`, and its guard goes. */
function discarding(check: Check): Change[] | undefined {
  const { guard, source, outcome, values } = check;
  const isNew = (target: Code): boolean => scoping.roleOf(target)?.declares !== undefined;
  const needsNewVariable = source.is("Declaration") && !values.some(isNew);
  if (source.fills("initializer") || needsNewVariable || isDescribed(source)) return undefined;
  return [replaceExpression(outcome, "_"), dropStatement(guard)];
}

/** A call that is made only for its effect stands alone. */
function callingOnly({ guard, source, outcome, origin }: Check): Change[] | undefined {
  const isInGuard = source.fills("initializer");
  if (!origin.is("Call") || (!isInGuard && scoping.roleOf(outcome)?.redeclares) || isDescribed(source))
    return undefined;
  return [replaceStatements(isInGuard ? [guard] : [source, guard], lifted(origin.source, origin))];
}

function ignoring(check: Check, form: string): Mutation[] {
  if (!isForgotten(check) || !isShort(check.guard)) return [];
  const changes = check.values.length > 0 ? discarding(check) : callingOnly(check);
  return changes ? [{ form, at: check.guard, variants: [changes] }] : [];
}

const checksIn = ({ root }: Dialect): Check[] => root.all("If").flatMap((guard) => asCheck(guard) ?? []);

/** Whether the code goes on to use a value that is nil after a failure. */
function protectsPointer(dialect: Dialect, { guard, values }: Check): boolean {
  const isPointer = (value: Code): boolean =>
    shapeOfValue(value)?.is("pointer_type", "interface_type", "function_type") ?? false;
  return values.some((value) => isPointer(value) && dereferences(dialect, statementsAfter(guard), value));
}

/** The forms of `null-dereference` in which an error or a flag was all that kept a nil away. */
export function uncheckedPointers(dialect: Dialect): Mutation[] {
  const checks = checksIn(dialect).filter((check) => protectsPointer(dialect, check));
  return checks.flatMap((check) => ignoring(check, `unchecked-${check.form}`));
}

export const ignoredError: BugType = {
  name: "ignored-error",
  title: "Ignored failure",
  category: "api-contract",
  description: "An operation reports a failure through an error or a flag, and the code goes on as if it had worked.",
  mutations(dialect) {
    const checks = checksIn(dialect).filter((check) => !protectsPointer(dialect, check));
    return checks.flatMap((check) => ignoring(check, check.form));
  },
};
