import type { Project, Variant } from "../../../../execution/project.js";
import { WitnessDrop } from "../drop.js";
import { type Exposure, newFailures, selectionOf } from "../exposure.js";
import type { Setup } from "../setup.js";
import type { TracedFile } from "../traced-file.js";

/**
 * An agent can change what a test sees without changing a function that it enters, as by adding an override or
 * rebinding a constant. So this runs all the other test files, and returns those to hide. It throws `WitnessDrop` if
 * the fixed twin breaks one.
 */
export async function distantFiles(
  { project, trace }: Pick<Setup, "project" | "trace">,
  { exposure, fixed }: { exposure: Pick<Exposure, "buggy" | "reach">; fixed: Variant },
): Promise<string[]> {
  const found: string[] = [];
  for (const file of trace.files) {
    if (exposure.reach.includes(file)) continue;
    found.push(...(await failingFiles(project, exposure.buggy, file)));
    if (await breaks(project, fixed, file)) throw new WitnessDrop("breaks-fixed-twin");
  }
  return found;
}

/** Runs a test file. If it fails, returns it and the files that declare its failing tests. */
export async function failingFiles(project: Project, variant: Variant, file: TracedFile): Promise<string[]> {
  const run = await project.run(variant, selectionOf([file]));
  if (run.ended !== "finished") return [file.path];
  return newFailures(run, [file]).flatMap(({ declaredIn }) => [file.path, ...declaredIn]);
}

async function breaks(project: Project, fixed: Variant, file: TracedFile): Promise<boolean> {
  const failsOn = async (variant: Variant): Promise<boolean> => (await failingFiles(project, variant, file)).length > 0;
  if (fixed.edits.size === 0 || !(await failsOn(fixed))) return false;
  // The test may be flaky, which is not the agent's doing.
  const clean = await project.build(new Map());
  return !("diagnostics" in clean) && !(await failsOn(clean));
}
