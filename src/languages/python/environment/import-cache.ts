import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { describeEnding, exec, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { readInside, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { lastLines } from "../../../support/text.js";
import { GiB, MiB } from "../../../support/units.js";

const PATH = "/import-cache";
const FILE = "cache";
const LIMITS = { wallSeconds: 600, memoryBytes: 4 * GiB, sparseMemory: true, processes: 64, fileBytes: 256 * MiB };

/** Has `argv` record what a runner's start works out each time. `mounts` hold Python and the packages, and no project. */
export async function importCache(context: Context, argv: string[], mounts: Mount[]): Promise<Mount> {
  const host = await context.cache.entry("runtimes", `imports-${digestOf([argv, mounts])}`, (dir) =>
    context.cache.withScratch(async (scratch) => {
      const result = await exec(context.sandbox, {
        argv,
        root: "agent",
        mounts: [...mounts, { host: scratch, path: PATH, writable: true }],
        limits: LIMITS,
        signal: context.signal,
      });
      throwIfCancelled(context.signal);
      const bytes = succeeded(result) && (await readInside(scratch, FILE, LIMITS.fileBytes));
      if (!bytes)
        throw new BranchmarkError(
          `Importing the runner ${describeEnding(result)}.\n${lastLines(result.stderr.text, 15)}`,
        );
      await writeReadable(join(dir, FILE), bytes);
    }),
  );
  return { host, path: PATH };
}
