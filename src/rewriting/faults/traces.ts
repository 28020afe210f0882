// An edit can leave code that no author would write. A reader could then find the fault without understanding it.
import { child, findKinds, type Grammar, isKind, isSame, type Node, operatorOf, parseAs, parts } from "../syntax.js";
import { bare, descendants } from "./shapes.js";

const DECLARATIONS = ["declaration", "parameter_declaration", "local_variable_declaration", "formal_parameter"];
const SIGNED_TYPE = /^(signed\b.*|int|short|long|long (long|int)|ssize_t|ptrdiff_t|off_t|int\d+_t|i\d+|float|double)$/;

/** The names that a function declares, each with the text of its type. A pointer or an array has none. */
function declaredIn(root: Node): { name: Node; type: string }[] {
  return descendants(root, ...DECLARATIONS).flatMap((declaration) => {
    const type = child(declaration, "type");
    const declarators = parts(declaration).filter((part) => !isSame(part, type) && !isKind(part, "modifiers"));
    return declarators.flatMap((declarator) => {
      const [name] = descendants(declarator, "identifier");
      if (!name) return [];
      const isPlain = declarator.text().startsWith(name.text()) && !/^\w+\s*\[/.test(declarator.text());
      return [{ name, type: isPlain ? (type?.text() ?? "") : "" }];
    });
  });
}

function isOnlyAssigned(use: Node): boolean {
  const parent = use.parent();
  if (!parent || !isKind(parent, "assignment_expression")) return false;
  return operatorOf(parent) === "=" && isSame(child(parent, "left"), use);
}

function unreadVariables(root: Node): number {
  const declared = declaredIn(root).map(({ name }) => name);
  const declaring = new Set(declared.map((name) => name.id()));
  const reads = findKinds(root, "identifier").filter((use) => !declaring.has(use.id()) && !isOnlyAssigned(use));
  const read = new Set(reads.map((use) => use.text()));
  return declared.filter((name) => !read.has(name.text())).length;
}

function unusedLabels(root: Node): number {
  const labelOf = (statement: Node): string | undefined => parts(statement)[0]?.text();
  const jumps = descendants(root, "goto_statement", "break_statement", "continue_statement").map(labelOf);
  return descendants(root, "labeled_statement").filter((statement) => !jumps.includes(labelOf(statement))).length;
}

function emptyBodies(root: Node): number {
  const blocks = descendants(root, "compound_statement", "block").filter((block) => parts(block).length === 0);
  const cases = descendants(root, "case_statement").filter((it) =>
    parts(it).every((part) => isSame(part, child(it, "value"))),
  );
  return blocks.length + cases.length;
}

/** `x >= 0` and `x < 0` always give one answer, unless `x` is signed. Only a declaration in the function can show that. */
function pointlessComparisons(root: Node): number {
  const signed = declaredIn(root).flatMap(({ name, type }) => (SIGNED_TYPE.test(type) ? [name.text()] : []));
  const isZero = (node: Node): boolean => /^0[uUlL]*$/.test(bare(node).text());
  const mayBeUnsigned = (node: Node): boolean => !signed.includes(bare(node).text());
  return descendants(root, "binary_expression").filter((comparison) => {
    const [left, right] = parts(comparison);
    const operator = operatorOf(comparison);
    if (!left || !right) return false;
    if ([">=", "<"].includes(operator) && isZero(right)) return mayBeUnsigned(left);
    return ["<=", ">"].includes(operator) && isZero(left) && mayBeUnsigned(right);
  }).length;
}

/** Such as `(ready) || other`, where one side of `&&` has gone. */
function needlessParentheses(root: Node): number {
  const simple = [
    "identifier",
    "field_expression",
    "field_access",
    "call_expression",
    "method_invocation",
    "unary_expression",
  ];
  return descendants(root, "parenthesized_expression").filter(
    (node) => isKind(node.parent(), "binary_expression") && isKind(parts(node)[0], ...simple),
  ).length;
}

/** A condition of one line, laid out as one of several lines would be. */
function strandedParentheses(root: Node): number {
  return descendants(root, "parenthesized_expression", "condition_clause").filter(
    (node) => node.text().includes("\n") && parts(node).every((part) => !part.text().includes("\n")),
  ).length;
}

const ODDITIES: Record<string, (root: Node) => number> = {
  "an empty body": emptyBodies,
  "a variable that is never read": unreadVariables,
  "a label that nothing jumps to": unusedLabels,
  "a comparison with 0 of a value that may be unsigned": pointlessComparisons,
  "needless parentheses": needlessParentheses,
  "a parenthesis on a line of its own": strandedParentheses,
};

const wordsOf = (text: string): string[] => text.match(/[A-Za-z_]\w*/g) ?? [];

/** A macro or a static name that the file defines, and that only the removed code used. */
function isLeftUnused(word: string, file: string): boolean {
  if (file.match(new RegExp(`\\b${word}\\b`, "g"))?.length !== 1) return false;
  return new RegExp(`(\\b(static|private)\\b[^;{}()=]*|#\\s*define\\s+)\\b${word}\\b`).test(file);
}

export interface Edit {
  /** The text of one function. */
  before: string;
  after: string;
  /** The whole file, after the edit. */
  file: string;
}

/** What an edit leaves behind that would draw a reader's eye, if anything. */
export function traceOf(grammar: Grammar, { before, after, file }: Edit): string | undefined {
  const parse = (text: string): Node => parseAs(grammar, grammar === "java" ? `class Around {${text}}` : text);
  const original = parse(before);
  const edited = parse(after);
  for (const [name, count] of Object.entries(ODDITIES)) if (count(edited) > count(original)) return name;
  const left = new Set(wordsOf(after));
  const gone = wordsOf(before).filter((word) => !left.has(word));
  return gone.some((word) => isLeftUnused(word, file)) ? "a definition that nothing uses" : undefined;
}
