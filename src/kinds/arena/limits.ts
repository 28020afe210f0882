import { MiB } from "../../support/units.js";

export const LIMITS = {
  /** New inputs that one call of a tool runs. */
  inputsInCall: 1000,
  /** In a submission, beside those of the baseline. */
  inputs: 20_000,
  bytes: 256 * MiB,
  /** That an agent reports. */
  findings: 100,
  descriptionCharacters: 4000,
};
