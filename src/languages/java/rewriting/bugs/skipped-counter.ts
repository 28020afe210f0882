import type { BugType } from "../../../../rewriting/contract.js";
import { indentAt, lineEnd, lineStart, newlineAt, withSpareBlankLines } from "../../../../rewriting/lines.js";
import { child, edited, endOf, isKind, isSame, type Node, startOf } from "../syntax.js";
import { bugType, type Slip, type Source } from "./bug-type.js";
import { changesElsewhere, counterUpdates, isCursor } from "./counters.js";
import { markStatements, standsAlone } from "./marking.js";
import { dropping, reordering } from "./statement-edits.js";
import {
  bodyOf,
  expressionOf,
  isCommented,
  isJump,
  loopOf,
  statementBefore,
  statementOf,
  statementsAfter,
  statementsOf,
} from "./statements.js";
import { movedTo } from "./style.js";
import { hasSideEffect, isConstant, orphansVariable } from "./variables.js";

export const skippedCounter: BugType = bugType("skipped-counter", ({ text, root }: Source): Slip[] => {
  const updates = counterUpdates(root);
  return updates.flatMap((own) => {
    const statement = statementOf(own.update);
    if (!statement || doesTheWork(own.update) || isCursor(own, text)) return [];
    const choices = [statementBefore(statement), statementsAfter(statement)[0]].flatMap((neighbour) =>
      neighbour && isKind(neighbour, "if_statement") && !neighbour.text().includes(own.counter.text())
        ? [neighbour]
        : [],
    );
    return [
      {
        form: "dropped",
        at: statement,
        variants: changesElsewhere(own, updates, text) ? without(text, statement) : [],
      },
      { form: "one-branch", at: statement, variants: choices.flatMap((choice) => intoBranch(text, statement, choice)) },
      { form: "after-exit", at: statement, variants: choices.flatMap((choice) => pastExit(text, statement, choice)) },
      { form: "after-loop", at: statement, variants: pastLoop(text, statement) },
    ];
  });
});

/** Without `total += in.read(buffer)`, the item would not be processed either. */
function doesTheWork(update: Node): boolean {
  const amount = child(update, "right");
  return (
    amount !== undefined &&
    (hasSideEffect(amount) || /\b(?:read|write|skip|copy|next|remove|append)\w*\(/i.test(amount.text()))
  );
}

/** A branch that held nothing else goes with the update. */
function without(text: string, update: Node): Slip["variants"] {
  const branch = isKind(update.parent(), "block") ? (update.parent() ?? update) : update;
  const choice = branch.parent();
  if (!choice || !isKind(choice, "if_statement") || statementsOf(branch).length > 1) return dropping(text, update);
  const [consequence, alternative] = [child(choice, "consequence"), child(choice, "alternative")];
  if (!alternative) return hasSideEffect(child(choice, "condition") ?? choice) ? [] : dropping(text, choice);
  if (!consequence || !isSame(branch, alternative) || !standsAlone(text, choice)) return [];
  if (isCommented(text, branch) || orphansVariable([branch])) return [];
  return [markStatements(text, choice, choice, text.slice(startOf(choice), endOf(consequence)))];
}

/** The update moves into one branch of the `if` beside it. */
function intoBranch(text: string, update: Node, choice: Node): Slip["variants"] {
  // A branch that makes room runs too rarely for anyone to count there.
  if (!standsAlone(text, update) || /\.length\b|capacity/i.test(child(choice, "condition")?.text() ?? "")) return [];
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

/** The update moves out of its loop, and so counts one item only. */
function pastLoop(text: string, update: Node): Slip["variants"] {
  const loop = loopOf(update);
  const body = loop ? bodyOf(loop) : [];
  if (!loop || body.length < 2 || !body.some((statement) => isSame(statement, update))) return [];
  // An amount that the loop sets would be stale after it, or the end-of-input mark.
  if (!isConstant(child(expressionOf(update), "right") ?? update) && !/\+\+|increment\(/.test(update.text())) return [];
  if (!standsAlone(text, loop) || !standsAlone(text, update) || isCommented(text, update)) return [];
  if (/^(?:while\s*\(true|for\s*\(\s*;\s*;)/.test(loop.text())) return [];
  const lines = withSpareBlankLines(text, lineStart(text, startOf(update)), lineEnd(text, endOf(update)));
  return [markStatements(text, loop, loop, edited(loop, { ...lines, text: "" }), movedTo(text, update, loop))];
}
