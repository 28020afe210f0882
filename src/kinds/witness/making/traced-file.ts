// What one test file does on the clean code.
import { z } from "zod";
import {
  type FinishedRun,
  failuresOf,
  type TestFailure,
  type TestLimits,
  type TestResult,
  type TestRun,
} from "../../../execution/project.js";
import { sum } from "../../../support/collections.js";
import { lastLines } from "../../../support/text.js";
import { formatDuration } from "../../../support/units.js";
import { BUCKETS, type Bucket, bucketOf } from "../taxonomy.js";

/** A test that mostly waits costs its wall time divided by this. */
const WALL_TIME_PER_CPU_TIME = 3;
/** This much of an error's text is kept. */
const ERROR_SIZE = { lines: 6, length: 600 };

const Failed = z.object({
  /** The test's name, or the file's path where the file itself did not load. */
  name: z.string(),
  error: z.string(),
});

const TracedFile = z.object({
  path: z.string(),
  /** CPU time, or a share of the wall time for tests that mostly wait. */
  costMillis: z.number(),
  /** The functions that it enters, as indices in `Project.functions`, in the order of first entry. */
  entered: z.array(z.int()),
  /** For each of `entered`, a bit for each bucket in which the file or one of its tests enters it. */
  buckets: z.array(z.int()),
  /** For each of `entered`, how many of its tests enter it. */
  testCounts: z.array(z.int()),
  /** How many functions each test enters. */
  tests: z.record(z.string(), z.int()),
  passed: z.int(),
  /** The tests that fail on the clean code. */
  failing: z.array(Failed),
  skipped: z.int(),
});
export type TracedFile = z.infer<typeof TracedFile>;

/** A file that ran out of time, or that ended its process. */
const UntracedFile = z.object({ path: z.string(), ended: z.enum(["timeout", "crashed"]), error: z.string() });
export type UntracedFile = z.infer<typeof UntracedFile>;

export const FileTrace = z.union([TracedFile, UntracedFile]);
export type FileTrace = z.infer<typeof FileTrace>;

export const costOf = (files: TracedFile[]): number => sum(files.map(({ costMillis }) => costMillis));

export const bitOf = (bucket: Bucket): number => 1 << BUCKETS.indexOf(bucket);

export function fileTraceOf(path: string, run: TestRun, limits: TestLimits): FileTrace {
  if (run.ended === "timeout") {
    const [cpu, wall] = [limits.cpuSeconds, limits.wallSeconds].map(formatDuration);
    const error = `It needs more than ${cpu} of CPU time, or ${wall} in all. A higher --test-time allows more.`;
    return { path, ended: run.ended, error };
  }
  if (run.ended === "crashed") {
    const output = lastLines(run.output, ERROR_SIZE.lines).slice(-ERROR_SIZE.length);
    return { path, ended: run.ended, error: `${run.reason}\n${output}`.trim() };
  }
  const failures = failuresOf(run);
  return {
    path,
    costMillis: Math.max(run.cpuMillis, run.millis / WALL_TIME_PER_CPU_TIME),
    entered: run.entered,
    buckets: bucketBits(run),
    testCounts: testCounts(run),
    tests: Object.fromEntries(run.tests.map((test) => [test.name, test.entered.length])),
    passed: run.tests.length - failures.length,
    failing: failures.map(failedOf),
    skipped: run.skipped,
  };
}

function failedOf({ name, failure }: TestResult & { failure: TestFailure }): z.infer<typeof Failed> {
  const text = [failure.type, failure.message.trim()].filter(Boolean).join(": ");
  const error = text.slice(0, ERROR_SIZE.length).split(/\r?\n/, ERROR_SIZE.lines).join("\n").trimEnd();
  return { name, error };
}

/** A witness is either a whole file or one of its tests, so each of those offers its bucket. */
function bucketBits(run: FinishedRun): number[] {
  const bits = new Map<number, number>();
  for (const { entered } of [run, ...run.tests]) {
    const bit = bitOf(bucketOf(entered.length));
    for (const index of entered) bits.set(index, (bits.get(index) ?? 0) | bit);
  }
  return run.entered.map((index) => bits.get(index) ?? 0);
}

function testCounts(run: FinishedRun): number[] {
  const counts = new Map<number, number>();
  for (const index of run.tests.flatMap(({ entered }) => entered)) counts.set(index, (counts.get(index) ?? 0) + 1);
  return run.entered.map((index) => counts.get(index) ?? 0);
}
