import { argumentsOf, child, findKinds, isKind, type Node, nameOf } from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { conditionOf, nullCheck } from "../conditions.js";
import { containerOf } from "../containers.js";
import { dropping, reordering, unwrapping } from "../statement-edits.js";
import { assignment, expressionOf, statementsAfter, statementsOf } from "../statements.js";
import { hasSideEffect, spelling } from "../variables.js";
import { dereferences } from "./dereferences.js";

interface NullChoice {
  choice: Node;
  value: Node;
  ifNull: Node[];
  otherwise: Node[];
  isNull: boolean;
}

function nullChoices(root: Node): NullChoice[] {
  return findKinds(root, "if_statement").flatMap((choice) => {
    const condition = conditionOf(choice);
    const check = condition && nullCheck(condition);
    if (!check || hasSideEffect(check.value)) return [];
    const [consequence, alternative] = [
      statementsOf(child(choice, "consequence")),
      statementsOf(child(choice, "alternative")),
    ];
    const [ifNull, otherwise] = check.isNull ? [consequence, alternative] : [alternative, consequence];
    return [{ choice, ...check, ifNull, otherwise }];
  });
}

/** Whether the statement makes `value` an element of an array, or of a list or map that accepts null. */
function stores(text: string, statement: Node, value: Node): boolean {
  const expression = expressionOf(statement);
  const write = assignment(expression);
  if (write) return isKind(write.target, "array_access") && spelling(write.value) === spelling(value);
  if (!expression || !/^(?:add|addFirst|addLast|push|set|put)$/.test(nameOf(expression))) return false;
  const [receiver, stored] = [child(expression, "object"), argumentsOf(expression).at(-1)];
  return !!receiver && !!stored && spelling(stored) === spelling(value) && containerOf(text, receiver) !== undefined;
}

/** The check that kept null out of a container is gone. */
export function unfilteredStores({ text, root }: Source): Slip[] {
  return nullChoices(root).flatMap(({ choice, value, ifNull, otherwise, isNull }) => {
    const skips = ifNull.length === 1 && isKind(ifNull[0], "continue_statement", "return_statement");
    const isExit = skips && otherwise.length === 0;
    const guarded = isExit ? statementsAfter(choice) : otherwise;
    if (!guarded.some((statement) => stores(text, statement, value)) || dereferences(guarded, value)) return [];
    const variants = isExit ? dropping(text, choice) : unwrapping(text, choice, isNull ? "alternative" : "consequence");
    return [{ form: "unfiltered-store", at: choice, variants }];
  });
}

/** On a miss, the cache gets the variable before the variable gets its value. */
export function earlyStores({ text, root }: Source): Slip[] {
  return nullChoices(root).flatMap(({ value, ifNull }) => {
    const first = ifNull.findIndex((statement) => assignment(expressionOf(statement))?.target.text() === value.text());
    const [creation, store] = first < 0 ? [] : ifNull.slice(first);
    return creation && store && stores(text, store, value)
      ? [{ form: "early-store", at: store, variants: reordering(text, [creation, store], [store, creation]) }]
      : [];
  });
}
