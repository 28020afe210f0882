import { hiddenTests } from "../materials.js";
import { referenceProblem } from "../reference.js";
import type { Transformed } from "./bug-maker.js";
import { WitnessDrop } from "./drop.js";
import { limitsFor } from "./options.js";
import type { Setup } from "./setup.js";
import type { Witness } from "./witness.js";

/** Runs the reference as a submission, in a new process and on the twins that grading uses. Throws `WitnessDrop`. */
export async function confirm(
  { project, options }: Setup,
  { file }: Witness,
  { exposure, fixed }: Pick<Transformed, "exposure" | "fixed">,
  exposing: string[],
): Promise<void> {
  const hidden = hiddenTests(project, exposing);
  const stage = { buggy: exposure.buggy, fixed, hidden, testFile: file.path, limits: limitsFor(options.testTime) };
  const problem = await referenceProblem(project, stage, "watched");
  if (problem) throw new WitnessDrop(problem.reason, problem.detail);
}
