import type { BugType } from "../../../rewriting/bugs/bug-type.js";
import { digestOf } from "../../../support/hash.js";
import type { Setup } from "./setup.js";
import type { SourceFile } from "./source.js";
import { costOf } from "./traced-file.js";

/** Leaves room in a task's id for the family's digest, the depth and the task's own digest. */
const MAX_PREFIX_LENGTH = 60;

interface BugInFile {
  bugType: BugType;
  /** Names the bug. It depends on no seed, so that one bug is never in two families. */
  family: string;
  source: SourceFile;
}

/** A place where a bug of one type may go. */
export interface Candidate extends BugInFile {
  /** The bug goes into one of these. They are indices in `Project.functions`. */
  functions: number[];
  /** The length of the longest of those functions. */
  lines: number;
  /** Whether the default mix takes it only when no bug type has another. */
  isLastResort?: boolean;
  /** Whether so few tests enter its function that any bug there would be passed over as common. */
  isSurelyCommon?: boolean;
  /** The default mix gives each of these one bug before it gives any a second. It is the index of a function. */
  place?: number;
}

/** A bug whose function has been settled. */
export interface Bug extends BugInFile {
  /** An index in `Project.functions`. */
  function: number;
}

export interface Survey<C extends Candidate = Candidate> {
  /** The candidates by the name of their bug type, in the order in which to try them. */
  candidates: Map<string, C[]>;
  /** For each wanted bug type that the language has, how many sites there are, and how many of them tests reach. */
  sites: Map<string, { all: number; reached: number }>;
}

/**
 * The share of their budget that a function's tests need. It is undefined if the function can have no bug: it is
 * excluded, its tests are over budget, or none of them passes and is in a wanted bucket.
 */
export function testBudgetShare({ trace, options, excluded }: Setup, index: number): number | undefined {
  if (excluded.has(index) || !options.bucket.some((bucket) => trace.offers(index, bucket))) return undefined;
  const share = costOf(trace.reaching([index])) / trace.budgetMillis;
  return share > 1 ? undefined : share;
}

export function familyOf({ target }: Setup, ...parts: unknown[]): string {
  return `${target.name.slice(0, MAX_PREFIX_LENGTH)}-${digestOf([target.digest, ...parts]).slice(0, 10)}`;
}
