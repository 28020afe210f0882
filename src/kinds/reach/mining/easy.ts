// Directions that a fuzzer finds late and a reader of the source finds at once.

import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { syntaxOf } from "../../../languages/registry.js";
import { sourceLines } from "../../materials.js";
import { textAt } from "../../source-text.js";
import type { Goal } from "./candidates.js";

const CHARACTER = String.raw`'(?:[^'\\]|\\[^']*|\\')'`;
/** A name in capitals, or one such as `kHeadTag`. A call or an element is no constant. */
const CONSTANT = String.raw`\b(?!(?:NULL|TRUE|FALSE)\b)(?:[A-Z][A-Z0-9]*_\w+|[A-Z][A-Z0-9]{2,}|k[A-Z]\w+)\b(?!\s*(?:[([.]|->))`;

const comparison = (operator: string, operand: string): RegExp =>
  new RegExp(String.raw`${operator}[\s(]*${operand}|^[\s(]*${operand}[\s)]*${operator}`);

const COMPARES_CHARACTER = comparison("(?:[=!<>]=|[<>])", CHARACTER);
const EQUALS_CONSTANT = comparison("[=!]=", CONSTANT);
/** A call such as `strcmp` or `xmlStrEqual` with a string among its arguments. */
const COMPARES_STRING = /(cmp|compare|equals?|eq|starts?_?with)\w*\s*\([^"]*"|[=!]=\s*"/i;

/** Whether a condition spells out the value that it asks for. */
export const isKeywordTest = (condition: string): boolean =>
  [COMPARES_CHARACTER, EQUALS_CONSTANT, COMPARES_STRING].some((pattern) => pattern.test(condition));

/** Yields the goals in their order, but with keyword tests and error exits after all others. */
export async function* easyLast<G extends Goal>(context: Context, target: Target, goals: G[]): AsyncIterable<G> {
  const easy: G[] = [];
  for (const goal of goals) {
    if (await isEasy(context, target, goal)) easy.push(goal);
    else yield goal;
  }
  yield* easy;
}

async function isEasy(context: Context, target: Target, { branch, direction }: Goal): Promise<boolean> {
  const { site, type } = branch;
  if (type !== "condition") return true;
  const lines = await sourceLines(context, target, site.file);
  if (isKeywordTest(textAt(lines, site))) return true;

  // The parser is slow to load, and only mining needs it.
  const { errorExitsIn } = await import("./error-exits.js");
  const exits = await context.shared(`error exits ${target.buildDigest} ${site.file}`, async () =>
    errorExitsIn(await syntaxOf(target), site.file, lines),
  );
  return exits.has(site, direction);
}
