import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import type { Project, TestLimits } from "../../../execution/project.js";
import { digestOf } from "../../../support/hash.js";
import { FILE_JOBS, inParallel } from "../../../support/parallel.js";
import { StoredFormat } from "../../../support/stored.js";
import { copyTree } from "../../../support/tree.js";
import type { Bucket } from "../taxonomy.js";
import { reachBudgetMillis } from "./options.js";
import {
  bitOf,
  FileTrace,
  fileTraceOf,
  type TracedFile,
  type UntracedFile,
  WALL_TIME_PER_CPU_TIME,
} from "./traced-file.js";

/** While it is traced, a file may use this many times the budget of all tests that reach one bug. */
const TRACE_BUDGETS = 2;

const fileFormat = new StoredFormat("test-file-trace", 1, z.object({ file: FileTrace }));

/** What each of a project's test files enters on the clean code. */
export class Trace {
  readonly files: TracedFile[];
  readonly untraced: UntracedFile[];
  /** For each function, the positions in `files` of those that enter it. */
  private readonly filesByFunction = new Map<number, number[]>();
  /** For each function, a bit for each bucket in which a test of a passing file enters it. */
  private readonly buckets = new Map<number, number>();

  constructor(traces: FileTrace[]) {
    this.files = traces.filter((trace) => "entered" in trace);
    this.untraced = traces.filter((trace) => "ended" in trace);
    for (const [position, file] of this.files.entries()) {
      for (const [order, entered] of file.entered.entries()) {
        const positions = this.filesByFunction.get(entered) ?? [];
        positions.push(position);
        this.filesByFunction.set(entered, positions);
        if (file.failing.length > 0) continue;
        this.buckets.set(entered, (this.buckets.get(entered) ?? 0) | (file.buckets[order] ?? 0));
      }
    }
  }

  /** Whether any file could be a witness: all its tests pass, and they run production code. */
  get hasWitness(): boolean {
    return this.buckets.size > 0;
  }

  /** The files that enter one of these functions, in the order of `files`. */
  reaching(functions: number[]): TracedFile[] {
    const positions = new Set(functions.flatMap((entered) => this.filesByFunction.get(entered) ?? []));
    return [...positions].sort((a, b) => a - b).flatMap((position) => this.files[position] ?? []);
  }

  /** Whether a passing test in this bucket enters the function. */
  offers(entered: number, bucket: Bucket): boolean {
    return ((this.buckets.get(entered) ?? 0) & bitOf(bucket)) !== 0;
  }
}

/** A file that needs more could never be a witness, so waiting for it would only tell us which tasks must hide it. */
export function traceLimits(options: { testTime: number }): TestLimits {
  const cpuSeconds = (TRACE_BUDGETS * reachBudgetMillis(options)) / 1000;
  return { cpuSeconds, wallSeconds: WALL_TIME_PER_CPU_TIME * cpuSeconds };
}

interface TraceOptions {
  /** The target's name. */
  name: string;
  limits: TestLimits;
  jobs: number;
}

const recordOf = (dir: string, testFile: string): string => join(dir, `${digestOf(testFile)}.json`);

/**
 * Runs each test file by itself, so that it is credited with what its static state needs. The result is cached. So is
 * each file's as it comes, and an interrupted trace goes on from there.
 */
export async function traceProject(context: Context, project: Project, options: TraceOptions): Promise<Trace> {
  const { name, limits } = options;
  const key = `${name}-${digestOf([fileFormat.header, project.id, project.testFiles, limits]).slice(0, 24)}`;
  const entry = await context.cache.entry("traces", key, async (dir) => {
    const unfinished = await context.cache.folder("unfinished-traces", key);
    await traceInto(unfinished, context, project, options);
    await copyTree(unfinished, dir);
    await rm(unfinished, { recursive: true });
  });
  const records = await inParallel(project.testFiles, FILE_JOBS, (path) => fileFormat.read(recordOf(entry, path)));
  return new Trace(records.map(({ file }) => file));
}

/** Traces the files that have no record in `dir` yet. */
function traceInto(dir: string, context: Context, project: Project, options: TraceOptions): Promise<void> {
  const { name, limits, jobs } = options;
  return activity(context, `Tracing the tests of ${name}`, async (update) => {
    let done = 0;
    await inParallel(project.testFiles, jobs, async (path) => {
      const record = recordOf(dir, path);
      if (!(await isSettled(record))) {
        const run = await project.run("traced", { files: [path], limits });
        await fileFormat.write(record, { file: fileTraceOf(path, run, limits) });
      }
      done++;
      update(`${done} of ${project.testFiles.length} files`);
    });
  });
}

/** A crash is tried again, since whatever ended the earlier command may have caused it. So is a damaged record. */
async function isSettled(record: string): Promise<boolean> {
  const stored = await fileFormat.readIfPresent(record).catch(() => undefined);
  if (!stored) return false;
  return !("ended" in stored.file && stored.file.ended === "crashed");
}
