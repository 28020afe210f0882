import type { Candidates, OperatorJob } from "../contract.js";
import type { Draft } from "../refactor/draft.js";

/** A refactoring of the code around a bug. It must not change what either twin does. */
export interface Operator {
  /** Users give it to `--operators`, and tasks store it. */
  name: string;
  /** It is shown in briefs and reports. */
  title: string;
  /** Ways to apply the operator, the best first. */
  candidates(draft: Draft, job: OperatorJob): Candidates;
}
