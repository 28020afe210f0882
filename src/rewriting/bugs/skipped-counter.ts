import { leaves } from "../analysis/flow.js";
import { declaredAt, variablesIn } from "../analysis/variables.js";
import type { Dialect } from "../dialect.js";
import { extentOf, insertingAfter, lifted, statementText } from "../text/moving.js";
import { covers } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import { conditionOf, isConstant, isLiteral } from "../tree/expressions.js";
import { elseOf, hasAlternative, statementsAfter, statementsBefore, thenOf } from "../tree/statements.js";
import type { BugType } from "./bug-type.js";
import { asCounterUpdate, type CounterUpdate, changesElsewhere } from "./counters.js";
import { dropWithItsBranch, isShort, reordering, withoutStatement } from "./editing/statements.js";
import { type Change, type Mutation, mutation, replaceStatements } from "./mutation.js";

/** The update moves into one branch of the `if` beside it. */
function intoBranch({ statement }: CounterUpdate, choice: Code): Change[] {
  const extent = extentOf(choice);
  // A branch that makes room runs too rarely for anyone to count there.
  const makesRoom = /\.length\b|capacity/i.test(conditionOf(choice)?.text ?? "");
  const lastStatements = [thenOf(choice).at(-1), elseOf(choice).at(-1)].filter((last) => last !== undefined);
  if (!extent || makesRoom || lastStatements.some(leaves)) return [];

  const both: [Code, Code] = choice.start < statement.start ? [choice, statement] : [statement, choice];
  return lastStatements.flatMap((last) => {
    if (!extentOf(last)) return [];
    return replaceStatements(both, lifted(choice.source, extent, [insertingAfter(last, statementText(statement))]));
  });
}

/** The update moves below an `if` that deals with the item and leaves early. */
function pastExit({ statement }: CounterUpdate, choice: Code): Change | undefined {
  const leavesEarly = thenOf(choice).at(-1)?.is("Continue", "Return", "Break") && !hasAlternative(choice);
  return leavesEarly && statement.start < choice.start
    ? reordering([statement, choice], [choice, statement])
    : undefined;
}

/** The update moves out of its loop, and so counts one item only. */
function pastLoop({ scoping }: Dialect, { statement, amount }: CounterUpdate): Change | undefined {
  const loop = statement.parent?.parent;
  if (!loop?.is("Loop") || loop.part("Else") || !isShort(loop)) return undefined;
  const condition = conditionOf(loop);
  const isEndless = !loop.is("ForEach") && (!condition || isLiteral(condition));
  // An amount that the loop sets would be stale after it, and a variable of the loop would be gone.
  const needsLoop =
    (amount && !isConstant(amount)) ||
    variablesIn(scoping, [statement]).some((variable) => covers(loop, declaredAt(variable)));
  const shortened = withoutStatement(loop, statement);
  if (isEndless || needsLoop || shortened === undefined) return undefined;
  return replaceStatements([loop], `${shortened}\n${statementText(statement)}`);
}

function mutationsOf(dialect: Dialect, update: CounterUpdate): Mutation[] {
  const { statement, counter } = update;
  const neighbours = [statementsBefore(statement).at(-1), statementsAfter(statement)[0]];
  const choices = neighbours
    .filter((neighbour) => neighbour !== undefined)
    .filter((neighbour) => neighbour.is("If") && !neighbour.all().some(({ text }) => text === counter.text));
  return [
    mutation("dropped", statement, changesElsewhere(dialect, update) ? dropWithItsBranch(update.statement) : undefined),
    mutation("one-branch", statement, ...choices.flatMap((choice) => intoBranch(update, choice))),
    mutation("after-exit", statement, ...choices.map((choice) => pastExit(update, choice))),
    mutation("after-loop", statement, pastLoop(dialect, update)),
  ];
}

export const skippedCounter: BugType = {
  name: "skipped-counter",
  title: "Skipped aggregation counter",
  category: "logic",
  likelyForms: ["one-branch"],
  description: "One path handles an item without adding it to a count or a total.",
  mutations: (dialect) =>
    dialect.root
      .all("ExpressionStatement")
      .flatMap((statement) => asCounterUpdate(dialect, statement) ?? [])
      .flatMap((update) => mutationsOf(dialect, update)),
};
