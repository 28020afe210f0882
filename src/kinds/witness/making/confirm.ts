import type { Variant } from "../../../execution/project.js";
import { hiddenFiles } from "../hidden.js";
import { referenceOf } from "../materials.js";
import { referenceProblem } from "../reference.js";
import { canBeSubmitted } from "../submission.js";
import type { Answer } from "../task.js";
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
  answer: Pick<Answer, "exposing" | "mask">,
): Promise<void> {
  const hidden = hiddenFiles(project, answer);
  if (!canBeSubmitted(referenceOf(project, witness.file.path, hidden))) throw new WitnessDrop("too-large");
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
