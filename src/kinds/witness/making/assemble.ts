import type { NewTask } from "../../../core/kind.js";
import { sum } from "../../../support/collections.js";
import { digestOf } from "../../../support/hash.js";
import { makePatch } from "../../../support/patch.js";
import { bytesOf } from "../../../support/text.js";
import { footprintOf } from "../footprint.js";
import { stepsOf } from "../steps.js";
import { answerOf, packAnswer, type WitnessTask } from "../task.js";
import { bucketOf } from "../taxonomy.js";
import type { BugMaker, Injected, PlannedTry, Transformed } from "./bug-maker.js";
import type { Candidate } from "./candidates.js";
import { confirm } from "./confirm.js";
import { WitnessDrop } from "./drop.js";
import { bugDigestOf } from "./duplicates.js";
import { copiesOfClean, exposingFiles } from "./hiding.js";
import { type Masked, maskOf } from "./masking.js";
import { limitsFor } from "./options.js";
import type { Setup } from "./setup.js";
import { replacing, textOf } from "./source.js";
import type { TestName } from "./witness.js";

/** Keeps a suite small enough to commit, and a patch or a context small enough to read. */
const MAX_TASK_BYTES = 20_000;
/** An agent's operators are wordier, and have been paid for by the time that the size is known. */
const MAX_AGENT_TASK_BYTES = 100_000;
/** A task's file also names its format and version. */
const HEADER_BYTES = 64;

/** The tasks of one bug, at one or more depths. */
export interface Family {
  tasks: NewTask<WitnessTask>[];
  witness: TestName;
}

/** Injects the bug, transforms it and confirms each result. Throws `WitnessDrop`. */
export async function assemble<C extends Candidate>(
  setup: Setup,
  maker: BugMaker<C>,
  planned: PlannedTry<C>,
): Promise<Family> {
  const injected = await maker.inject(planned);
  const { witness, suspects } = injected;
  const tasks: NewTask<WitnessTask>[] = [];
  for (const depth of planned.depths) {
    const transformed = await injected.extendTo(depth);
    const { exposure, decoys, distant = [] } = transformed;
    // A copy is known by the code around the changes, which the decoys' changes would dilute.
    const edits = replacing(injected.bug.source, decoys?.buggyWithout ?? exposure.twins.buggy);
    const copies = await copiesOfClean(setup, edits, witness.file.path);
    const exposing = [...new Set([...suspects, ...distant, ...copies, ...exposingFiles(exposure)])].sort();
    const masked = await maskOf(setup, { files: [injected.bug.source.path], ownTest: witness.file.path, exposing });
    const made = {
      task: taskOf(setup, injected, transformed, masked),
      secrets: secretsOf(setup, injected, transformed, masked),
    };
    checkSize(made);
    if (await setup.excludes?.(footprintOf(setup.project, made))) throw new WitnessDrop("excluded");
    await confirm(setup, witness, transformed, masked);
    tasks.push(made);
  }
  return { tasks, witness: { path: witness.file.path, test: witness.test } };
}

/** Decoys do not count, so that they cost no task. Throws `WitnessDrop`. */
export function checkSize({ task, secrets }: NewTask<WitnessTask>): void {
  const { bugPatch, withoutDecoys } = answerOf({ task, secrets });
  const secretBytes = sum([...secrets.values()].map(({ length }) => length)) - (withoutDecoys ? bugPatch.length : 0);
  const bytes = HEADER_BYTES + JSON.stringify(task, null, 2).length + secretBytes;
  if (bytes >= (task.injector ? MAX_AGENT_TASK_BYTES : MAX_TASK_BYTES)) throw new WitnessDrop("too-large");
}

function taskOf(
  { target, options }: Setup,
  { bug, bare, witness }: Injected,
  { exposure, operators, decoys, injector }: Transformed,
  { testPath }: Masked,
): WitnessTask {
  const { name, title, description, category } = bug.bugType;
  const isOwnBugType = options.specs.bugTypes.some((spec) => spec.bugType === name);
  const ownOperators = options.specs.operators
    .filter((spec) => operators.includes(spec.operator))
    .map((spec) => ({ name: spec.operator, title: spec.title }));
  const facts = {
    kind: "witness",
    target: target.name,
    proven: true,
    bugType: name,
    category,
    family: bug.family,
    bugDigest: bugDigestOf(bug.source.path, bytesOf(bare.twins.buggy)),
    depth: operators.length,
    operators,
    ...(decoys && { decoys: decoys.count }),
    file: bug.source.path,
    ...exposure.twins.location,
    location: options.location,
    contextLength: witness.context.length,
    bucket: bucketOf(witness.context.length),
    testPath,
    limits: limitsFor(options.testTime),
    ...(isOwnBugType && { ownBugType: { name, title, description } }),
    ...(ownOperators.length > 0 && { ownOperators }),
  };
  const digest = digestOf([facts, witness.file.path, bytesOf(exposure.twins.buggy).toString()]).slice(0, 6);
  return { id: `${bug.family}-d${operators.length}-${digest}`, ...facts, ...(injector && { injector }) };
}

function secretsOf(
  { project }: Setup,
  { bug: { source }, witness }: Injected,
  { exposure: { twins }, steps, decoys }: Transformed,
  { exposing, mask }: Masked,
): NewTask["secrets"] {
  const fromClean = (view: string): Uint8Array => makePatch(replacing(source, view), () => bytesOf(source.view));
  return packAnswer({
    bugPatch: fromClean(twins.buggy),
    withoutDecoys: decoys && fromClean(decoys.buggyWithout),
    fixPatch: makePatch(replacing(source, twins.fixed), () => bytesOf(twins.buggy)),
    test: witness.test,
    exposing,
    mask,
    context: witness.context.flatMap((index) => project.functions[index] ?? []),
    steps: stepsOf(textOf(source.view), steps.map(textOf)),
  });
}
