import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import { type FinishedRun, failuresOf, type Project, type TestLimits } from "../../../execution/project.js";
import { sum } from "../../../support/collections.js";
import { digestOf } from "../../../support/hash.js";
import { inParallel } from "../../../support/parallel.js";
import { StoredFormat } from "../../../support/stored.js";
import { BUCKETS, type Bucket, bucketOf } from "../taxonomy.js";
import { reachBudgetMillis } from "./options.js";

/** A test that mostly waits costs its wall time divided by this. A trace allows that much wall time too. */
const WALL_TIME_PER_CPU_TIME = 3;
/** While it is traced, a file may use this many times the budget of all tests that reach one bug. */
const TRACE_BUDGETS = 2;

const TracedFile = z.object({
  path: z.string(),
  /** CPU time, or a share of the wall time for tests that mostly wait. */
  costMillis: z.number(),
  /** The functions that it enters, as indices in `Project.functions`, in the order of first entry. */
  entered: z.array(z.int()),
  /** How many functions each test enters. */
  tests: z.record(z.string(), z.int()),
  /** The tests that fail on the clean code. */
  failing: z.array(z.string()),
  skipped: z.int(),
});
export type TracedFile = z.infer<typeof TracedFile>;

export const costOf = (files: TracedFile[]): number => sum(files.map(({ costMillis }) => costMillis));

const StoredTrace = z.object({
  files: z.array(TracedFile),
  /** The files that were too slow to trace, or that ended their process. */
  untraced: z.array(z.string()),
  /** For each function, a bit for each bucket in which a passing test enters it. */
  buckets: z.array(z.int()),
});
type StoredTrace = z.infer<typeof StoredTrace>;

const traceFormat = new StoredFormat("witness-trace", 1, StoredTrace);

/** What each of a project's test files enters on the clean code. */
export class Trace {
  readonly files: TracedFile[];
  readonly untraced: string[];
  private readonly byFunction = new Map<number, TracedFile[]>();

  constructor(private readonly stored: StoredTrace) {
    this.files = stored.files;
    this.untraced = stored.untraced;
    for (const file of stored.files) {
      for (const entered of file.entered) {
        const files = this.byFunction.get(entered) ?? [];
        files.push(file);
        this.byFunction.set(entered, files);
      }
    }
  }

  /** The files that enter one of these functions. */
  reaching(functions: number[]): TracedFile[] {
    const found = new Set(functions.flatMap((entered) => this.byFunction.get(entered) ?? []));
    return this.files.filter((file) => found.has(file));
  }

  /** Whether a passing test in this bucket enters the function. */
  offers(entered: number, bucket: Bucket): boolean {
    return ((this.stored.buckets[entered] ?? 0) & bitOf(bucket)) !== 0;
  }
}

const bitOf = (bucket: Bucket): number => 1 << BUCKETS.indexOf(bucket);

/** A file that needs more could never be a witness, so waiting for it would only tell us which tasks must hide it. */
export function traceLimits(options: { testTime: number }): TestLimits {
  const cpuSeconds = (TRACE_BUDGETS * reachBudgetMillis(options)) / 1000;
  return { cpuSeconds, wallSeconds: WALL_TIME_PER_CPU_TIME * cpuSeconds };
}

/** Runs each test file by itself, so that it is credited with what its static state needs. The result is cached. */
export async function traceProject(
  context: Context,
  project: Project,
  { name, limits, jobs }: { name: string; limits: TestLimits; jobs: number },
): Promise<Trace> {
  const key = `${name}-${digestOf([project.id, limits]).slice(0, 24)}`;
  const entry = await context.cache.entry("traces", key, (dir) =>
    activity(context, `Tracing the tests of ${name}`, async (update) => {
      await traceFormat.write(join(dir, "trace.json"), await traceAll(project, limits, jobs, update));
    }),
  );
  return new Trace(await traceFormat.read(join(entry, "trace.json")));
}

async function traceAll(
  project: Project,
  limits: TestLimits,
  jobs: number,
  update: (status: string) => void,
): Promise<StoredTrace> {
  const buckets = project.functions.map(() => 0);
  let done = 0;
  const files = await inParallel(project.testFiles, jobs, async (path) => {
    const run = await project.run("traced", { files: [path], limits });
    done++;
    update(`${done} of ${project.testFiles.length} files`);
    if (run.ended !== "finished") return undefined;
    const file = tracedFileOf(path, run);
    if (file.failing.length === 0) markBuckets(buckets, run);
    return file;
  });
  return {
    files: files.filter((file) => file !== undefined),
    untraced: project.testFiles.filter((_, index) => !files[index]),
    buckets,
  };
}

function tracedFileOf(path: string, run: FinishedRun): TracedFile {
  return {
    path,
    costMillis: Math.max(run.cpuMillis, run.millis / WALL_TIME_PER_CPU_TIME),
    entered: run.entered,
    tests: Object.fromEntries(run.tests.map((test) => [test.name, test.entered.length])),
    failing: failuresOf(run).map((test) => test.name),
    skipped: run.skipped,
  };
}

/** A witness is either a whole file or one of its tests, so each of those offers its bucket. */
function markBuckets(buckets: number[], run: FinishedRun): void {
  for (const { entered } of [run, ...run.tests]) {
    const bit = bitOf(bucketOf(entered.length));
    for (const index of entered) buckets[index] = (buckets[index] ?? 0) | bit;
  }
}
