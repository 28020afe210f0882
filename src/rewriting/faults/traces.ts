// An edit can leave code that no author would write. A reader could then find the fault without understanding it.

import type { Code } from "../tree/code.js";
import { signOf } from "../tree/expressions.js";
import { parse } from "../tree/parse.js";
import type { FaultDialect } from "./dialect.js";
import { bare, hasOperator } from "./shapes.js";

export interface Edit {
  /** The text of one function, before the edit and after it. */
  before: string;
  after: string;
  /** The whole file, after the edit. */
  file: string;
}

/** Each finds one oddity in a function. An edit leaves a trace if the function has more of one afterwards. */
const ODDITIES: Record<string, (root: Code) => Code[]> = {
  "an empty body": emptyBodies,
  "a variable that is never read": unreadVariables,
  "a label that nothing jumps to": unusedLabels,
  "a comparison with 0 of a value that may be unsigned": pointlessComparisons,
  "needless parentheses": needlessParentheses,
  "a parenthesis on a line of its own": strandedParentheses,
};

/** What an edit leaves behind that would draw a reader's eye, if anything. */
export function traceOf(dialect: FaultDialect, { before, after, file }: Edit): string | undefined {
  const original = parse(dialect.grammar, dialect.asFile(before));
  const edited = parse(dialect.grammar, dialect.asFile(after));
  for (const [oddity, find] of Object.entries(ODDITIES)) {
    if (find(edited).length > find(original).length) return oddity;
  }
  const keptWords = new Set(wordsOf(after));
  const removedWords = wordsOf(before).filter((word) => !keptWords.has(word));
  return removedWords.some((word) => isLeftUnused(word, file)) ? "a definition that nothing uses" : undefined;
}

const wordsOf = (text: string): string[] => text.match(/[A-Za-z_]\w*/g) ?? [];

/** Whether the file defines the word as a macro or a private name, and has no other mention of it. */
function isLeftUnused(word: string, file: string): boolean {
  const mentions = file.match(new RegExp(`\\b${word}\\b`, "g")) ?? [];
  if (mentions.length !== 1) return false;
  return new RegExp(`(\\b(static|private)\\b[^;{}()=]*|#\\s*define\\s+)\\b${word}\\b`).test(file);
}

interface Variable {
  name: Code;
  /** The text of its type, or "" for a pointer or an array. */
  type: string;
}

function variablesIn(root: Code): Variable[] {
  return root.all("Declaration", "Parameter").flatMap((declaration) => {
    const type = declaration.field("type");
    const declarators = declaration.parts.filter((part) => part !== type && !part.is("Modifiers"));
    return declarators.flatMap((declarator) => {
      const [name] = declarator.all("Name");
      if (!name) return [];
      const isPointer = !declarator.text.startsWith(name.text);
      const isArray = /^\w+\s*\[/.test(declarator.text);
      return [{ name, type: type && !isPointer && !isArray ? type.text : "" }];
    });
  });
}

function isOnlyAssigned(use: Code): boolean {
  const { parent } = use;
  return parent?.is("Assignment") === true && signOf(parent) === "=" && use.fills("left");
}

function unreadVariables(root: Code): Code[] {
  const declared = variablesIn(root).map(({ name }) => name);
  const declarations = new Set(declared);
  const reads = root.all("Name").filter((use) => !declarations.has(use) && !isOnlyAssigned(use));
  const readNames = new Set(reads.map((use) => use.text));
  return declared.filter((name) => !readNames.has(name.text));
}

function unusedLabels(root: Code): Code[] {
  const labelOf = (statement: Code): string | undefined => statement.parts[0]?.text;
  const usedLabels = root.all("Goto", "Break", "Continue").map(labelOf);
  return root.all("Labeled").filter((statement) => !usedLabels.includes(labelOf(statement)));
}

/** Blocks that hold nothing, and cases that hold only their value. */
function emptyBodies(root: Code): Code[] {
  return root.all("Block").filter((block) => block.parts.every((part) => part.fills("value")));
}

const SIGNED_TYPE = /^(signed\b.*|int|short|long|long (long|int)|ssize_t|ptrdiff_t|off_t|int\d+_t|i\d+|float|double)$/;

/** `x >= 0` and `x < 0` always give one answer, unless `x` is signed. Only a declaration in the function can show that. */
function pointlessComparisons(root: Code): Code[] {
  const signedVariables = variablesIn(root).filter(({ type }) => SIGNED_TYPE.test(type));
  const signedNames = new Set(signedVariables.map(({ name }) => name.text));
  const isZero = (code: Code): boolean => /^0[uUlL]*$/.test(bare(code).text);
  const mayBeUnsigned = (code: Code): boolean => !signedNames.has(bare(code).text);
  return root.all("Binary").filter((comparison) => {
    const [left, right] = comparison.parts;
    if (!left || !right) return false;
    if (hasOperator(comparison, ">=", "<")) return isZero(right) && mayBeUnsigned(left);
    return hasOperator(comparison, "<=", ">") && isZero(left) && mayBeUnsigned(right);
  });
}

/** Such as `(ready) || other`, where one side of `&&` has gone. */
function needlessParentheses(root: Code): Code[] {
  return root
    .all("Parenthesized")
    .filter(({ parent, parts }) => parent?.is("Binary") && parts[0]?.is("Name", "Member", "Call", "Unary"));
}

/** A condition of one line, laid out as one of several lines would be. */
function strandedParentheses(root: Code): Code[] {
  const spansLines = (code: Code): boolean => code.text.includes("\n");
  return root.all("Parenthesized").filter((code) => spansLines(code) && !code.parts.some(spansLines));
}
