import { hiddenTests } from "../materials.js";
import { referenceProblem } from "../reference.js";
import type { Transformed } from "./author.js";
import { limitsFor } from "./options.js";
import type { Witness } from "./witness.js";
import { Dropped, type Workshop } from "./workshop.js";

/** Runs the reference as a submission, in a new process and on the twins that grading uses. */
export async function confirm(
  { project, options }: Workshop,
  { file }: Witness,
  { exposure, fixed }: Pick<Transformed, "exposure" | "fixed">,
  exposing: string[],
): Promise<void> {
  const hidden = hiddenTests(project, exposing);
  const setup = { buggy: exposure.buggy, fixed, hidden, testFile: file.path, limits: limitsFor(options.testTime) };
  const problem = await referenceProblem(project, setup, "watched");
  if (problem) throw new Dropped(problem.reason, problem.detail);
}
