import type { NewTask } from "../../../core/kind.js";
import { type Twin, UnmergeableTwins } from "../../../execution/project.js";
import { sum } from "../../../support/collections.js";
import { choose } from "../../../support/errors.js";
import { digestOf } from "../../../support/hash.js";
import { makePatch } from "../../../support/patch.js";
import { Random } from "../../../support/random.js";
import { hiddenTests, referenceOf } from "../materials.js";
import { packAnswer, type WitnessTask } from "../task.js";
import { BUG_KINDS, type Bucket, bucketOf } from "../taxonomy.js";
import { isExpected, ranTheBug } from "../verdict.js";
import type { Candidate } from "./candidates.js";
import { type Exposure, expose } from "./exposure.js";
import { exposingFiles, suspectFiles } from "./hiding.js";
import { limitsFor } from "./options.js";
import { Chain, type Transformed } from "./transform.js";
import { chooseWitness, type TestName, type Witness } from "./witness.js";
import { Dropped, type Workshop } from "./workshop.js";

/** By then the test has run on both sides in a resident process, before and after the operators. */
const CONFIRMING_RUNS: Twin[] = ["buggy", "fixed"];

/** Keeps a suite small enough to commit, and a patch or a context small enough to read. */
const MAX_TASK_BYTES = 20_000;
const HEADER_BYTES = 64;

/** One try at a candidate. */
export interface Order {
  candidate: Candidate;
  /** Ascending. All are made, or none. */
  depths: number[];
  /** Those that are allowed, the most wanted first. */
  buckets: Bucket[];
  /** The test that the family's other tasks were made with. */
  earlier?: TestName;
}

export interface Family {
  tasks: NewTask<WitnessTask>[];
  witness: TestName;
}

/** A bug without operators, and what is the same at all its depths. */
interface Injected {
  bare: Exposure;
  witness: Witness;
  suspects: string[];
}

/** A bug type with few sites comes back to its bugs for more depths. */
const injected = new WeakMap<Candidate, Injected>();

async function inject(shop: Workshop, order: Order): Promise<Injected> {
  const { candidate } = order;
  const bare = await expose(shop, candidate, candidate.site.inject(new Random(candidate.family)));
  const witness = await chooseWitness(shop, candidate, bare, order);
  return { bare, witness, suspects: await suspectFiles(shop, candidate, bare) };
}

/** Injects the bug, transforms it and confirms each result. Throws `Dropped`. */
export async function assemble(shop: Workshop, order: Order): Promise<Family> {
  const { candidate, depths } = order;
  const { bare, witness, suspects } = injected.get(candidate) ?? (await inject(shop, order));
  const chain = new Chain(shop, candidate, witness, bare);
  const tasks: NewTask<WitnessTask>[] = [];
  for (const depth of depths) {
    const transformed = await chain.extendTo(depth);
    const exposing = [...new Set([...suspects, ...exposingFiles(transformed.exposure)])].sort();
    const made = describe(shop, candidate, witness, transformed, exposing);
    if (storedBytes(made) >= MAX_TASK_BYTES) throw new Dropped("too-large");
    await confirm(shop, witness, transformed, exposing);
    tasks.push(made);
  }
  injected.set(candidate, { bare, witness, suspects });
  return { tasks, witness: { path: witness.file.path, test: witness.test } };
}

function storedBytes({ task, secrets }: NewTask<WitnessTask>): number {
  return HEADER_BYTES + JSON.stringify(task, null, 2).length + sum([...secrets.values()].map(({ length }) => length));
}

/** Runs the reference as a submission, in a new process and on the blind twins that grading uses. */
async function confirm(
  { project, options }: Workshop,
  { file }: Witness,
  { exposure, fixed }: Transformed,
  exposing: string[],
): Promise<void> {
  const hidden = hiddenTests(project, exposing);
  const submitted = referenceOf(project, file.path, hidden);
  const setup = {
    buggy: exposure.buggy,
    fixed,
    hidden,
    submitted,
    testFile: file.path,
    limits: limitsFor(options.testTime),
  };
  const runs = await project
    .stage(setup, async (staging) => (staging.staged ? staging.stage.runBlind(CONFIRMING_RUNS) : []))
    .catch((error: unknown) => {
      if (error instanceof UnmergeableTwins) return [];
      throw error;
    });
  const holds = (twin: Twin, index: number): boolean =>
    isExpected(runs[index], twin) && (twin === "fixed" || ranTheBug(runs[index]));
  if (!CONFIRMING_RUNS.every(holds)) throw new Dropped("unconfirmed");
}

function describe(
  { target, project, options }: Workshop,
  { bugType, family, source }: Candidate,
  { file, test, context }: Witness,
  { exposure: { twins, buggy }, operators }: Transformed,
  exposing: string[],
): NewTask<WitnessTask> {
  const facts = {
    kind: "witness",
    target: target.name,
    proven: true,
    bugType,
    category: choose("bug type", bugType, BUG_KINDS).category,
    family,
    depth: operators.length,
    operators,
    file: source.path,
    ...twins.location,
    location: options.location,
    contextLength: context.length,
    bucket: bucketOf(context.length),
    testPath: file.path,
    limits: limitsFor(options.testTime),
  };
  return {
    task: { id: `${family}-d${operators.length}-${digestOf([facts, twins.buggy]).slice(0, 6)}`, ...facts },
    secrets: packAnswer({
      bugPatch: makePatch(buggy.edits, () => source.bytes),
      fixPatch: makePatch(source.edit(twins.fixed), (path) => buggy.edits.get(path) ?? source.bytes),
      test,
      exposing,
      context: context.flatMap((index) => project.functions[index] ?? []),
    }),
  };
}
