import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { filesIn } from "../copies/given.js";
import type { Workspace } from "../core/agent.js";
import type { GivenFile } from "../core/audit.js";
import type { LoadedTask } from "../core/kind.js";
import { kindNamed } from "../kinds/registry.js";
import { WORKSPACE } from "../kinds/workspace.js";
import { withEpisode } from "../suites/episodes.js";
import { groupBy } from "../support/collections.js";

const HISTORY = /(^|\/)\.(git|hg|svn)\//;

/** Shared folders belong to the cache and never change, so each is listed once. */
async function sharedFiles({ context }: LoadedTask, { shared }: Workspace): Promise<GivenFile[]> {
  const lists = shared.map(({ host, path }) =>
    context.shared(`given files ${path} ${host}`, async () => filesIn(host, posix.relative(WORKSPACE, path))),
  );
  return (await Promise.all(lists)).flat();
}

/** Describes each file that gives the task's answer away, in the workspace of any mode. */
export async function leaksOf(loaded: LoadedTask): Promise<string[]> {
  const { audit, modes } = kindNamed(loaded.task.kind);
  const answers = groupBy(await audit.answers(loaded), ([, bytes]) => bytes.length);
  // Every project has an empty file, so an empty answer would always seem leaked.
  answers.delete(0);
  const fixedCode = (await audit.fixedCode?.(loaded)) ?? [];
  // The finder needs the tar library, which other commands should not wait for.
  const { findCopies } = await import("../copies/finder.js");
  const leaks = new Set<string>();
  for (const [index, { name }] of modes.entries()) {
    await withEpisode(loaded, name, async ({ workspace }) => {
      const shared = await sharedFiles(loaded, workspace);
      const given = [...filesIn(workspace.dir), ...shared];
      const copies = findCopies(index === 0 ? fixedCode : [], given);
      for (const { path, host, size } of given) {
        const answer = answers.get(size)?.find(([, bytes]) => readFileSync(host).equals(bytes));
        const leak = answer ? `${path} is ${answer[0]}` : copies.get(path);
        if (leak) leaks.add(leak);
      }
      const history = given.find(({ path }) => HISTORY.test(path));
      if (history) leaks.add(`${history.path} is part of the source's history`);
      // The first mode has all the source and the seeds, and running them is slow.
      const giveaway = index === 0 && (await audit.giveaway?.(loaded, shared));
      if (giveaway) leaks.add(`${giveaway} passes as it is`);
    });
  }
  return [...leaks];
}
