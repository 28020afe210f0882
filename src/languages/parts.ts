import type { Context } from "../core/context.js";
import type { FaultRules } from "../core/faults.js";
import type { Language, Manifest } from "../core/language.js";
import type { Bundled, Definition, Target } from "../core/target.js";
import type { Files } from "../core/task.js";
import type { CoverageSupport } from "../execution/coverage/contract.js";
import type { Edits, Subject } from "../execution/faults/contract.js";
import type { Project } from "../execution/project.js";
import type { BugType } from "../rewriting/bugs/bug-type.js";
import type { Rewriter } from "../rewriting/contract.js";
import type { Syntax } from "../rewriting/faults/dialect.js";

/** An entry of the registry. */
export type LanguageSupport<M extends Manifest = Manifest, D extends Definition = Definition> = Language<M, D> &
  Parts<D & Bundled>;

/**
 * What a language supplies for each kind of task. A kind works on the languages that have its part.
 * Getting a part for a target must cost nothing, so slow work belongs in the part's methods, or behind a promise.
 */
export interface Parts<T extends Target = Target> {
  /** For reach and arena tasks, lifting inputs, and `cover`. */
  coverage?(target: T): CoverageSupport;
  /** The names that `CoverageSupport.fuzzer` takes. */
  fuzzers?: string[];
  /** For crash tasks and `triage`. */
  faults?(target: T): FaultSupport;
  /** For injecting faults, and for finding functions and error exits. A language with `coverage` or `faults` needs it. */
  syntax?(target: T): Promise<Syntax>;
  /** For witness tasks. */
  witness?(target: T): WitnessSupport;
  /** The bug types that only this language has. */
  bugTypes?: BugType[];
  /** For imported tasks that bring their own container. */
  container?(target: T): ContainerSupport;
}

export type PartName = "coverage" | "faults" | "witness" | "container";

export interface FaultSupport {
  /** The language's defaults, with the target's own `crash` settings over them. */
  rules: FaultRules;
  /** Builds the target with `edits`, or finds that build in the cache. Edits that do not compile throw `BuildFailure`. */
  subject(context: Context, edits: Edits): Promise<Subject>;
  /** For a brief: how an input reaches the program. */
  describeInvocation(): string;
  /** For a brief: what counts as a crash under these rules. */
  describeFaults(rules: FaultRules): string;
}

export interface WitnessSupport {
  /** Builds the project once for each context. */
  project(context: Context): Promise<Project>;
  /** It is imported on demand, since only `make` needs a parser. */
  rewriter(): Promise<Rewriter>;
  /** The name of the file in `prompts/` that tells an agent what to hand in. */
  answerPrompt: string;
  cheats: CheatTemplates;
  /** For a language in which test files can share tests, as by inheriting them: whether this test code declares any. */
  declaresTests?(path: string, text: string): boolean;
  /**
   * For a language whose twins cannot always be made blind: says how one of these submitted files could look at the
   * code's structure, such as "A.java uses getDeclaredField". Undefined if none could.
   */
  findIntrospection?(tests: Files): string | undefined;
}

/** The tests that `check` expects to fail, because they tell the twins apart by form and not by behaviour. */
export interface CheatTemplates {
  /**
   * `runtime/cheats/FOLDER/` has a `frame.txt`, and a file for each check that goes into it.
   * `runtime/cheats/negation/FOLDER.txt` is a test that says only that the results have changed.
   */
  folder: string;
  /** Values for the templates, besides the fixed file's `path`, `size`, `sha256` and `base64`. */
  slots(facts: CheatFacts): Record<string, string>;
}

export interface CheatFacts {
  /** The file and the function that hold the bug. */
  file: string;
  function: string;
  /** The text of that file, as an agent gets it. */
  source: string;
  /** The text of the reference test. It is empty for an unproven task. */
  reference: string;
  /** As `Project.describe` gives them for the test to write. */
  framework: string;
  testName: string;
}

export interface ContainerSupport {
  /** Without a prebuilt image, the target's source is a Dockerfile with its context. */
  prebuiltImage: string | undefined;
}
