import type { TestFailure } from "../../execution/project.js";
import type { Dialect } from "../dialect.js";
import type { Mutation } from "./mutation.js";

/** A sort of bug that `make witness` can inject. */
export interface BugType {
  /** Users give it to `--bug-type`, and tasks store it. */
  name: string;
  /** The title and the description are shown to the agent that must expose the bug. */
  title: string;
  description: string;
  category: "api-contract" | "value-flow" | "logic";
  /** Its part in the default mix, which is 1 unless it is given. It is 0 for a slip that no person makes. */
  weight?: number;
  /** The forms that read like a person's mistake. The default mix takes the others last. By default all do. */
  likelyForms?: string[];
  /** Whether it leaves something out. Its copies in the function then go too, and so does whatever only it used. */
  isOmission?: boolean;
  /** Whether it breaks the contract of equality and hashing, which one generic test can check for any class. */
  isOfEquality?: boolean;
  /** Whether a test's failure can be this sort of bug at work. By default any can. */
  fits?(failure: TestFailure): boolean;
  /** Whether the bug is itself a change to a public signature. */
  changesApi?: boolean;
  /** Finds all the ways to put such a bug into a clean file. */
  mutations(dialect: Dialect): Mutation[];
}

export const isNullFailure = ({ cause }: TestFailure): boolean => cause === "null";
