import type { SgNode } from "@ast-grep/napi";
import type { SourceFunction } from "../../../execution/project.js";
import {
  afterDirectives,
  childrenOf,
  endOf,
  FUNCTIONS,
  fieldOf,
  findKinds,
  insertion,
  kindOf,
  PROBE,
  spliced,
  startOf,
} from "./tree.js";

/** The field that names a node, or the value in it. */
const NAMING: Record<string, string> = {
  class_declaration: "name",
  abstract_class_declaration: "name",
  variable_declarator: "name",
  public_field_definition: "name",
  field_definition: "property",
  pair: "key",
  assignment_expression: "left",
};

export function fullName(node: SgNode): string {
  const names = [node, ...node.ancestors()].flatMap((step) => {
    const kind = kindOf(step);
    if (!FUNCTIONS.has(kind)) return NAMING[kind] ? (fieldOf(step, NAMING[kind])?.text() ?? []) : [];
    return kindOf(step.parent() ?? step) in NAMING ? [] : (fieldOf(step, "name")?.text() ?? "<anonymous>");
  });
  return names.reverse().join(".").replace(/\s+/g, " ");
}

/** Each line keeps its number. */
export function withProbes(
  root: SgNode,
  text: string,
  start: number,
): { code: string; functions: Omit<SourceFunction, "path">[] } {
  const nodes = findKinds(root, FUNCTIONS).filter((node) => fieldOf(node, "body"));
  const probes = nodes.flatMap((node, index) => {
    const body = fieldOf(node, "body") ?? node;
    const call = `${PROBE}(${start + index})`;
    if (kindOf(body) === "statement_block") return [insertion(afterDirectives(body), `;${call};`)];
    return [insertion(startOf(body), `(${call}, `), insertion(endOf(body), ")")];
  });
  const functions = nodes.map((node) => {
    const { start, end } = node.range();
    return { name: fullName(node), line: start.line + 1, lastLine: end.line + 1 };
  });
  return { code: spliced(text, probes), functions };
}

/** What is exported, and the methods that are not marked private. A function's entry counts its parameters. */
export function apiOf(root: SgNode): string[] {
  const signature = (node: SgNode): string =>
    `${fullName(node)}/${childrenOf(fieldOf(node, "parameters") ?? node).filter((part) => part.isNamed()).length}`;
  const isTop = (node: SgNode): boolean => !node.ancestors().some((outer) => FUNCTIONS.has(kindOf(outer)));
  const isExported = (node: SgNode): boolean => node.ancestors().some((outer) => kindOf(outer) === "export_statement");
  const functions = findKinds(root, FUNCTIONS).filter(
    (node) =>
      (kindOf(node) === "method_definition" || isExported(node) || /\b(exports|prototype)\b/.test(fullName(node))) &&
      isTop(node) &&
      !/^private\b/.test(node.text()) &&
      !/(^|\.)[_#]/.test(fullName(node)),
  );
  return [...functions.map(signature), ...findKinds(root, ["export_specifier"]).map((node) => node.text())];
}
