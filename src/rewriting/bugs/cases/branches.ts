// One of several branches of an `if` or a `switch` is left out.
import type { Dialect } from "../../dialect.js";
import { lineStart } from "../../text/lines.js";
import { deleting } from "../../text/splices.js";
import type { Code } from "../../tree/code.js";
import { codeEnd, endWithComment, startWithComments } from "../../tree/comments.js";
import { binary, conditionOf, hasSideEffect } from "../../tree/expressions.js";
import { alternativesOf, isListed, statementOf, thenOf } from "../../tree/statements.js";
import { editing } from "../editing/statements.js";
import { type Mutation, mutation, weighing } from "../mutation.js";
import { questionOf } from "./special-cases.js";

const MOST_STATEMENTS = 3;
const LEAST_CASES = 3;

/** An `if` and each `else if` after it. Some grammars nest those, and some list them. */
function branchesOf(choice: Code): Code[] {
  const later = alternativesOf(choice).flatMap((alternative) => {
    const inner = alternative.is("Else") ? alternative.parts[0] : alternative;
    if (inner?.is("If")) return branchesOf(inner);
    return inner?.is("ElseIf") ? [inner] : [];
  });
  return [choice, ...later];
}

export function forgottenBranches({ root, types }: Dialect): Mutation[] {
  const endOf = (branch: Code): number => {
    const body = branch.field("consequence") ?? branch;
    return endWithComment(body) ?? codeEnd(body);
  };
  return root
    .all("If")
    .filter(isListed)
    .flatMap((choice) => {
      const branches = branchesOf(choice);
      return branches.flatMap((branch, index) => {
        const previous = branches[index - 1];
        const condition = conditionOf(branch);
        if (!previous || !condition || hasSideEffect(condition) || types.narrows(condition)) return [];
        if (branch.field("initializer") || thenOf(branch).length > MOST_STATEMENTS) return [];
        // A later thought is added at the end. A gap in the middle of a long chain stands out.
        const isLater = index === branches.length - 1 && index < 3;
        // Who lists the values of something lists them all.
        const question = binary(condition) && questionOf(branch);
        const listsValues = question !== undefined && question === questionOf(previous);
        const weight = isLater && !listsValues ? 0.8 : 0.1;
        return weighing(weight, mutation("branch", branch, editing(choice, deleting(endOf(previous), endOf(branch)))));
      });
    });
}

export function forgottenCases({ root }: Dialect): Mutation[] {
  return root.all("Switch").flatMap((choice) => {
    const statement = statementOf(choice);
    const clauses = (choice.field("body") ?? choice).parts.filter(({ text }) => /^(case|default)\b/.test(text));
    if (!statement || clauses.length < LEAST_CASES) return [];
    return clauses.flatMap((clause, index) => {
      const next = clauses[index + 1];
      if (index === 0 || !next || clause.text.startsWith("default")) return [];
      const [start, end] = [clause, next].map((each) => lineStart(each.source, startWithComments(each)));
      if (start === undefined || end === undefined || start === end) return [];
      const weight = next.text.startsWith("default") ? 0.5 : 0.1;
      return weighing(weight, mutation("case", clause, editing(statement, deleting(start, end))));
    });
  });
}
