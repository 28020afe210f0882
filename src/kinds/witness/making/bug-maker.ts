import type { Variant } from "../../../execution/project.js";
import type { Injector } from "../task.js";
import type { Bucket } from "../taxonomy.js";
import type { Bug, Candidate, Survey } from "./candidates.js";
import type { Exposure } from "./exposure.js";
import type { TestName, Witness } from "./witness.js";

/** One try at a candidate. */
export interface PlannedTry<C extends Candidate = Candidate> {
  candidate: C;
  /** The depths to make, in ascending order. Either all of them are made, or none is. */
  depths: number[];
  /** The buckets that are allowed, with the most wanted first. */
  buckets: Bucket[];
  /** Whether the rules pass the bug over if most of the tests that reach it fail. */
  wantsRare?: boolean;
  /** The test that the family's other tasks were made with. */
  earlierWitness?: TestName;
}

/** A bug without operators, and what is the same at all its depths. */
export interface Injected {
  bug: Bug;
  /** How the tests fail before any operator is applied. */
  bare: Exposure;
  witness: Witness;
  /** The test files that are hidden at every depth. */
  suspects: string[];
}

/** A bug with operators around it, both of whose twins have been built and tested. */
export interface Transformed {
  exposure: Exposure;
  fixed: Variant;
  operators: string[];
  /** A byte view of the buggy twin after each operator. */
  steps: string[];
  /** How many other functions got the operators too, and a byte view of the buggy twin before that. */
  decoys?: { count: number; buggyWithout: string };
  /** Test files that expose the bug, though they enter no changed function. */
  distant?: string[];
  injector?: Injector;
}

export interface ExtendableBug extends Injected {
  /** Applies operators until there are `depth`, going on from the last call's result. Throws `WitnessDrop`. */
  extendTo(depth: number): Promise<Transformed>;
}

/** Writes the bugs and applies the operators. It is either a language's rules or an agent. */
export interface BugMaker<C extends Candidate = Candidate> {
  survey(): Survey<C>;
  /** Throws `WitnessDrop`. */
  inject(planned: PlannedTry<C>): Promise<ExtendableBug>;
  /** A bug type is given up once so many of its candidates in a row gave no task. */
  maxDropsInARow: number;
}
