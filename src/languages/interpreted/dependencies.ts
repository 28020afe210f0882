import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../../core/context.js";
import type { InterpretedTarget } from "../../core/target.js";
import { digestOf } from "../../support/hash.js";
import { copyTree, digestTree } from "../../support/tree.js";
import type { InterpretedManifest } from "../../targets/manifest.js";
import { npm } from "../javascript/npm.js";
import { pip } from "../python/pip.js";
import type { PackageManager, Places } from "./package-manager.js";

const managerOf = ({ language }: { language: string }): PackageManager => (language === "python" ? pip : npm);

/** The registry is asked once for each request, so that a target keeps its identity when a new version appears. */
export async function pinDependencies(
  context: Context,
  manifest: InterpretedManifest,
  places: Places,
  bundle: string,
): Promise<void> {
  const manager = managerOf(manifest);
  const request = await manager.request(context, manifest, places);
  const pins = await context.cache.entry("pins", digestOf(request), (dir) =>
    activity(context, `Pinning the dependencies of ${manifest.name}`, () => manager.pin(context, request, dir)),
  );
  await copyTree(pins, join(bundle, "dependencies"));
}

/** The folder of the target's installed packages. Targets with the same pins share it. */
export async function installDependencies(context: Context, target: InterpretedTarget): Promise<string> {
  const pins = join(target.bundle, "dependencies");
  const interpreter = target.language === "python" ? await realpath("/usr/bin/python3") : process.versions.modules;
  return context.cache.entry("dependencies", digestOf([digestTree(pins), interpreter, process.arch]), (dir) =>
    activity(context, `Installing the dependencies of ${target.name}`, () =>
      managerOf(target).install(context, pins, dir),
    ),
  );
}
