import type { Variant } from "../../../execution/project.js";
import { hiddenTests } from "../materials.js";
import { referenceProblem } from "../reference.js";
import { WitnessDrop } from "./drop.js";
import type { BugRun } from "./exposure.js";
import { limitsFor } from "./options.js";
import type { Setup } from "./setup.js";
import type { Witness } from "./witness.js";

/**
 * The last check of a candidate: grades the project's own exposing test as if an agent had handed it in. That includes
 * the runs on watched code, so a test that only denies a result is refused too. Throws `WitnessDrop`.
 */
export async function confirm(
  { project, options }: Setup,
  witness: Witness,
  { exposure, fixed }: { exposure: BugRun; fixed: Variant },
  exposingTestFiles: string[],
): Promise<void> {
  const hidden = hiddenTests(project, exposingTestFiles);
  // The buggy twin was built when the bug was exposed.
  const stage = {
    buggy: exposure.buggy,
    fixed,
    hidden,
    testFile: witness.file.path,
    limits: limitsFor(options.testTime),
  };
  const problem = await referenceProblem(project, stage, "watched");
  if (problem) throw new WitnessDrop(problem.reason, problem.detail);
}
