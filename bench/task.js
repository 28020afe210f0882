import { join } from "node:path";
import { makeSuite } from "../dist/suites/make.js";
import { Suite } from "../dist/suites/suite.js";
import { loadTarget } from "../dist/targets/load.js";

/** One task of a catalog program. Its suite is kept in the cache. */
export async function taskOf(context, name, options) {
  const out = join(context.cache.dir, "bench", `${options.kind}-${(await loadTarget(context, name)).digest}`);
  await makeSuite(context, { ...options, targets: [name], out, count: 1 });
  const suite = await Suite.open(out);
  return suite.hold(context, (await suite.tasks())[0].id);
}
