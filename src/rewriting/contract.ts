import type { Random } from "../support/random.js";

/** Lines count from 1, and `last` is included. */
export interface Lines {
  first: number;
  last: number;
}

/**
 * One file's text with the bug and its fix both in it, marked in a way that the language's parser accepts.
 * An operator rewrites this one text, so the two twins cannot drift apart.
 */
export type Dual = string;

export interface Twins {
  buggy: string;
  fixed: string;
  /** Where the bug is in `buggy`. For a missing method, this is its class and the method that needs it. */
  location: { function: string; line: number };
}

/** A place where one bug can go. */
export interface Site {
  /** The function of the clean file, as a whole, that a test must enter to meet the bug. */
  function: Lines;
  /** Tells the site from all others of its bug type in the file, on every machine. */
  key: string;
  inject(random: Random): Dual;
}

export interface BugType {
  name: string;
  /** `text` is a clean file. Code that the parser cannot read offers no site. */
  sites(text: string): Site[];
}

export interface OperatorJob {
  dual: Dual;
  random: Random;
  /** The lowest version of the language that the project compiles for. */
  level: number;
  /**
   * Compiles a whole file, and returns what the exposing test, and all tests that reach the bug, then write to standard
   * error. Each is cut at 256 KB. Undefined if the file does not compile.
   */
  observe(text: string): Promise<{ witness: string; all: string } | undefined>;
}

export interface Operator {
  name: string;
  /** Ways to rewrite the code around the bug, the best first. The caller takes the first that builds and keeps the bug. */
  candidates(job: OperatorJob): Iterable<Dual> | AsyncIterable<Dual>;
}

/** How bugs are put into one language. */
export interface Rewriter {
  bugTypes: BugType[];
  operators: Operator[];
  twins(dual: Dual): Twins;
  /** How many places in a file the parser cannot read. A function that touches one offers no site. */
  unreadable(text: string): number;
  /** Such a file offers no site, and must not be rewritten. */
  isTooDeep(text: string): boolean;
}
