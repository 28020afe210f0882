import { CommanderError } from "commander";
import { BranchmarkError, Interrupted, messageOf, systemCode, UsageError } from "../support/errors.js";
import { printable } from "../support/text.js";
import { createProgram } from "./program.js";

// A reader such as `head` may leave early, and that is no failure of ours.
process.stdout.on("error", (error) => {
  if (systemCode(error) !== "EPIPE") throw error;
});

const EXIT = { success: 0, failure: 1, usage: 2, interrupted: 130 };

/** Tells the user of an error, and returns the exit code for it. Commander has printed its own errors already. */
function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.usage;
  if (error instanceof Interrupted) {
    console.error("Interrupted. What was finished is kept, and the same command goes on from there.");
    return EXIT.interrupted;
  }
  const expected = error instanceof BranchmarkError || systemCode(error) !== undefined;
  const debugging = Boolean(process.env.BRANCHMARK_DEBUG);
  const detail = debugging && error instanceof Error ? error.stack : messageOf(error);
  console.error(printable(`branchmark: ${detail}`));
  if (!expected && !debugging)
    console.error("This is a bug in Branchmark. BRANCHMARK_DEBUG=1 shows where it happened.");
  return error instanceof UsageError ? EXIT.usage : EXIT.failure;
}

await createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = reportError(error);
  });
