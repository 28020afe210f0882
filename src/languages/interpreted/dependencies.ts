import { join } from "node:path";
import { activity, type Context } from "../../core/context.js";
import { digestOf } from "../../support/hash.js";
import { copyTree, digestTree } from "../../support/tree.js";
import type { InterpretedTarget } from "./definition.js";
import type { InterpretedManifest } from "./manifest.js";
import type { PackageManager, Places } from "./package-manager.js";

/** The registry is asked once for each request, so that a target keeps its identity when a new version appears. */
export async function pinDependencies(
  context: Context,
  manager: PackageManager,
  manifest: InterpretedManifest,
  places: Places,
  bundle: string,
): Promise<void> {
  const request = await manager.request(context, manifest, places);
  const pins = await context.cache.entry("pins", digestOf(request), (dir) =>
    activity(context, `Pinning the dependencies of ${manifest.name}`, () => manager.pin(context, request, dir)),
  );
  await copyTree(pins, join(bundle, "dependencies"));
}

/** The folder of the target's installed packages. Targets with the same pins share it. */
export async function installDependencies(
  context: Context,
  manager: PackageManager,
  target: InterpretedTarget,
): Promise<string> {
  const pins = join(target.bundle, "dependencies");
  const key = digestOf([digestTree(pins), await manager.interpreterId(), process.arch]);
  return context.cache.entry("dependencies", key, (dir) =>
    activity(context, `Installing the dependencies of ${target.name}`, () => manager.install(context, pins, dir)),
  );
}
