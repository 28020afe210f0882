import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { TRIES_WHILE_KILLED } from "../../execution/faults/killed.js";
import { describeEnding, type Executed, succeeded, wasKilled } from "../../sandbox/exec.js";
import { throwIfCancelled } from "../../support/errors.js";
import { writeReadable } from "../../support/files.js";
import { packageFile } from "../../support/package-files.js";
import { lastLines } from "../../support/text.js";
import { formatSize, GiB, MiB } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { readableFolders } from "../materials.js";
import { createWorkspace, execInWorkspace } from "../workspace.js";
import { SCRIPT_FILE } from "./submission.js";

export const SCRIPT_SEEDS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
export const SCRIPT_LIMITS = { cpuSeconds: 5, wallSeconds: 60, memoryBytes: GiB, processes: 32, fileBytes: 64 * MiB };

export type Generated = { input: Buffer } | { problem: string };

interface ScriptRun {
  script: Uint8Array;
  seed: number;
  signal: AbortSignal;
}

/** Gives the input that a submitted script makes from one seed. */
export async function generate(
  context: Context,
  target: Target,
  script: Uint8Array,
  seed: number,
  signal: AbortSignal,
): Promise<Generated> {
  const run = (): Promise<Executed> => runScript(context, target, { script, seed, signal });
  let result = await run();
  // The machine kills a process when it is short of memory. A script that kills itself does so every time.
  const wasKilledFromOutside = (): boolean => result.ended === "exited" && wasKilled(result);
  for (let tries = 1; tries < TRIES_WHILE_KILLED && wasKilledFromOutside(); tries++) result = await run();
  if (!succeeded(result))
    return { problem: `${SCRIPT_FILE} ${describeEnding(result)}. ${lastLines(result.stderr.text, 3)}`.trim() };
  if (result.stdout.omitted > 0) return { problem: `generate_buf() returned more than ${formatSize(MAX_INPUT_BYTES)}` };
  return { input: result.stdout.bytes };
}

/** Runs the script in a new workspace that holds the task's files and nothing of the agent's. */
function runScript(context: Context, target: Target, { script, seed, signal }: ScriptRun): Promise<Executed> {
  return context.cache.withScratch(async (dir) => {
    const workspace = await createWorkspace(dir, await readableFolders(context, target));
    await writeReadable(join(workspace.dir, SCRIPT_FILE), script);
    const launcher = await readFile(packageFile("runtime/python/generate.py"), "utf8");
    const result = await execInWorkspace(context, workspace, {
      argv: ["python3", "-B", "-c", launcher, SCRIPT_FILE, String(seed)],
      env: { PYTHONHASHSEED: String(seed) },
      limits: SCRIPT_LIMITS,
      outputBytes: MAX_INPUT_BYTES,
      signal,
    });
    throwIfCancelled(signal);
    return result;
  });
}
