import { isParameter, type Variable, variableAt } from "../../../../rewriting/analysis/variables.js";
import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { type Mutation, mutation, replaceExpression } from "../../../../rewriting/bugs/mutation.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import { between, type Code } from "../../../../rewriting/tree/code.js";
import {
  argumentsOf,
  assignment,
  calledName,
  calledPath,
  isOwner,
  measured,
} from "../../../../rewriting/tree/expressions.js";
import { CLOSURES } from "../../../../rewriting/tree/functions.js";

const LAZY_FUNCTIONS =
  /^(map|filter|zip|reversed|enumerate|iter|islice|chain|from_iterable|starmap|takewhile|dropwhile)$/;

/** Whether a read may run many times for one run of `creation`. A loop reads its own iterable only once. */
function isRepeated(read: Code, variable: Variable, creation: Code): boolean {
  return between(read, variable.scope).some((each) => {
    const iterable = each.field("right") ?? each.part("ForEach")?.field("right");
    return each.is("Loop", "Comprehension", ...CLOSURES) && each.start > creation.end && iterable !== read;
  });
}

/** Whether the list is gone through more than once, and never indexed or measured. That would fail at once on an iterator. */
function isIteratedTwice(variable: Variable, creation: Code): boolean {
  const reads = variable.uses.filter((use) => use.reads && use.code.start > creation.end).map((use) => use.code);
  if (reads.some((read) => isOwner(read) || measured(read.parent?.parent ?? read))) return false;
  return reads.length > 1 || reads.some((read) => isRepeated(read, variable, creation));
}

function leftLazy({ scoping }: Dialect, creation: Code): Mutation[] {
  const assigned = assignment(creation);
  const variable = variableAt(scoping, assigned?.target);
  if (!assigned || !variable || !isIteratedTwice(variable, creation)) return [];
  const { value } = assigned;
  if (value.is("list_comprehension")) {
    return [mutation("generator", creation, replaceExpression(value, `(${value.text.slice(1, -1)})`))];
  }

  const [items] = /^(list|tuple)$/.test(calledPath(value)) ? argumentsOf(value) : [];
  if (!items) return [];
  const given = variableAt(scoping, items);
  const isFromCaller = given !== undefined && given !== variable && isParameter(given);
  const mayBeLazy = items.is("Generator") || LAZY_FUNCTIONS.test(calledName(items)) || isFromCaller;
  return mayBeLazy ? [mutation("unlisted", creation, replaceExpression(value, items.text))] : [];
}

export const exhaustedIterator: BugType = {
  name: "exhausted-iterator",
  title: "Exhausted iterator",
  category: "value-flow",
  description: "An iterator that can be read only once is kept where a list is needed.",
  mutations: (dialect) => dialect.root.all("assignment").flatMap((creation) => leftLazy(dialect, creation)),
};
