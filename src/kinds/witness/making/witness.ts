import { failuresOf } from "../../../execution/project.js";
import { shuffled } from "../../../support/random.js";
import { type Bucket, bucketOf } from "../taxonomy.js";
import { WitnessDrop } from "./drop.js";
import { type BugRun, runToEnd, selectionOf } from "./exposure.js";
import type { Setup } from "./setup.js";
import type { TracedFile } from "./traced-file.js";

const MAX_TESTS_TRIED = 4;

export interface TestName {
  path: string;
  /** It is left out where the whole file is meant. */
  test?: string;
}

/** The existing test that a task is made with. */
export interface Witness {
  file: TracedFile;
  test?: string;
  /** The functions that it enters, as indices in `Project.functions`, in the order of first entry. */
  context: number[];
}

interface ExposingTest extends Omit<Witness, "context"> {
  /** How many functions it entered in the trace. A test that runs alone may enter more. */
  tracedLength: number;
}

/**
 * Takes an exposing test or test file that enters one of the bug's functions, and whose bucket comes as early as can be
 * in `buckets`. Throws `WitnessDrop`.
 */
export async function chooseWitness(
  setup: Setup,
  bug: { family: string; functions: number[] },
  exposure: BugRun,
  { buckets, earlierWitness }: { buckets: Bucket[]; earlierWitness?: TestName },
): Promise<Witness> {
  const rank = (contextLength: number): number => {
    const position = buckets.indexOf(bucketOf(contextLength));
    return position < 0 ? buckets.length : position;
  };
  const isAllowed = ({ file, test }: ExposingTest): boolean =>
    !earlierWitness || (earlierWitness.path === file.path && earlierWitness.test === test);
  const keyOf = ({ file, test }: ExposingTest): string => `${bug.family} ${file.path} ${test}`;
  const choices = shuffled(exposingTests(exposure), setup.options.seed, keyOf).filter(isAllowed);
  choices.sort((a, b) => rank(a.tracedLength) - rank(b.tracedLength));

  let best: Witness | undefined;
  const beatsBest = (contextLength: number): boolean => !best || rank(contextLength) < rank(best.context.length);
  for (const { file, test, tracedLength } of choices.slice(0, MAX_TESTS_TRIED)) {
    if (!beatsBest(tracedLength)) break;
    const context = test === undefined ? file.entered : await traceAlone(setup, exposure, file, test);
    const reachesBug = context?.some((index) => bug.functions.includes(index));
    if (context && reachesBug && beatsBest(context.length)) best = { file, test, context };
  }
  if (!best) throw new WitnessDrop("no-stable-test");
  if (!buckets.includes(bucketOf(best.context.length))) throw new WitnessDrop("other-bucket");
  return best;
}

/** Each exposing file, and each exposing test in it. The reference is a whole file, so all of it must pass when clean. */
function exposingTests({ reach, fitting }: BugRun): ExposingTest[] {
  const tests: ExposingTest[] = [];
  for (const file of reach) {
    const failures = fitting.filter((failed) => failed.file === file.path);
    if (file.failing.length > 0 || failures.length === 0) continue;
    tests.push({ file, tracedLength: file.entered.length });
    for (const { name } of failures) tests.push({ file, test: name, tracedLength: file.tests[name] ?? 0 });
  }
  return tests;
}

/**
 * The functions that a test enters when it runs alone, which include what earlier tests would have set up. Undefined
 * unless it then still passes on the clean code, and fails with the bug.
 */
async function traceAlone(
  setup: Setup,
  { buggy }: BugRun,
  file: TracedFile,
  test: string,
): Promise<number[] | undefined> {
  const selection = selectionOf([file], test);
  const cleanRun = await runToEnd(setup, "traced", selection);
  const [only, ...others] = cleanRun.tests;
  if (only?.name !== test || only.failure || others.length > 0) return undefined;
  const buggyRun = await runToEnd(setup, buggy, selection);
  return failuresOf(buggyRun).length > 0 ? cleanRun.entered : undefined;
}

export function stillExposes({ file, test }: Witness, { fitting }: BugRun): boolean {
  return fitting.some((failed) => failed.file === file.path && (test === undefined || failed.name === test));
}
