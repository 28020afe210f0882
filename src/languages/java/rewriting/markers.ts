import {
  endsLine,
  indentAt,
  lineEnd,
  lineStart,
  newlineAt,
  reindented,
  removal,
  startsLine,
} from "../../../rewriting/lines.js";
import { BUG, BUGGY_HEADER, FIXED_ONLY, FOCUS } from "./dual.js";
import { isEquals } from "./object-methods.js";
import { fitted } from "./precedence.js";
import {
  argumentsOf,
  child,
  edited,
  enclosing,
  endOf,
  FUNCTION_KINDS,
  findKinds,
  isKind,
  type Node,
  nameOf,
  parametersOf,
  parseJava,
  parts,
  replacing,
  type Splice,
  spliced,
  startOf,
} from "./syntax.js";

/** What each twin makes of a dual's marker. */
export interface Sides {
  buggy: Splice;
  fixed: Splice;
  /** The classes around this node have the bug. */
  place: Node;
  /** The function's name and the bug's index, both in the text after the `buggy` splice. */
  name: string;
  index: number;
}

const named = (root: Node, name: string): Node[] =>
  root.findAll({ rule: { kind: "identifier", regex: `^\\${name}$` } });

export function withoutFocus(dual: string): string {
  if (!dual.includes(`@${FOCUS}`)) return dual;
  const annotations = named(parseJava(dual), FOCUS).flatMap((name) => name.parent() ?? []);
  return spliced(
    dual,
    annotations.map((annotation) => unmarking(dual, annotation)),
  );
}

export function sidesOf(dual: string): Sides {
  const root = parseJava(dual);
  const markers = [BUG, BUGGY_HEADER, FIXED_ONLY].flatMap((name) => named(root, name));
  const marked = markers[0]?.parent();
  if (!marked || markers.length > 1) throw new Error(`A dual must mark one bug, and this marks ${markers.length}.`);
  if (isKind(marked, "method_invocation")) return expressionSides(marked);
  if (isKind(marked, "annotation")) return headerSides(dual, marked);
  if (isKind(marked, "marker_annotation")) return methodSides(dual, marked);
  return statementSides(dual, required(marked.parent()));
}

function required(node: Node | null | undefined): Node {
  if (!node) throw new Error("The dual's marker is malformed.");
  return node;
}

function expressionSides(call: Node): Sides {
  const side = (index: number): Splice => replacing(call, fitted(required(argumentsOf(call)[index]), call));
  return codeSides(call, side(0), side(1));
}

function statementSides(dual: string, choice: Node): Sides {
  const side = (field: string): Splice => inlined(dual, choice, required(child(choice, field)));
  return codeSides(choice, side("consequence"), side("alternative"));
}

function codeSides(place: Node, buggy: Splice, fixed: Splice): Sides {
  let shared = 0;
  while (shared < buggy.text.length && buggy.text[shared] === fixed.text[shared]) shared++;
  return { buggy, fixed, place, name: nameOf(enclosing(place, ...FUNCTION_KINDS)), index: buggy.start + shared };
}

function inlined(dual: string, choice: Node, block: Node): Splice {
  const statements = parts(block);
  if (!isKind(choice.parent(), "block", "constructor_body", "switch_block_statement_group")) {
    // A lone `if` without its braces could capture an `else` that follows.
    const only = statements.length === 1 && isKind(statements[0], "expression_statement") ? statements[0] : undefined;
    return replacing(choice, (only ?? block).text());
  }
  const [start, end] = [startOf(choice), endOf(choice)];
  const [open, close] = [startOf(block) + 1, endOf(block) - 1];
  if (!(startsLine(dual, start) && endsLine(dual, end) && endsLine(dual, open) && startsLine(dual, close))) {
    return replacing(choice, dual.slice(open, close).trim());
  }
  const lines = dual.slice(lineEnd(dual, open), lineStart(dual, close));
  const [from, to] = [indentAt(dual, startOf(statements[0] ?? choice)), indentAt(dual, start)];
  return { start: lineStart(dual, start), end: lineEnd(dual, end), text: reindented(lines, from, to) };
}

function headerSides(dual: string, annotation: Node): Sides {
  const method = required(enclosing(annotation, "method_declaration"));
  const start = startOf(method);
  const end = dual.slice(0, startOf(required(child(method, "body")))).trimEnd().length;
  const stored: string = JSON.parse(required(argumentsOf(annotation)[0]).text());
  const header = stored.replaceAll("\n", newlineAt(dual, start) + indentAt(dual, start));
  const parsed = required(findKinds(parseJava(`class A { ${header} {} }`), "method_declaration")[0]);

  // The body is shared, so the header in the string has to follow an operator that renamed a parameter.
  const names = parametersOf(method).map(nameOf);
  const renames = parametersOf(parsed).map((parameter, position) =>
    replacing(required(child(parameter, "name")), names[position] ?? nameOf(parameter)),
  );
  return {
    buggy: { start, end, text: edited(parsed, ...renames).slice(0, -" {}".length) },
    fixed: unmarking(dual, annotation),
    place: method,
    name: nameOf(parsed),
    index: start + startOf(required(child(parsed, "name"))) - startOf(parsed),
  };
}

function methodSides(dual: string, annotation: Node): Sides {
  const method = required(enclosing(annotation, "method_declaration"));
  const needy = parts(required(method.parent())).find(isEquals) ?? method;
  const buggy = removal(dual, method);
  const index = movedBy(buggy, startOf(required(child(needy, "name"))));
  return { buggy, fixed: unmarking(dual, annotation), place: method, name: nameOf(needy), index };
}

/** Where the character at `index` is after the splice. */
export function movedBy({ start, end, text }: Splice, index: number): number {
  return index < end ? Math.min(index, start) : index + text.length - (end - start);
}

function unmarking(dual: string, annotation: Node): Splice {
  const [start, end] = [startOf(annotation), endOf(annotation)];
  return startsLine(dual, start) && endsLine(dual, end)
    ? { start: lineStart(dual, start), end: lineEnd(dual, end), text: "" }
    : { start, end: dual.length - dual.slice(end).trimStart().length, text: "" };
}
