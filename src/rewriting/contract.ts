import type { Random } from "../support/random.js";

// What the witness kind knows of rewriting. `dialect.ts` has what the engine knows of a language.

/** Lines count from 1, and `last` is included. */
export interface Lines {
  first: number;
  last: number;
}

export interface NamedLines extends Lines {
  name: string;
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
  /** The whole function of the clean file that a test must enter to meet the bug. */
  function: Lines;
  /** Tells the site from all others of its bug type in the file, on every machine. */
  key: string;
  /** How likely a person is to make this mistake here. An ordinary one has 1, and one that gives itself away has 0. */
  likelihood: number;
  /** Whether it is in a method that defines a class's equality or hash. */
  isInEquality: boolean;
  /** The definitions that go with the bug, and that another file could use. The site is of no use if one does. */
  lostNames: string[];
  inject(random: Random): Dual;
}

export interface OperatorJob {
  dual: Dual;
  random: Random;
  /** The lowest version of the language that the project compiles for. */
  level: number;
  /** Whether the user named this operator for this step. It then takes a more strained rewrite than it would by itself. */
  isRequired?: boolean;
  /**
   * Compiles a whole file, and returns what the exposing test, and all tests that reach the bug, then write to standard
   * error. Each is cut at 256 KB. Undefined if the file does not compile.
   */
  observe(text: string): Promise<{ witness: string; all: string } | undefined>;
}

export type Candidates = Iterable<Dual> | AsyncIterable<Dual>;

/** The engine, set up for one language. Each text is a whole file, and may be a byte view. */
export interface Rewriter {
  /** The bug types that the language has. Code that the parser cannot read offers no site. */
  bugTypes: { name: string; sites(text: string): Site[] }[];
  /** Each gives ways to rewrite the code around the bug, the best first. The caller takes the first that keeps the bug. */
  operators: { name: string; candidates(job: OperatorJob): Candidates }[];
  twins(dual: Dual): Twins;
  /** A site's dual with the right code on both sides, for a decoy. Undefined if that leaves nothing to work around. */
  withoutBug(dual: Dual): Dual | undefined;
  /** A file's functions. One comes before those inside it. */
  functionsOf(text: string): NamedLines[];
  /** How many places in a file the parser cannot read. A function that touches one offers no site. */
  unreadable(text: string): number;
  /** A file that nests too deeply offers no site, and must not be rewritten. */
  isTooDeep(text: string): boolean;
  /**
   * For a language in which the files of a folder share their names: the rewriter for one file that stands beside
   * these others, tests among them. It knows their types, and adds no name that they have.
   */
  beside?(neighbours: string[]): Rewriter;
}
