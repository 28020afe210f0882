import { BranchmarkError } from "../../support/errors.js";

/** A run that was killed from outside gives no verdict on its input, so it is tried up to this many times. */
export const TRIES_WHILE_KILLED = 3;

export const killedFromOutside = (target: string, cause: string): BranchmarkError =>
  new BranchmarkError(
    `A run of ${target} was ended from outside each time that it was tried, by ${cause}, so it has no verdict. The machine may be short of memory.`,
  );
