import { join } from "node:path";
import type { Files } from "../../core/task.js";
import { engineOf } from "../../sandbox/container/engine.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { makeDir, writeReadable } from "../../support/files.js";
import { template } from "../../support/package-files.js";
import { lastLines } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { environmentOf } from "./environment.js";
import { withLink } from "./network/link.js";
import type { Network } from "./network/policy.js";
import { unpackChanges } from "./submission.js";
import type { LoadedHarborTask } from "./task.js";

const PROCESSES = 4096;

/** The script gave no result. That can be the fault of the task, the machine or the submission. */
export class ScriptFailure extends BranchmarkError {
  /** As in a `ScriptRun`. */
  unreachable: string[] = [];
}

/** A task's verifier or its solution. */
export interface Script {
  /** Such as `tests/test.sh`. The script's folder is put at the container's root, as Harbor does. */
  path: string;
  files: Files;
  executables: string[];
  env: Record<string, string>;
  seconds: number;
  network?: Network;
  signal?: AbortSignal;
}

export interface ScriptRun {
  /** The end of what it printed. */
  printed: string;
  /** The hosts that it may reach and that gave no answer, each with the cause. */
  unreachable: string[];
}

/**
 * Runs a script as root in a new container of the task's image, with nothing of the host, after a submission's
 * `changes`. `read` gets a host copy of the folder `wanted`.
 */
export async function runScript<T>(
  loaded: LoadedHarborTask,
  script: Script,
  changes: Files,
  wanted: string,
  read: (dir: string, run: ScriptRun) => Promise<T>,
): Promise<T> {
  const { context, task } = loaded;
  const engine = await engineOf(context);
  const { image, env, cwd, folder } = await environmentOf(loaded);
  return context.cache.withScratch(async (scratch) => {
    const stage = join(scratch, "stage");
    const result = join(scratch, "result");
    const [scriptFolder = ""] = script.path.split("/");
    for (const [name, bytes] of script.files) {
      const isRun = script.executables.includes(name) || join(scriptFolder, name) === script.path;
      await writeReadable(join(stage, ".branchmark/script", name), bytes, isRun ? 0o755 : 0o644);
    }
    const removed = await unpackChanges(changes, await makeDir(join(stage, ".branchmark/changes")));
    await writeReadable(join(stage, ".branchmark/removed"), removed.map((path) => `${path}\0`).join(""));
    const options = [
      ...["--user", "0:0", "--workdir", "/", "--entrypoint", "/bin/bash"],
      // Without cgroups of its own, a rootless engine can refuse these.
      ...(engine.rootless ? [] : ["--memory", String(task.memoryBytes), "--pids-limit", String(PROCESSES)]),
      ...Object.entries({ ...env, ...script.env }).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
    ];
    const command = ["-c", template("runtime/harbor/run-script.sh"), "bash", folder, cwd, `/${script.path}`];
    const runIn = async (container: string): Promise<string> => {
      await engine.runOrThrow("copy files into a container", ["cp", `${stage}/.`, `${container}:/`]);
      const deadline = AbortSignal.timeout(Math.ceil(script.seconds * 1000));
      const cancelled = AbortSignal.any([context.signal, ...(script.signal ? [script.signal] : [])]);
      const signal = AbortSignal.any([cancelled, deadline]);
      const ended = await engine.run(["start", "--attach", container], { signal }).catch((error: unknown) => {
        throwIfCancelled(cancelled);
        if (!deadline.aborted) throw error;
        throw new ScriptFailure(`${script.path} ran for more than ${formatDuration(script.seconds)}.`);
      });
      if (ended.code !== 0)
        throw new ScriptFailure(`${script.path} could not be run in its image: ${lastLines(ended.stderr, 5)}`);
      await engine.copyFrom(container, wanted, result);
      return ended.stdout;
    };
    return withLink(context, script.network, async (link) => {
      try {
        const printed = await engine.withContainer([...options, ...link.options, image, ...command], runIn);
        return await read(result, { printed, unreachable: link.failures() });
      } catch (error) {
        if (error instanceof ScriptFailure) error.unreachable = link.failures();
        throw error;
      }
    });
  });
}
