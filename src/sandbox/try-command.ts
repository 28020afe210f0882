import type { Context } from "../core/context.js";
import type { Command } from "../core/sandbox.js";
import { BranchmarkError } from "../support/errors.js";
import { lastLines } from "../support/text.js";
import { GiB } from "../support/units.js";
import { exec, succeeded } from "./exec.js";

const LIMITS = { wallSeconds: 300, memoryBytes: 2 * GiB, processes: 64, fileBytes: GiB };
const SHOWN_LINES = 8;

/** Runs a short command for one of `doctor`'s checks, and returns what it printed. If it fails, the error says `problem`. */
export async function tryInSandbox(
  { sandbox, signal }: Context,
  command: Omit<Command, "limits">,
  problem: string,
): Promise<string> {
  const result = await exec(sandbox, { ...command, limits: LIMITS, signal });
  if (succeeded(result)) return result.stdout.text.trim();
  throw new BranchmarkError(`${problem}:\n${lastLines(result.stdout.text + result.stderr.text, SHOWN_LINES)}`);
}
