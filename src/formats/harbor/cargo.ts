import { join } from "node:path";
import type { Context } from "../../core/context.js";
import { isInterpreted, type Target } from "../../core/target.js";
import { installDependencies } from "../../languages/interpreted/dependencies.js";
import { fetchArtifacts, jarEntry } from "../../languages/java/build/artifacts.js";
import { JAZZER, JAZZER_API } from "../../languages/java/build/jazzer.js";
import { ASM } from "../../languages/java/testing/runtime.js";
import { Cache } from "../../support/cache.js";
import { Sharing } from "../../support/sharing.js";
import { obtainSource } from "../../targets/source.js";

/** Downloads, which a container without a network cannot repeat, and builds, which it repeats only if its compiler differs. */
const CARRIED = new Set(["sources", "dependencies", "builds"]);

class RecordingCache extends Cache {
  readonly used = new Set<string>();

  override entry(area: string, key: string, fill: (dir: string) => Promise<void>): Promise<string> {
    if (CARRIED.has(area)) this.used.add(join(area, key));
    return super.entry(area, key, fill);
  }
}

/** Does `work` on a task of `target`, and returns the folders of the cache that the task must carry, from the cache's root. */
export async function recordCargo(
  outer: Context,
  target: Target,
  work: (context: Context) => Promise<void>,
): Promise<string[]> {
  const [cache, sharing] = [new RecordingCache(outer.cache.dir, outer.signal), new Sharing()];
  const context = { ...outer, cache, shared: sharing.shared };
  try {
    await work(context);
    // What is built already does not ask for what it was built from.
    await obtainSource(context, target);
    if (isInterpreted(target)) await installDependencies(context, target);
    return [...cache.used, ...(await jarsOf(context, target))].sort();
  } finally {
    await sharing.close().finally(() => cache.close());
  }
}

async function jarsOf(context: Context, target: Target): Promise<string[]> {
  if (target.language !== "java") return [];
  const jars = [
    ...target.project.libraries.flatMap(({ coordinate, sha256 }) => (coordinate ? [{ coordinate, sha256 }] : [])),
    ...ASM,
    ...(target.harness ? [JAZZER, JAZZER_API] : []),
  ];
  await fetchArtifacts(context, jars);
  return [...new Set(jars.map(jarEntry))];
}
