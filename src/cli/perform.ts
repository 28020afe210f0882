import type { Command } from "commander";
import { Branchmark } from "../branchmark.js";
import type { ContextOptions } from "../context.js";
import { Interrupted } from "../support/errors.js";
import { printable } from "../support/text.js";
import { consent } from "./consent.js";
import { createDisplay } from "./progress.js";

type GlobalOptions = { json?: boolean; install?: boolean } & Pick<ContextOptions, "sandbox" | "toolchain">;

export interface Result {
  json: unknown;
  text: string;
  failed?: boolean;
}

/** npm and the terminal both deliver one Ctrl-C, so signals within this time of the first count as the same one. */
const SAME_SIGNAL_MS = 1000;

/**
 * Gives a command the library, progress and Ctrl-C, and prints its result, if any. With `installs`, missing packages
 * are installed where there is no terminal to ask on. Where a protocol `ownsStdio`, nothing is asked and the result
 * goes to stderr.
 */
export async function perform(
  command: Command,
  work: (branchmark: Branchmark) => Promise<Result | undefined>,
  { installs = false, ownsStdio = false } = {},
): Promise<void> {
  const { json, install, sandbox, toolchain } = command.optsWithGlobals<GlobalOptions>();
  const display = createDisplay();
  const cancel = new AbortController();
  // The first signal cancels the work. A later one ends the process at once, and the sandboxes die with it.
  const interrupt = (): void => {
    cancel.abort();
    setTimeout(() => process.off("SIGINT", interrupt).off("SIGTERM", interrupt), SAME_SIGNAL_MS).unref();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  const branchmark = new Branchmark({
    sandbox,
    toolchain,
    signal: cancel.signal,
    onProgress: display.show,
    async install(packages) {
      display.clear();
      if (install) return true;
      if (ownsStdio) return false;
      return consent(packages, installs);
    },
  });
  try {
    const result = await work(branchmark).finally(() => branchmark.close().finally(display.clear));
    if (!result) return;
    // JSON.stringify leaves C1 controls raw, and printable spells them in a way that is still JSON.
    const text = printable(json ? JSON.stringify(result.json, null, 2) : result.text);
    if (ownsStdio) console.error(text);
    else console.log(text);
    if (result.failed) process.exitCode = 1;
  } catch (error) {
    throw cancel.signal.aborted ? new Interrupted("Interrupted.") : error;
  }
}
