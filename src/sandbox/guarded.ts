import { join } from "node:path";
import type { Command, Ending, Sandbox, SandboxProcess } from "../core/sandbox.js";
import { type Cache, damageTo } from "../support/cache.js";
import { isInside } from "../support/files.js";
import { wasKilled } from "./exec.js";
import { ROOTS_AREA } from "./roots.js";

/**
 * Wraps a sandbox so that a damaged cache never passes for a command's result. The entries that a command mounts are
 * repaired before it starts. If one is damaged while it runs, the command is killed and its `ending` rejects.
 * `onKill` is called for each command that was ended by a kill that was not ours.
 */
export function guarded(sandbox: Sandbox, cache: Cache, onKill: () => void): Sandbox {
  async function spawn(command: Command): Promise<SandboxProcess> {
    const isMounted = (entry: string): boolean => {
      const isRoot = isInside(join(cache.dir, ROOTS_AREA), entry);
      return isRoot || (command.mounts ?? []).some(({ host }) => isInside(entry, host));
    };
    await cache.repair(isMounted);

    let damaged: string | undefined;
    let child: SandboxProcess | undefined;
    const stopListening = cache.onDamage((entry) => {
      if (!isMounted(entry)) return;
      damaged ??= entry;
      child?.kill();
    });
    const finish = async ({ ending }: SandboxProcess): Promise<Ending> => {
      await ending.catch(() => {});
      await cache.inspect().finally(stopListening);
      if (damaged !== undefined) throw damageTo(damaged);
      if (wasKilled(await ending)) onKill();
      return ending;
    };
    try {
      child = await sandbox.spawn(command);
    } catch (error) {
      stopListening();
      throw error;
    }
    if (damaged !== undefined) child.kill();
    const { stdin, stdout, stderr } = child;
    const kill = child.kill.bind(child);
    return { stdin, stdout, stderr, kill, unlinkedFiles: child.unlinkedFiles?.bind(child), ending: finish(child) };
  }
  return { name: sandbox.name, spawn };
}
