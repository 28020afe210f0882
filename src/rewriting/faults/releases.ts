import type { Code } from "../tree/code.js";
import { argumentsOf } from "../tree/expressions.js";
import { isListed } from "../tree/statements.js";
import { calledWord, hasCommentOrDirective } from "./shapes.js";

/** Such as `free`, `xmlFreeNode` or `list_delete`. A `delete` that is not the last word more often removes a part. */
const RELEASING_CALL = /free|dealloc|destroy|delete$/i;

export interface Release {
  statement: Code;
  /** The text of the pointer. */
  freed: string;
}

/** The statements that do nothing but free a pointer, and that can be moved or removed. */
export function releasesIn(body: Code): Release[] {
  return body.all("ExpressionStatement").flatMap((statement) => {
    const [expression] = statement.parts;
    const pointer = expression && freedBy(expression);
    if (!pointer?.is("Name", "Member")) return [];
    if (!isListed(statement) || hasCommentOrDirective(statement)) return [];
    return [{ statement, freed: pointer.text }];
  });
}

function freedBy(expression: Code): Code | undefined {
  if (expression.is("Delete")) return expression.parts.at(-1);
  return RELEASING_CALL.test(calledWord(expression)) ? argumentsOf(expression).at(-1) : undefined;
}
