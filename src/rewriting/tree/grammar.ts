/**
 * The engine's own words for syntax. Each language's `Grammar` says which of its node types are of which kind,
 * so that bug types and operators are written once.
 *
 * The comments give the fields that the engine reads with `code.field(...)`.
 */
export type Kind =
  // Definitions
  | "Class" // name, body
  | "Members" // The body of a class, where that is not a Block.
  | "Function" // name, parameters, body. A trace counts each as a function of its own.
  | "Lambda" // body. A trace counts it as a part of the function around it.
  | "Parameters"
  | "Parameter" // type. Only grammars with faults have it.
  | "Modifiers" // Such as `final`, where a grammar has one node for them all.
  | "Decorator"
  | "Decorated" // definition. It holds a definition and its decorators.
  | "Import"
  | "Type"
  // Statements
  | "Block"
  | "Case" // value. It is also a Block, and has no braces.
  | "Preamble" // A part of a Block that must stay where it is, such as the label of a case.
  | "ExpressionStatement"
  | "Declaration" // It holds one or more Declarators.
  | "Declarator" // left, right
  | "If" // initializer, condition, consequence, alternative
  | "ElseIf" // condition, consequence
  | "Else"
  | "Switch"
  | "Loop" // body. Each For, While and ForEach statement is also a Loop.
  | "For" // initializer, condition, update
  | "While" // condition
  | "ForEach" // left, right. It may also be a clause of a Comprehension.
  | "Labeled"
  | "Try" // body
  | "Handler"
  | "With" // body. It holds a resource or a lock while its body runs.
  | "Return"
  | "Throw"
  | "Break"
  | "Continue"
  | "Goto"
  | "Delete"
  | "Pass"
  // Expressions
  | "Name"
  | "QualifiedName" // Such as `std::abort`.
  | "Literal" // Any but a String.
  | "String"
  | "Interpolation"
  | "Parenthesized"
  | "Unary"
  | "Binary"
  | "Ternary" // condition, consequence, alternative
  | "Cast" // value
  | "Assignment" // left, right
  | "Update" // Such as `n++`.
  | "Call" // function, arguments. Where `function` is only the method's name, `object` is the receiver.
  | "New" // function, arguments
  | "ArraySize" // The `[n]` of `new int[n]`.
  | "Arguments"
  | "KeywordArgument" // name, value
  | "Spread"
  | "Member" // object, property
  | "Subscript" // object, index
  | "Slice"
  | "OptionalChain"
  | "Initializer" // A value that can be assigned, but cannot be one argument of a call.
  | "List"
  | "Table" // An object or a dictionary.
  | "Pair" // key, value
  | "Comprehension"
  | "Generator" // A comprehension that runs only when it is read.
  | "Filter" // condition. It is a clause of a Comprehension.
  | "Await"
  | "Yield"
  // Text that the parser could not read.
  | "Unreadable"
  // These two are never among a node's parts.
  | "Comment"
  | "Whitespace";

/** A kind, or one of a grammar's own node types. Only a language's own folder may use the second. */
export type Selector = Kind | Lowercase<string>;

/** What `Grammar.reshape` is told about a node of the parser's tree. */
export interface ParsedNode {
  type: string;
  /** The type of the `Code` that the node lies in. */
  parentType: string;
  /** The types of its children, without keywords and signs. */
  childTypes(): string[];
  text(): string;
}

/** How a node of the parser's tree is shown to the engine. */
export type Reshaping =
  /** The node only groups others, so its children and their fields count as its parent's. */
  | { change: "dissolve" }
  | { change: "rename"; type: string }
  /** The node becomes the only part of a new one, which has the same text. */
  | { change: "wrap"; type: string };

/** How to read the syntax trees of one parser. */
export interface Grammar {
  /** The parser's name in ast-grep. One that is not built in comes from the package `@ast-grep/lang-NAME`. */
  parser: string;
  /** The node types of each kind. A type may be of several kinds. */
  kinds: Partial<Record<Kind, string[]>>;
  /** By node type, where a field has another name than `Kind` gives it. A number is a position among the parts. */
  fields: Record<string, Record<string, string | number>>;
  /** The operators that are not spelled as in JavaScript, such as `and` for `&&`. */
  operators: Record<string, string>;
  /** Whether blocks stand in braces, and conditions in parentheses. Otherwise indentation makes a block. */
  hasBraces: boolean;
  /** The name of the object that a method belongs to. It is "" where each method names its own, in the field `receiver`. */
  self: string;
  /** The ways to write a missing value, the usual one first. */
  nulls: [string, ...string[]];
  lineComment: string;
  /** Whether a label stands further left than its statement. */
  outdentsLabels?: boolean;
  /** Whether a capital first letter only says that a name is public. */
  exportsByCase?: boolean;
  /** For a parser whose trees are not built as `Kind` describes them. It gives undefined for a node that stays as it is. */
  reshape?(node: ParsedNode): Reshaping | undefined;
}

/** The node types that a selector matches. */
export function typesOf(grammar: Grammar, selector: Selector): string[] {
  const isType = selector === selector.toLowerCase();
  return isType ? [selector] : (grammar.kinds[selector as Kind] ?? []);
}

const selectorTables = new WeakMap<Grammar, Map<string, Set<string>>>();

/** All selectors that match a node of this type: the type itself, and its kinds. */
export function selectorsOf(grammar: Grammar, type: string): Set<string> {
  const table = selectorTables.get(grammar) ?? new Map<string, Set<string>>();
  selectorTables.set(grammar, table);
  const known = table.get(type);
  if (known) return known;

  const selectors = new Set([type]);
  for (const [kind, types] of Object.entries(grammar.kinds)) {
    if (types.includes(type)) selectors.add(kind);
  }
  table.set(type, selectors);
  return selectors;
}
