import { type Mutation, mutation, replaceStatements } from "../../../../rewriting/bugs/mutation.js";
import type { Dialect } from "../../../../rewriting/dialect.js";
import { wordsIn } from "../../../../rewriting/text/lines.js";
import type { Code } from "../../../../rewriting/tree/code.js";
import { isDescribed } from "../../../../rewriting/tree/comments.js";
import { receiverOf } from "../../../../rewriting/tree/expressions.js";
import { functionOf } from "../../../../rewriting/tree/functions.js";
import { statementMadeOf } from "../../../../rewriting/tree/statements.js";
import { containerOf } from "../containers.js";
import { isImported } from "../imports.js";
import { braced, readStyle, type Style } from "../style.js";

// A form of `null-element` that only Java has.

function unusedName(place: Code, names: string[]): string | undefined {
  const used = wordsIn(functionOf(place)?.text ?? "");
  return names.find((name) => !used.has(name));
}

function fillingList(style: Style, list: Code): string | undefined {
  if (isImported(list.root, "Collections")) return `Collections.fill(${list.text}, null);`;
  const i = unusedName(list, ["i", "j", "k"]);
  const header = `for (int ${i} = 0; ${i} < ${list.text}.size(); ${i}++)`;
  return i && braced(style, "statement", header, `${list.text}.set(${i}, null);`);
}

function fillingMap(style: Style, map: Code): string | undefined {
  const entry = isImported(map.root, "Map") ? unusedName(map, ["entry", "e"]) : undefined;
  const modifier = style.finalLocals || style.finalParameters ? "final " : "";
  const header = `for (${modifier}Map.Entry<?, ?> ${entry} : ${map.text}.entrySet())`;
  return entry && braced(style, "statement", header, `${entry}.setValue(null);`);
}

/** `clear()` fills a list or a map with nulls, and does not empty it. */
export function blankedOnClear({ root }: Dialect): Mutation[] {
  return root.all("Call").flatMap((call) => {
    const receiver = call.name === "clear" ? receiverOf(call) : undefined;
    const container = containerOf(receiver);
    const statement = statementMadeOf(call);
    if (!receiver || !container || !statement || isDescribed(statement)) return [];
    const style = readStyle(root.source);
    const filling = container.kind === "map" ? fillingMap(style, receiver) : fillingList(style, receiver);
    return filling ? mutation("clear", call, replaceStatements([statement], filling)) : [];
  });
}
