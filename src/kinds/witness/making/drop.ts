import { Drop } from "../../making/drop.js";
import type { UndoProblem } from "../../making/history/undo.js";

type Reason =
  | "compile-error"
  | "changes-api"
  | "hangs"
  | "crashes"
  | "not-exposed"
  | "wrong-failure"
  | "too-easy"
  | "common"
  | "no-stable-test"
  | "other-bucket"
  | "too-slow"
  | "breaks-fixed-twin"
  | "no-operator"
  | "too-large"
  | "unconfirmed"
  | "weak-test"
  | "has-copy"
  | "duplicate"
  | "excluded";

/** Only a commit is dropped for these. */
type HistoryReason = UndoProblem | "no-function" | "no-description";

/** Only an agent's work is dropped for these. */
type AgentReason =
  | "declined"
  | "no-change"
  | "formatting-only"
  | "edits-tests"
  | "edits-other-files"
  | "wrong-place"
  | "wrong-type"
  | "gives-away"
  | "twins-drift"
  | "changes-failure";

/** An injecting agent is shown the `detail`, and the reason's line in `prompts/inject/reasons.yaml`. */
export class WitnessDrop extends Drop<Reason | HistoryReason | AgentReason> {}
