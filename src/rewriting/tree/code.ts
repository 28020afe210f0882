import type { SgNode } from "@ast-grep/napi";
import { escapeRegExp } from "../../support/text.js";
import { covers, type Span, type Splice, textOf } from "../text/splices.js";
import { type Grammar, type Kind, type Selector, selectorsOf, typesOf } from "./grammar.js";

/** A keyword or a sign, such as `async` or `+=`. */
export interface Token extends Span {
  text: string;
}

const namedChildrenOf = (node: SgNode): SgNode[] => node.children().filter((child) => child.isNamed());

/**
 * A node of a syntax tree. All code that reads or edits source goes through this class.
 *
 * The parser makes its nodes anew for every call, so they cannot be compared or kept in maps.
 * A `Code` remembers its parent and its children, which are read when they are first needed.
 */
export class Code implements Span {
  /** The node's type in its own grammar. */
  readonly type: string;
  readonly start: number;
  readonly end: number;
  private readonly selectors: Set<string>;
  /** The nodes that the grammar dissolved into this one. They are found together with the parts. */
  private groups: SgNode[] | undefined;
  private knownParts: Code[] | undefined;
  private knownTokens: Token[] | undefined;
  private knownComments: Span[] | undefined;
  private knownSubtree: Code[] | undefined;
  private knownAncestors: Code[] | undefined;
  private knownFields: Map<string, Code | undefined> | undefined;

  constructor(
    /** The parser's own node, for searches that would be too slow one node at a time. */
    readonly node: SgNode,
    /** The text of the whole file. */
    readonly source: string,
    readonly grammar: Grammar,
    readonly parent?: Code,
    type = String(node.kind()),
  ) {
    const { start, end } = node.range();
    this.type = type;
    this.start = start.index;
    this.end = end.index;
    this.selectors = selectorsOf(grammar, this.type);
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** The children, without keywords, signs and comments. */
  get parts(): Code[] {
    this.knownParts ??= this.partsIn(this.node).filter((child) => !child.is("Comment", "Whitespace"));
    return this.knownParts;
  }

  private partsIn(holder: SgNode): Code[] {
    return namedChildrenOf(holder).flatMap((child) => this.reshaped(child));
  }

  /** What stands for one of the parser's nodes among this node's parts. */
  private reshaped(child: SgNode): Code[] {
    const { source, grammar } = this;
    const type = String(child.kind());
    const reshaping = grammar.reshape?.({
      type,
      parentType: this.type,
      childTypes: () => namedChildrenOf(child).map((each) => String(each.kind())),
      text: () => child.text(),
    });
    if (reshaping?.change === "dissolve") {
      this.groups = [...(this.groups ?? []), child];
      return this.partsIn(child);
    }
    const code = new Code(child, source, grammar, this, reshaping?.type ?? type);
    if (reshaping?.change === "wrap") code.knownParts = [new Code(child, source, grammar, code, type)];
    return [code];
  }

  /** The keywords and signs that stand directly in this node. */
  get tokens(): Token[] {
    this.knownTokens ??= this.node
      .children()
      .filter((child) => !child.isNamed())
      .map((child) => {
        const { start, end } = child.range();
        return { start: start.index, end: end.index, text: child.text() };
      });
    return this.knownTokens;
  }

  /** The comments that stand directly in this node. */
  get comments(): Span[] {
    this.knownComments ??= this.node
      .children()
      .filter((child) => selectorsOf(this.grammar, String(child.kind())).has("Comment"))
      .map((child) => {
        const { start, end } = child.range();
        return { start: start.index, end: end.index };
      });
    return this.knownComments;
  }

  /** Lines count from 1. */
  get line(): number {
    return this.node.range().start.line + 1;
  }

  get lastLine(): number {
    return this.node.range().end.line + 1;
  }

  /** The text of the field `name`, or "". */
  get name(): string {
    return this.field("name")?.text ?? "";
  }

  /** The innermost comes first, and the file last. */
  get ancestors(): Code[] {
    if (this.knownAncestors) return this.knownAncestors;
    this.knownAncestors = [];
    for (let outer = this.parent; outer; outer = outer.parent) this.knownAncestors.push(outer);
    return this.knownAncestors;
  }

  get root(): Code {
    return this.ancestors.at(-1) ?? this;
  }

  is(...selectors: Selector[]): boolean {
    return selectors.some((selector) => this.selectors.has(selector));
  }

  /** The part that has a role in this node, such as `body` or `condition`. */
  field(name: string): Code | undefined {
    this.knownFields ??= new Map();
    if (!this.knownFields.has(name)) this.knownFields.set(name, this.findField(name));
    return this.knownFields.get(name);
  }

  private findField(name: string): Code | undefined {
    const place = this.grammar.fields[this.type]?.[name] ?? name;
    if (typeof place === "number") return this.parts.at(place);
    if (this.grammar.reshape) return this.findReshapedField(place);
    const id = this.node.field(place)?.id();
    if (id === undefined) return undefined;
    return this.parts.find((part) => part.node.id() === id);
  }

  /** The field may belong to a dissolved node, or be one. */
  private findReshapedField(name: string): Code | undefined {
    const { parts } = this;
    const holders = [this.node, ...(this.groups ?? [])];
    const range = holders.flatMap((holder) => holder.field(name) ?? [])[0]?.range();
    return range && parts.find((part) => covers({ start: range.start.index, end: range.end.index }, part));
  }

  /** Whether this node is the given field of its parent. */
  fills(field: string): boolean {
    return this.parent?.field(field) === this;
  }

  hasToken(text: string): boolean {
    return this.tokens.some((token) => token.text === text);
  }

  /** The first part that matches. */
  part(...selectors: Selector[]): Code | undefined {
    return this.parts.find((part) => part.is(...selectors));
  }

  /** This node and all beneath it, in the order of the text. With selectors, only those that match. */
  all(...selectors: Selector[]): Code[] {
    this.knownSubtree ??= [this, ...this.parts.flatMap((part) => part.all())];
    if (selectors.length === 0) return this.knownSubtree;
    return this.knownSubtree.filter((code) => code.is(...selectors));
  }

  /** Like `all`, for code of any depth. The parser does the search, so only the nodes that lead to a match are read. */
  search(...selectors: Selector[]): Code[] {
    return this.searchNatively(selectors).flatMap((node) => this.descendantFor(node) ?? []);
  }

  /** Like `search`, but the results have no parent. In a huge file, each is then freed when the caller is done with it. */
  *findDetached(kind: Kind): Generator<Code> {
    for (const node of this.searchNatively([kind])) yield new Code(node, this.source, this.grammar);
  }

  /** The parser's own nodes that match. Unlike parts, they may be comments. */
  searchNatively(selectors: Selector[]): SgNode[] {
    const types = selectors.flatMap((selector) => typesOf(this.grammar, selector));
    // A keyword can have the same type as a node, as `class` has.
    return this.node.findAll({ rule: { any: types.map((kind) => ({ kind })) } }).filter((node) => node.isNamed());
  }

  private descendantFor(node: SgNode): Code | undefined {
    const { start, end } = node.range();
    const span = { start: start.index, end: end.index };
    const type = node.kind();
    let code: Code | undefined = this;
    while (code && !(code.type === type && covers(span, code))) code = code.parts.find((part) => covers(part, span));
    return code;
  }

  /** Whether this node or one beneath it matches. */
  has(...selectors: Selector[]): boolean {
    return this.all().some((code) => code.is(...selectors));
  }

  /** The innermost ancestor that matches. */
  enclosing(...selectors: Selector[]): Code | undefined {
    return this.ancestors.find((ancestor) => ancestor.is(...selectors));
  }

  /** The innermost node that holds the character at `index`. */
  at(index: number): Code {
    const inner = this.parts.find(({ start, end }) => start <= index && index < end);
    return inner?.at(index) ?? this;
  }

  replacedBy(text: string): Splice {
    return { start: this.start, end: this.end, text };
  }

  /** This node's text after edits that lie within it. */
  edited(...splices: Splice[]): string {
    return textOf(this.source, this, splices);
  }
}

/** The ancestors of `code` that lie strictly beneath `top`, innermost first. */
export function between(code: Code, top: Code): Code[] {
  const { ancestors } = code;
  return ancestors.slice(0, Math.max(0, ancestors.indexOf(top)));
}

/** The nodes in the file whose whole text is `word`. A word in a comment or a string is no such node. */
export function occurrencesOf(root: Code, word: string): Code[] {
  const pattern = new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`, "g");
  const found = [...root.source.matchAll(pattern)].map(({ index }) => root.at(index));
  return found.filter((code) => code.text === word && !code.parent?.is("String"));
}
