import { isKind, type Node, parseAs, partsIn } from "../../../rewriting/syntax.js";

export * from "../../../rewriting/syntax.js";

export const parseJava = (text: string): Node => parseAs("java", text);

export const parametersOf = (method: Node): Node[] => partsIn(method, "parameters");

/** Keywords and annotations, each as it is written. */
export function modifiersOf(declaration: Node): Node[] {
  const first = declaration.child(0);
  return first && isKind(first, "modifiers") ? first.children() : [];
}

export const hasModifier = (declaration: Node, modifier: string): boolean =>
  modifiersOf(declaration).some((node) => node.text() === modifier);

export const FUNCTION_KINDS = ["method_declaration", "constructor_declaration", "compact_constructor_declaration"];
export const TYPE_KINDS = ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"];
