import type { SgNode } from "@ast-grep/napi";
import { diffArrays } from "diff";
import { UnmergeableTwins } from "../../../execution/project.js";
import {
  afterDirectives,
  childrenOf,
  endOf,
  FUNCTIONS,
  fieldOf,
  findKinds,
  insertion,
  kindOf,
  type Splice,
  SWITCH,
  spliced,
  startOf,
} from "./tree.js";

const TYPES = new Set(["type_annotation", "interface_declaration", "type_alias_declaration"]);
const BLOCKS = new Set(["statement_block", "switch_case", "switch_default"]);
/** The field of each that holds a value of its own, which a conditional expression can stand for. */
const VALUES: Record<string, string> = {
  arrow_function: "body",
  variable_declarator: "value",
  assignment_pattern: "right",
  object_assignment_pattern: "right",
  required_parameter: "value",
  optional_parameter: "value",
};
/** The language calls these without naming them. */
const IMPLICIT = /^(constructor|toString|toJSON|valueOf|then|next|return|throw|\[.*\])$/s;

const isStatement = (node: SgNode): boolean => /_statement$|^statement_block$/.test(kindOf(node));
const isLiteral = (node: SgNode): boolean => node.isLeaf() || /^(string|template_string|regex)$/.test(kindOf(node));
const wordsOf = (text: string): Set<string> => new Set(text.match(/[\w$#]+/g));
const textOf = (nodes: SgNode[]): string => nodes.map((node) => node.text()).join("\n");

/** The functions and classes whose text a caller might get. One that is passed to a call is taken to stay there. */
function escaping(nodes: SgNode[]): string {
  const found = nodes.flatMap((node) => findKinds(node, [...FUNCTIONS, "class", "class_declaration"]));
  return textOf(found.filter((node) => kindOf(node.parent() ?? node) !== "arguments"));
}

function declared(member: SgNode): string[] {
  if (kindOf(member) === "import_statement") return findKinds(member, ["identifier"]).map((node) => node.text());
  const parts = /^(lexical|variable)_declaration$/.test(kindOf(member)) ? childrenOf(member) : [member];
  return parts.flatMap((part) => (fieldOf(part, "name") ?? fieldOf(part, "property"))?.text() ?? []);
}

/** Members with the same key are two versions of one thing. */
function keyOf(member: SgNode): string {
  const inner = fieldOf(member, "declaration") ?? member;
  const names = fieldOf(inner, "source")?.text() ?? declared(inner).join();
  return `${kindOf(member)} ${names || /^[\w$.]*/.exec(member.text())?.[0]}`;
}

/** Its methods return edits to the buggy text, or undefined where something around the nodes must be switched whole. */
class Merger {
  private readonly words: Record<"buggy" | "fixed", Set<string>>;

  constructor(
    buggy: SgNode,
    fixed: SgNode,
    private readonly buggyFirst: boolean,
  ) {
    const namesIn = (root: SgNode): Set<string> =>
      new Set(root.findAll({ rule: { pattern: "$_", regex: "^[\\w$#]+$" } }).map((node) => node.text()));
    this.words = { buggy: namesIn(buggy), fixed: namesIn(fixed) };
  }

  /** `running` is true inside a function. Outside one, a switch would leave a difference that can be read. */
  node(buggy: SgNode, fixed: SgNode, running: boolean): Splice[] | undefined {
    const kind = kindOf(buggy);
    if (buggy.text() === fixed.text()) return [];
    if (kind !== kindOf(fixed) || isLiteral(buggy)) return undefined;
    if (TYPES.has(kind)) return [];
    if (kind === "import_statement") return this.imports(buggy, fixed);
    if (kind === "program" || kind === "class_body" || (kind === "statement_block" && !running))
      return this.members(buggy, fixed);
    const inside = running || FUNCTIONS.has(kind);
    return this.pairs(buggy, fixed, inside) ?? (inside && BLOCKS.has(kind) ? this.block(buggy, fixed) : undefined);
  }

  private pairs(buggy: SgNode, fixed: SgNode, running: boolean): Splice[] | undefined {
    const [left, right] = [buggy, fixed].map((node) => childrenOf(node).filter((part) => !TYPES.has(kindOf(part)))) as [
      SgNode[],
      SgNode[],
    ];
    if (left.length !== right.length) return undefined;
    const values = [buggy, fixed].map((node) => fieldOf(node, VALUES[kindOf(node)] ?? "none")?.id());
    const splices: Splice[] = [];
    for (const [index, a] of left.entries()) {
      const b = right[index] as SgNode;
      let own = this.node(a, b, running);
      if (!own && running && a.id() === values[0] && b.id() === values[1] && !isStatement(a) && !isStatement(b))
        own = this.value(a, b);
      // A loop must stay next to its label.
      if (
        !own &&
        running &&
        isStatement(a) &&
        isStatement(b) &&
        !FUNCTIONS.has(kindOf(buggy)) &&
        !/^(labeled|for)_/.test(kindOf(buggy))
      )
        own = this.statements([a], [b], startOf(a), endOf(a));
      if (!own) return undefined;
      splices.push(...own);
    }
    return splices;
  }

  /** Switches the statements that differ, or all of the block where those declare a name. */
  private block(buggy: SgNode, fixed: SgNode): Splice[] | undefined {
    const [left, right] = [childrenOf(buggy), childrenOf(fixed)];
    const same = (index: number): boolean => left.at(index)?.text() === right.at(index)?.text();
    const shorter = Math.min(left.length, right.length);
    let [head, tail] = [0, 0];
    while (head < shorter && same(head)) head++;
    while (head + tail < shorter && same(-tail - 1)) tail++;
    const [a, b] = [left.slice(head, left.length - tail), right.slice(head, right.length - tail)];
    const before = left[head - 1];
    if (before && [...a, ...b].every(isStatement))
      return this.statements(a, b, endOf(before), endOf(a.at(-1) ?? before));
    if (kindOf(buggy) !== "statement_block") return undefined;
    const body = (block: SgNode): SgNode[] =>
      childrenOf(block).filter((node) => node.isNamed() && startOf(node) >= afterDirectives(block));
    return this.statements(body(buggy), body(fixed), afterDirectives(buggy), endOf(buggy) - 1);
  }

  private statements(buggy: SgNode[], fixed: SgNode[], start: number, end: number): Splice[] {
    const [first, second] = this.sides(buggy, fixed);
    return [{ start, end, text: `\n{ if (${SWITCH}()) {\n${first}\n} else {\n${second}\n} }` }];
  }

  private value(buggy: SgNode, fixed: SgNode): Splice[] {
    const [first, second] = this.sides([buggy], [fixed]);
    return [{ start: startOf(buggy), end: endOf(buggy), text: `${SWITCH}() ? ${first} : ${second}` }];
  }

  private sides(buggy: SgNode[], fixed: SgNode[]): string[] {
    if (escaping(buggy) !== escaping(fixed))
      throw new UnmergeableTwins("The twins make different functions or classes.");
    return (this.buggyFirst ? [buggy, fixed] : [fixed, buggy]).map(textOf);
  }

  /** One may bring in more names than the other. */
  private imports(buggy: SgNode, fixed: SgNode): Splice[] | undefined {
    const covers = (a: SgNode, b: SgNode): boolean =>
      [...wordsOf(b.text())].every((word) => wordsOf(a.text()).has(word));
    if (covers(buggy, fixed)) return [];
    return covers(fixed, buggy) ? [{ start: startOf(buggy), end: endOf(buggy), text: fixed.text() }] : undefined;
  }

  /** The result has each member that only one twin has, provided that the other never names it. */
  private members(buggy: SgNode, fixed: SgNode): Splice[] | undefined {
    const [left, right] = [buggy, fixed].map((node) => childrenOf(node).filter((part) => part.isNamed())) as [
      SgNode[],
      SgNode[],
    ];
    const splices: Splice[] = [];
    let at = kindOf(buggy) === "program" ? 0 : startOf(buggy) + 1;
    for (const { added, removed, count } of diffArrays(left.map(keyOf), right.map(keyOf))) {
      for (let index = 0; index < count; index++) {
        const [a, b] = [added ? undefined : left.shift(), removed ? undefined : right.shift()];
        const own = a && b ? this.node(a, b, false) : this.lone(a, b, at);
        if (!own) return undefined;
        splices.push(...own);
        if (a) at = endOf(a);
      }
    }
    return splices;
  }

  private lone(buggy: SgNode | undefined, fixed: SgNode | undefined, at: number): Splice[] | undefined {
    const member = (buggy ?? fixed) as SgNode;
    const names = [...wordsOf(declared(member).join(" "))];
    const others = this.words[buggy ? "fixed" : "buggy"];
    const isUnseen =
      names.length > 0 && !names.some((name) => others.has(name)) && !IMPLICIT.test(declared(member).join());
    if (!isUnseen && !TYPES.has(kindOf(member))) return undefined;
    return buggy ? [] : [insertion(at, `;\n${member.text()};\n`)];
  }
}

/** One text in which a switch chooses wherever the twins differ. Comments and types are the buggy twin's. */
export function merged(buggy: SgNode, fixed: SgNode, buggyText: string, buggyFirst: boolean): string {
  const splices = new Merger(buggy, fixed, buggyFirst).node(buggy, fixed, false);
  if (!splices) throw new UnmergeableTwins("The twins differ outside the body of a function.");
  return spliced(buggyText, splices);
}
