import type { NewTask } from "../../../core/kind.js";
import { sum } from "../../../support/collections.js";
import { digestOf } from "../../../support/hash.js";
import { makePatch } from "../../../support/patch.js";
import { footprintOf } from "../footprint.js";
import { stepsOf } from "../steps.js";
import { packAnswer, type WitnessTask } from "../task.js";
import { bucketOf } from "../taxonomy.js";
import type { Author, Injected, Order, Transformed } from "./author.js";
import type { Opening } from "./candidates.js";
import { confirm } from "./confirm.js";
import { bugDigestOf } from "./duplicates.js";
import { copiesOfClean, exposingFiles } from "./hiding.js";
import { limitsFor } from "./options.js";
import type { TestName } from "./witness.js";
import { Dropped, type Workshop } from "./workshop.js";

/** Keeps a suite small enough to commit, and a patch or a context small enough to read. */
const MAX_TASK_BYTES = 20_000;
/** An agent's operators are wordier, and have been paid for by then. */
const MAX_AGENT_TASK_BYTES = 100_000;
const HEADER_BYTES = 64;

export interface Family {
  tasks: NewTask<WitnessTask>[];
  witness: TestName;
}

/** Injects the bug, transforms it and confirms each result. Throws `Dropped`. */
export async function assemble<O extends Opening>(shop: Workshop, author: Author<O>, order: Order<O>): Promise<Family> {
  const lineage = await author.inject(order);
  const { witness, suspects } = lineage;
  const tasks: NewTask<WitnessTask>[] = [];
  for (const depth of order.depths) {
    const transformed = await lineage.extendTo(depth);
    const { exposure, distant = [] } = transformed;
    const copies = await copiesOfClean(shop, exposure.buggy.edits, witness.file.path);
    const exposing = [...new Set([...suspects, ...distant, ...copies, ...exposingFiles(exposure)])].sort();
    const made = describe(shop, lineage, transformed, exposing);
    if (storedBytes(made) >= (transformed.injector ? MAX_AGENT_TASK_BYTES : MAX_TASK_BYTES))
      throw new Dropped("too-large");
    if (await shop.excludes?.(footprintOf(shop.project, made))) throw new Dropped("excluded");
    await confirm(shop, witness, transformed, exposing);
    tasks.push(made);
  }
  return { tasks, witness: { path: witness.file.path, test: witness.test } };
}

function storedBytes({ task, secrets }: NewTask<WitnessTask>): number {
  return HEADER_BYTES + JSON.stringify(task, null, 2).length + sum([...secrets.values()].map(({ length }) => length));
}

function describe(
  { target, project, options }: Workshop,
  { candidate: { kind, bugType, family, source }, bare, witness: { file, test, context } }: Injected,
  { exposure: { twins, buggy }, operators, steps, injector }: Transformed,
  exposing: string[],
): NewTask<WitnessTask> {
  const { bugTypes, operators: given } = options.specs;
  const ownOperators = given.flatMap(({ operator: name, title }) =>
    operators.includes(name) ? [{ name, title }] : [],
  );
  const facts = {
    kind: "witness",
    target: target.name,
    proven: true,
    bugType,
    category: kind.category,
    family,
    bugDigest: bugDigestOf(source.path, bare.twins.buggy),
    depth: operators.length,
    operators,
    file: source.path,
    ...twins.location,
    location: options.location,
    contextLength: context.length,
    bucket: bucketOf(context.length),
    testPath: file.path,
    limits: limitsFor(options.testTime),
    ...(bugTypes.some((own) => own.bugType === bugType) && {
      ownBugType: { name: bugType, title: kind.title, description: kind.description },
    }),
    ...(ownOperators.length > 0 && { ownOperators }),
  };
  return {
    task: {
      id: `${family}-d${operators.length}-${digestOf([facts, twins.buggy]).slice(0, 6)}`,
      ...facts,
      ...(injector && { injector }),
    },
    secrets: packAnswer({
      bugPatch: makePatch(buggy.edits, () => source.bytes),
      fixPatch: makePatch(source.edit(twins.fixed), (path) => buggy.edits.get(path) ?? source.bytes),
      test,
      exposing,
      context: context.flatMap((index) => project.functions[index] ?? []),
      steps: stepsOf(source.text, steps),
    }),
  };
}
