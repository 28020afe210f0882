import { wordsIn } from "../text/lines.js";
import { covers, type Span, spanOver } from "../text/splices.js";
import type { Code } from "../tree/code.js";
import type { WrongHeader } from "../twins/markers.js";

/** What the buggy twin has in the place of some code. All text is written at the left edge. */
export type Change =
  | { kind: "expression"; nodes: [Code]; buggy: string }
  | { kind: "statements"; nodes: [Code, ...Code[]]; buggy: string }
  | { kind: "method"; nodes: [Code]; wrong: WrongHeader | undefined };

/** One way to get one piece of code wrong. It becomes a site, if one of its variants can be made and leaves no trace. */
export interface Mutation {
  /** Tells the ways of one bug type apart, such as "dropped-guard" and "late-guard". */
  form: string;
  /** A node in the function that has the bug, or that function. No other mutation of this form may have the same. */
  at: Code;
  /** The seed picks one variant, whose changes are made together. */
  variants: Change[][];
  /** How likely a person is to make this mistake here, where an ordinary one has 1. */
  weight?: number;
  /** As in `Site`. */
  lostNames?: string[];
}

export const weighing = (weight: number, found: Mutation): Mutation => ({ ...found, weight });

/** A mutation whose variants are each one change. Those that are undefined are left out. */
export function mutation(form: string, at: Code, ...changes: (Change | undefined)[]): Mutation {
  const possible = changes.filter((change) => change !== undefined);
  return { form, at, variants: possible.map((change) => [change]) };
}

/** `buggy` must be able to stand where the expression does, without more parentheses. */
export function replaceExpression(expression: Code, buggy: string): Change {
  return { kind: "expression", nodes: [expression], buggy };
}

/** The statements follow one another. Their comments are replaced with them. */
export function replaceStatements(statements: [Code, ...Code[]], buggy: string): Change {
  return { kind: "statements", nodes: statements, buggy };
}

export const dropStatement = (statement: Code): Change => replaceStatements([statement], "");

export const replaceHeader = (method: Code, wrong: WrongHeader): Change => ({ kind: "method", nodes: [method], wrong });

export const dropMethod = (method: Code): Change => ({ kind: "method", nodes: [method], wrong: undefined });

export const spanOf = ({ nodes }: Change): Span => spanOver(nodes[0], nodes.at(-1));

export const buggyOf = (change: Change): string => (change.kind === "method" ? "" : change.buggy);

export const isDrop = (change: Change): boolean => change.kind === "statements" && change.buggy === "";

export const isChanged = (code: Code, changes: Change[]): boolean =>
  changes.some((change) => covers(spanOf(change), code));

/** The words of the code that the changes write. */
export function keptWordsOf(changes: Change[]): Set<string> {
  return wordsIn(changes.map(buggyOf).join(" "));
}
