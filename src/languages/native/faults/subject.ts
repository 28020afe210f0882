import type { Context } from "../../../core/context.js";
import type { FaultRules } from "../../../core/faults.js";
import type { Calls, Edits, Subject } from "../../../execution/faults/contract.js";
import { inView, workspaceFolders } from "../../../targets/source-view.js";
import { buildTarget } from "../build/build.js";
import { withEdits } from "../build/edits.js";
import { startingInputs } from "../build/starting-inputs.js";
import { sanitized } from "../build/variants.js";
import type { NativeTarget } from "../definition.js";
import { readCalls } from "./calls.js";
import { explore, fuzzerFolder, huntFaults } from "./fuzzing.js";
import { ownersOf } from "./owners.js";
import { NativeRunner } from "./runner.js";

export async function nativeSubject(
  context: Context,
  given: NativeTarget,
  rules: FaultRules,
  edits: Edits,
): Promise<Subject> {
  const target = withEdits(given, edits);
  const variant = sanitized(rules);
  const build = await buildTarget(context, target, variant);
  const owners = await ownersOf(context, target, build);
  const inputs = await startingInputs(context, target, variant);
  const calls = (): Promise<Calls> =>
    context.shared(`calls ${target.digest}`, () => readCalls(context, target, build, owners));
  return {
    rules,
    folders: workspaceFolders(build.view, inputs.seedsDir),
    entry: inView(target, owners.entryFile),
    seeds: inputs.seeds,
    codeFiles: owners.codeFiles,
    runner: (options = {}) => new NativeRunner(context, { target, out: build.out, rules, owners, calls }, options),
    fuzzerFolder: () => fuzzerFolder(context, target, rules),
    hunt: (job) => huntFaults(context, target, rules, inputs, job),
    explore: (job) => explore(context, given, job),
  };
}
