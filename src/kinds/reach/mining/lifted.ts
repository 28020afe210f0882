import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { coverageOf } from "../../../languages/registry.js";
import { digestOf } from "../../../support/hash.js";
import { packageVersion } from "../../../support/package-files.js";
import { StoredFormat } from "../../../support/stored.js";
import { bytesOf } from "../../../support/text.js";
import { listTree } from "../../../support/tree.js";
import { inView } from "../../../targets/source-view.js";
import { withExecutor } from "../../coverage.js";
import { searchByCoverage } from "../../lifting/search.js";
import { readSourceFiles, type SourceFile } from "../../lifting/source-files.js";

const FILE = "raised.json";
const format = new StoredFormat("reach-lifted", 1, z.object({ counters: z.array(z.int()) }));

/** The counters that the inputs inside tests and docs raise. The search can take minutes, so it is kept in the cache. */
export async function raisedByLifted(context: Context, target: Target): Promise<number[]> {
  const build = await coverageOf(target).build(context);
  const key = digestOf([packageVersion(), target.digest, build.id]);
  const dir = await context.cache.entry("reach-lifted", key, (dir) =>
    activity(context, `Lifting inputs from the source of ${target.name}`, async () => {
      const lifted = await searchByCoverage(context, target, await searchedFiles(context, target), 0);
      const raised = new Set<number>();
      await withExecutor(context, target, {}, async (executor) => {
        for await (const [, result] of executor.runAll(lifted, ({ text }) => bytesOf(text))) {
          for (const counter of result?.indices ?? []) raised.add(counter);
        }
      });
      await format.write(join(dir, FILE), { counters: [...raised] });
    }),
  );
  return (await format.read(join(dir, FILE))).counters;
}

/**
 * Only what an agent sees counts: a build may remove its tests, so that what they take can be asked. The program's own
 * code is left out too, since finding the constant that a branch needs is the task.
 */
async function searchedFiles(context: Context, target: Target): Promise<SourceFile[]> {
  const { view } = await coverageOf(target).build(context);
  const shown = new Set(listTree(view).map(({ path }) => path));
  const { functions } = await coverageOf(target).programMap(context);
  const compiled = new Set([...functions.values()].map(({ site }) => site.file));
  const files = await readSourceFiles(context, target);
  return files.filter(({ path }) => shown.has(inView(target, path)) && !compiled.has(path));
}
