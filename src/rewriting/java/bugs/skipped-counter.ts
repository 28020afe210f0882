import type { BugType } from "../../contract.js";
import { indentAt, newlineAt } from "../lines.js";
import { child, edited, endOf, isKind, isSame, type Node, startOf } from "../syntax.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { type CounterUpdate, counterUpdates, isCursor } from "./counters.js";
import { markStatements, standsAlone } from "./marking.js";
import { dropping, reordering } from "./statement-edits.js";
import { isCommented, isJump, statementBefore, statementOf, statementsAfter, statementsOf } from "./statements.js";
import { spelling, variableOf } from "./variables.js";

export const skippedCounter: BugType = bugType("skipped-counter", ({ text, root }: Source): Slip[] => {
  const updates = counterUpdates(root);
  return updates.flatMap((own) => {
    const statement = statementOf(own.update);
    if (!statement || !standsAlone(text, statement) || isCursor(own, text)) return [];
    const choices = [statementBefore(statement), statementsAfter(statement)[0]].flatMap((neighbour) =>
      neighbour && isKind(neighbour, "if_statement") && !neighbour.text().includes(own.counter.text())
        ? [neighbour]
        : [],
    );
    // A counter that nothing raises at all would be no slip in one path.
    const isOnePath = updates.some((other) => other !== own && isSameCounter(own, other));
    return [
      { form: "dropped", at: statement, variants: isOnePath ? dropping(text, statement) : [] },
      { form: "one-branch", at: statement, variants: choices.flatMap((choice) => intoBranch(text, statement, choice)) },
      { form: "after-exit", at: statement, variants: choices.flatMap((choice) => pastExit(text, statement, choice)) },
    ];
  });
});

function isSameCounter(a: CounterUpdate, b: CounterUpdate): boolean {
  if (spelling(a.counter) !== spelling(b.counter)) return false;
  const [first, second] = [variableOf(a.counter), variableOf(b.counter)];
  return (!first && !second) || isSame(first?.declaration, second?.declaration);
}

/** The update moves into one branch of the `if` beside it. */
function intoBranch(text: string, update: Node, choice: Node): Slip["variants"] {
  const isBefore = startOf(update) < startOf(choice);
  const [first, last] = isBefore ? [update, choice] : [choice, update];
  if (!standsAlone(text, choice) || isCommented(text, update) || text.slice(endOf(first), startOf(last)).trim())
    return [];
  const branches = [child(choice, "consequence"), child(choice, "alternative")].filter((branch) =>
    isKind(branch, "block"),
  );
  const bodies = branches.map(statementsOf);
  if (bodies.some((body) => isJump(body.at(-1)))) return [];
  return bodies.flatMap((body) => {
    const end = body.at(-1);
    if (!end || !standsAlone(text, end)) return [];
    const line = newlineAt(text, endOf(end)) + indentAt(text, startOf(end)) + update.text();
    return [markStatements(text, first, last, edited(choice, { start: endOf(end), end: endOf(end), text: line }))];
  });
}

/** The update moves below an `if` that deals with the item and leaves early. */
function pastExit(text: string, update: Node, choice: Node): Slip["variants"] {
  const exit = statementsOf(child(choice, "consequence")).at(-1);
  const leaves = isJump(exit) && !isKind(exit, "throw_statement") && !child(choice, "alternative");
  return leaves && startOf(update) < startOf(choice) ? reordering(text, [update, choice], [choice, update]) : [];
}
