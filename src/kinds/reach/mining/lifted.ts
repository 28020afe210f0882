import { activity, type Context } from "../../../core/context.js";
import type { NativeTarget } from "../../../core/target.js";
import type { ProgramMap } from "../../../execution/native/coverage/program-map.js";
import { listTree } from "../../../support/tree.js";
import { buildTarget } from "../../../targets/build.js";
import { inView } from "../../../targets/source-view.js";
import { COVERAGE } from "../../../targets/variants.js";
import { searchByCoverage } from "../../lifting/search.js";
import { readSourceFiles } from "../../lifting/source-files.js";

/**
 * The inputs inside the tests and docs that an agent sees. A build may remove its tests, so that what they take can be
 * asked. The program's own code is not searched: to find the constant that a branch needs is the task.
 */
export async function inputsInsideFiles(context: Context, target: NativeTarget, map: ProgramMap): Promise<Buffer[]> {
  const { view } = await buildTarget(context, target, COVERAGE);
  const shown = new Set(listTree(view).map(({ path }) => path));
  const compiled = new Set([...map.functions.values()].map(({ site }) => site.file));
  const files = await readSourceFiles(context, target);
  const searched = files.filter(({ path }) => shown.has(inView(target, path)) && !compiled.has(path));
  const lifted = await activity(context, `Lifting inputs from the source of ${target.name}`, () =>
    searchByCoverage(context, target, searched, 0),
  );
  return lifted.map(({ text }) => Buffer.from(text, "latin1"));
}
