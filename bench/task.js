import { join } from "node:path";
import { loadTarget } from "../dist/loading/load.js";
import { makeSuite } from "../dist/suites/make.js";
import { Suite } from "../dist/suites/suite.js";

/** A suite with one task of a catalog program. It is kept in the cache. */
export async function suiteOf(context, name, options) {
  const out = join(context.cache.dir, "bench", `${options.kind}-${(await loadTarget(context, name)).digest}`);
  await makeSuite(context, { ...options, targets: [name], out, count: 1 });
  return Suite.open(out);
}

export async function taskOf(context, name, options) {
  const suite = await suiteOf(context, name, options);
  return suite.load(context, (await suite.tasks())[0].id);
}
