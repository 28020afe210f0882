import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { languageOf } from "../../languages/registry.js";
import { Cache } from "../../support/cache.js";
import { Sharing } from "../../support/sharing.js";
import { obtainSource } from "../../targets/source.js";

/**
 * The areas of the cache that a task carries. A container without a network cannot repeat a download, and it repeats a
 * build only if its compiler differs.
 */
const CARRIED = new Set(["sources", "dependencies", "builds"]);

class RecordingCache extends Cache {
  readonly used = new Set<string>();

  override entry(area: string, key: string, fill: (dir: string) => Promise<void>): Promise<string> {
    if (CARRIED.has(area)) this.used.add(join(area, key));
    return super.entry(area, key, fill);
  }
}

/**
 * Does `work` on a task of `target`, and returns the folders of the cache that the task must carry, from the cache's
 * root.
 */
export async function recordCacheUse(
  outer: Context,
  target: Target,
  work: (context: Context) => Promise<void>,
): Promise<string[]> {
  const cache = new RecordingCache(outer.cache.dir, outer.signal);
  const sharing = new Sharing();
  const context = { ...outer, cache, shared: sharing.shared };
  try {
    await work(context);
    // What is built already does not ask for what it was built from.
    await obtainSource(context, target);
    const otherPaths = (await languageOf(target).fetchForExport?.(context, target)) ?? [];
    return [...cache.used, ...otherPaths].sort();
  } finally {
    await sharing.close().finally(() => cache.close());
  }
}
