// Merges the buggy and the fixed twin into one text, in which a switch chooses wherever they differ.
// A test that reads the source of a function then cannot tell which twin it runs on.
import { diffArrays } from "diff";
import { type Twin, UnmergeableTwins } from "../../../execution/project.js";
import { inserting, type Span, type Splice, spliced } from "../../../rewriting/text/splices.js";
import { Code, type Token } from "../../../rewriting/tree/code.js";
import { isUnusedBy, keyOf, namesIn, wordsOf } from "./members.js";
import { afterDirectives, childrenOf } from "./syntax.js";

/** A global function of the test's process, which says whether to take the first side of a switch. */
const SWITCH = "__branchmarkFirst";

/** For each type of node, the field whose value a conditional expression can replace. */
const VALUE_FIELDS: Record<string, string> = {
  arrow_function: "body",
  variable_declarator: "value",
  assignment_pattern: "right",
  object_assignment_pattern: "right",
  required_parameter: "value",
  optional_parameter: "value",
};

type Child = Code | Token;

const isType = (child: Child): boolean =>
  child instanceof Code && child.is("type_annotation", "interface_declaration", "type_alias_declaration");

const isStatement = (child: Child): child is Code =>
  child instanceof Code && /_statement$|^statement_block$/.test(child.type);

const isLiteral = (code: Code): boolean => code.node.isLeaf() || code.is("string", "template_string", "regex");

function isValue(code: Code): boolean {
  const field = code.parent && VALUE_FIELDS[code.parent.type];
  return field !== undefined && code.fills(field) && !isStatement(code);
}

/** A function's body must stay a block, a loop must stay next to its label, and the head of a `for` can hold no `if`. */
const canWrapStatementsOf = (parent: Code): boolean => !parent.is("Function", "Labeled", "For", "ForEach");

const joined = (codes: Code[]): string => codes.map(({ text }) => text).join("\n");

/** The functions and classes whose text a caller might get. One that is passed to a call is taken to stay there. */
function readableDefinitions(codes: Code[]): string {
  const definitions = codes.flatMap((code) => code.search("Function", "class", "class_declaration"));
  return joined(definitions.filter(({ parent }) => !parent?.is("Arguments")));
}

/** Its methods give edits to the buggy text. They give undefined where a node further out must be switched whole. */
class Merger {
  private readonly names: Record<Twin, Set<string>>;

  constructor(
    buggy: Code,
    fixed: Code,
    /** The twin on the first side of each switch. */
    private readonly first: Twin,
  ) {
    this.names = { buggy: namesIn(buggy), fixed: namesIn(fixed) };
  }

  /** Only code in a function is switched. Anywhere else, a switch would leave a difference that a test can read. */
  merge(buggy: Code, fixed: Code, isInFunction: boolean): Splice[] | undefined {
    if (buggy.text === fixed.text) return [];
    if (buggy.type !== fixed.type || isLiteral(buggy)) return undefined;
    if (isType(buggy)) return [];
    if (buggy.is("Import")) return mergeImports(buggy, fixed);
    const hasMembers = buggy.is("program", "Members") || (buggy.is("statement_block") && !isInFunction);
    if (hasMembers) return this.mergeMembers(buggy, fixed);

    const canSwitch = isInFunction || buggy.is("Function");
    const splices = this.mergeChildren(buggy, fixed, canSwitch);
    if (splices || !canSwitch || !buggy.is("Block")) return splices;
    return this.mergeBlocks(buggy, fixed);
  }

  /** Merges two nodes of one shape, child by child. */
  private mergeChildren(buggy: Code, fixed: Code, canSwitch: boolean): Splice[] | undefined {
    const buggyChildren = childrenOf(buggy).filter((child) => !isType(child));
    const fixedChildren = childrenOf(fixed).filter((child) => !isType(child));
    if (buggyChildren.length !== fixedChildren.length) return undefined;

    const splices: Splice[] = [];
    for (const [index, buggyChild] of buggyChildren.entries()) {
      const fixedChild = fixedChildren[index];
      if (buggyChild.text === fixedChild?.text) continue;
      if (!(buggyChild instanceof Code && fixedChild instanceof Code)) return undefined;
      let own = this.merge(buggyChild, fixedChild, canSwitch);
      if (!own && canSwitch) own = this.switchWhole(buggyChild, fixedChild, buggy);
      if (!own) return undefined;
      splices.push(...own);
    }
    return splices;
  }

  private switchWhole(buggy: Code, fixed: Code, parent: Code): Splice[] | undefined {
    if (isValue(buggy) && isValue(fixed)) {
      const { first, second } = this.sides([buggy], [fixed]);
      return [buggy.replacedBy(`${SWITCH}() ? ${first} : ${second}`)];
    }
    const areStatements = isStatement(buggy) && isStatement(fixed);
    return areStatements && canWrapStatementsOf(parent) ? this.switchStatements([buggy], [fixed], buggy) : undefined;
  }

  /** Switches the statements that differ. If one of those declares a name, it switches the whole block. */
  private mergeBlocks(buggy: Code, fixed: Code): Splice[] | undefined {
    const { before, buggyMiddle, fixedMiddle } = differingMiddles(childrenOf(buggy), childrenOf(fixed));
    if (before && buggyMiddle.every(isStatement) && fixedMiddle.every(isStatement)) {
      const last = buggyMiddle.at(-1) ?? before;
      return this.switchStatements(buggyMiddle, fixedMiddle, { start: before.end, end: last.end });
    }
    if (!buggy.is("statement_block")) return undefined;
    const bodyOf = (block: Code): Code[] => block.parts.filter(({ start }) => start >= afterDirectives(block));
    return this.switchStatements(bodyOf(buggy), bodyOf(fixed), { start: afterDirectives(buggy), end: buggy.end - 1 });
  }

  private switchStatements(buggy: Code[], fixed: Code[], { start, end }: Span): Splice[] {
    const { first, second } = this.sides(buggy, fixed);
    return [{ start, end, text: `\n{ if (${SWITCH}()) {\n${first}\n} else {\n${second}\n} }` }];
  }

  private sides(buggy: Code[], fixed: Code[]): { first: string; second: string } {
    if (readableDefinitions(buggy) !== readableDefinitions(fixed))
      throw new UnmergeableTwins("The twins make different functions or classes.");
    if (this.first === "buggy") return { first: joined(buggy), second: joined(fixed) };
    return { first: joined(fixed), second: joined(buggy) };
  }

  /** The result has each member that only one twin has, provided that the other twin never names it. */
  private mergeMembers(buggy: Code, fixed: Code): Splice[] | undefined {
    const buggyLeft = [...buggy.parts];
    const fixedLeft = [...fixed.parts];
    const splices: Splice[] = [];
    let position = buggy.is("program") ? 0 : buggy.start + 1;
    for (const { added, removed, count } of diffArrays(buggyLeft.map(keyOf), fixedLeft.map(keyOf))) {
      for (let index = 0; index < count; index++) {
        const buggyMember = added ? undefined : buggyLeft.shift();
        const fixedMember = removed ? undefined : fixedLeft.shift();
        const own = this.mergeMember(buggyMember, fixedMember, position);
        if (!own) return undefined;
        splices.push(...own);
        if (buggyMember) position = buggyMember.end;
      }
    }
    return splices;
  }

  /** A member that the buggy twin lacks is put at `position`. */
  private mergeMember(buggy: Code | undefined, fixed: Code | undefined, position: number): Splice[] | undefined {
    if (buggy && fixed) return this.merge(buggy, fixed, false);
    const isHarmlessTo = (twin: Twin, member: Code): boolean => isType(member) || isUnusedBy(member, this.names[twin]);
    if (buggy && isHarmlessTo("fixed", buggy)) return [];
    if (fixed && isHarmlessTo("buggy", fixed)) return [inserting(position, `;\n${fixed.text};\n`)];
    return undefined;
  }
}

/** One twin may import more names than the other. The longer import then serves both. */
function mergeImports(buggy: Code, fixed: Code): Splice[] | undefined {
  const includes = (outer: Code, inner: Code): boolean =>
    [...wordsOf(inner.text)].every((word) => wordsOf(outer.text).has(word));
  if (includes(buggy, fixed)) return [];
  return includes(fixed, buggy) ? [buggy.replacedBy(fixed.text)] : undefined;
}

interface Middles {
  /** The last child of the buggy twin's common start. */
  before: Child | undefined;
  buggyMiddle: Child[];
  fixedMiddle: Child[];
}

/** What is left of two lists without their common start and their common end. */
function differingMiddles(buggy: Child[], fixed: Child[]): Middles {
  const isSameAt = (index: number): boolean => buggy.at(index)?.text === fixed.at(index)?.text;
  const shorter = Math.min(buggy.length, fixed.length);
  let head = 0;
  while (head < shorter && isSameAt(head)) head++;
  let tail = 0;
  while (head + tail < shorter && isSameAt(-tail - 1)) tail++;
  return {
    before: buggy[head - 1],
    buggyMiddle: buggy.slice(head, buggy.length - tail),
    fixedMiddle: fixed.slice(head, fixed.length - tail),
  };
}

/** `first` is the twin on the first side of each switch. Comments and types are the buggy twin's. */
export function merged(buggy: Code, fixed: Code, first: Twin): string {
  const splices = new Merger(buggy, fixed, first).merge(buggy, fixed, false);
  if (!splices) throw new UnmergeableTwins("The twins differ outside the body of a function.");
  return spliced(buggy.source, splices);
}
