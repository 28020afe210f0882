import { MiB } from "../../support/units.js";

export const LIMITS = {
  /** The new inputs that one call of a tool runs. */
  inputsInCall: 1000,
  /** The inputs in a submission and their size in all, not counting the baseline's. */
  inputs: 20_000,
  bytes: 256 * MiB,
  /** The findings that an agent may report. */
  findings: 100,
  descriptionCharacters: 4000,
};
