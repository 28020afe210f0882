import { indentAt, lineEnd, lineStart, newlineAt, reindented } from "../../../../rewriting/lines.js";
import { child, endOf, hasModifier, type Node, parts, startOf } from "../syntax.js";
import { functionOf } from "./statements.js";

const WIDTH = 120;

export function imports(text: string, name: string): boolean {
  return new RegExp(`^import java\\.util\\.(?:${name}|\\*);`, "m").test(text);
}

/** Whether `replacement` can stand for `node` without making a line that stands out by its length. */
export function fitsWidth(text: string, node: Node, replacement: string): boolean {
  const before = text.slice(lineStart(text, startOf(node)), startOf(node));
  const after = text.slice(endOf(node), lineEnd(text, endOf(node)));
  const widest = (code: string): number => Math.max(...(before + code + after).split("\n").map((line) => line.length));
  return widest(replacement) <= Math.max(WIDTH, widest(node.text()));
}

/** The text of `statement`, for a line that is indented as the line of `place` is. */
export function movedTo(text: string, statement: Node, place: Node): string {
  const from = indentAt(text, startOf(statement));
  return reindented(from + statement.text(), from, indentAt(text, startOf(place))).trimStart();
}

/** A loop of one statement to stand where `place` does, with the indentation step of its function. */
export function loopAt(text: string, place: Node, header: string, statement: string): string {
  const owner = functionOf(place) ?? place;
  const first = parts(child(owner, "body") ?? owner)[0] ?? place;
  const step = indentAt(text, startOf(first)).slice(indentAt(text, startOf(owner)).length) || "    ";
  const nextLine = newlineAt(text, startOf(place)) + indentAt(text, startOf(place));
  return `${header} {${nextLine}${step}${statement}${nextLine}}`;
}

/** `final ` where the function writes it on a parameter or local. */
export function finalAt(place: Node): string {
  const rule = { any: [{ kind: "formal_parameter" }, { kind: "local_variable_declaration" }] };
  const declarations = functionOf(place)?.findAll({ rule }) ?? [];
  return declarations.some((declaration) => hasModifier(declaration, "final")) ? "final " : "";
}

export function unusedName(place: Node, ...names: string[]): string | undefined {
  const code = functionOf(place)?.text() ?? "";
  return names.find((name) => !new RegExp(`\\b${name}\\b`).test(code));
}
