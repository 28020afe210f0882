import { constants, lstatSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { activity } from "../../core/context.js";
import { containerOf } from "../../languages/registry.js";
import { engineOf, type Image } from "../../sandbox/container/engine.js";
import { writeReadable } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import { withLock } from "../../support/lock.js";
import { copyTree, listTree } from "../../support/tree.js";
import { WORKSPACE } from "../workspace.js";
import type { LoadedHarborTask } from "./task.js";

/** A task's image, and the one folder of it that an agent can change. */
export interface Environment {
  image: string;
  env: Record<string, string>;
  cwd: string;
  folder: string;
  /** That folder as the image has it, on the host. It must not be changed. */
  pristine: string;
}

export async function environmentOf(loaded: LoadedHarborTask): Promise<Environment> {
  const { context, task } = loaded;
  const { id, env, workdir } = await imageOf(loaded);
  const cwd = task.workdir ?? workdir;
  const usesWorkspace = ["/", "/tmp"].includes(cwd) || task.instruction.includes(`${WORKSPACE}/`);
  const folder = usesWorkspace ? WORKSPACE : cwd;
  const pristine = await context.cache.entry("workspaces", digestOf([id, folder]), (dir) =>
    context.cache.withScratch(async (scratch) => {
      await (await engineOf(context)).copyOut(id, folder, scratch);
      // What the image keeps from ordinary users may be an answer.
      const isWorldReadable = ({ path }: { path: string }): boolean =>
        (lstatSync(join(scratch, path)).mode & constants.S_IROTH) !== 0;
      await copyTree(scratch, dir, listTree(scratch, isWorldReadable));
    }),
  );
  return { image: id, env: { ...env, ...task.env }, cwd, folder, pristine };
}

function imageOf({ context, target }: LoadedHarborTask): Promise<Image> {
  const tag = `localhost/branchmark-task:${target.buildDigest.slice(0, 32)}`;
  const build = async (dir: string): Promise<Image> => {
    const { prebuiltImage } = containerOf(target);
    if (prebuiltImage) await writeReadable(join(dir, "Dockerfile"), `FROM ${prebuiltImage}\n`);
    else await copyTree(join(target.bundle, "source"), dir);
    const files = new Set(listTree(dir).flatMap(({ path, type }) => (type === "file" ? [path] : [])));
    for (const name of target.executables) {
      const path = name.replace(/^source\//, "");
      if (files.has(path)) await chmod(join(dir, path), 0o755);
    }
    const engine = await engineOf(context);
    return engine.build(tag, dir, ["--file", join(dir, "Dockerfile")], context.signal);
  };
  return context.shared(`image ${tag}`, () =>
    withLock(join(context.cache.dir, "locks", `image-${target.buildDigest}`), context.signal, async () => {
      const known = await (await engineOf(context)).findImage(tag);
      return known ?? activity(context, `Building the image of ${target.name}`, () => context.cache.withScratch(build));
    }),
  );
}
