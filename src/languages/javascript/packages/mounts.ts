import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { BranchmarkError } from "../../../support/errors.js";
import type { InterpretedTarget } from "../../interpreted/definition.js";
import { installDependencies } from "../../interpreted/dependencies.js";
import { npm } from "../npm.js";
import { BY_FOLDER, membersWithPackages, readPinnedTree } from "./installing.js";
import { OWN_PACKAGES } from "./own-packages.js";

/** The `node_modules` folders inside the project, from its root. */
export function mountPointsOf(bundle: string): string[] {
  const pins = join(bundle, "dependencies");
  if (!existsSync(join(pins, OWN_PACKAGES))) return [];
  return [".", ...membersWithPackages(readPinnedTree(pins))].map((folder) => posix.join(folder, "node_modules"));
}

/** The installed packages, for a sandbox that has the project at `/project`. They must be mounted after it. */
export async function packageMounts(context: Context, target: InterpretedTarget): Promise<Mount[]> {
  // A suite may be anybody's. Installing checks the paths in its pins, and `projectTree` those in its definition.
  const paths = mountPointsOf(target.bundle);
  const unlisted = paths.find((path) => !target.project.mountPoints?.includes(path));
  if (unlisted)
    throw new BranchmarkError(`${target.name} has packages for ${unlisted}, which is no mount point of it.`);
  const installed = await installDependencies(context, npm, target);
  const inProject = paths.map((path) => ({
    host: join(installed, BY_FOLDER, path),
    path: `/project/${path}`,
  }));
  return [{ host: installed, path: "/node_modules" }, ...inProject];
}
