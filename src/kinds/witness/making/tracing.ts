import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import type { Project, TestLimits } from "../../../execution/project.js";
import { digestOf } from "../../../support/hash.js";
import { FILE_JOBS, inParallel } from "../../../support/parallel.js";
import { StoredFormat } from "../../../support/stored.js";
import { copyTree } from "../../../support/tree.js";
import { Trace } from "./trace.js";
import { FileTrace, fileTraceOf } from "./traced-file.js";

/** A traced file may use these multiples of the time that a submitted test gets. Probes slow it down. */
const TRACE_LIMITS: TestLimits = { cpuSeconds: 2, wallSeconds: 6 };
/** A shorter time than this would not let a runner start. */
const LEAST_TEST_SECONDS = 3;

const fileFormat = new StoredFormat("test-file-trace", 3, z.object({ file: FileTrace }));

interface TraceOptions {
  /** The target's name. */
  name: string;
  /** The CPU seconds that a submitted test gets. */
  testTime: number;
  jobs: number;
}

const recordOf = (dir: string, testFile: string): string => join(dir, `${digestOf(testFile)}.json`);

/**
 * Runs each test file by itself, so that it is credited with what its static state needs. The result is cached. So is
 * each file's as it comes, and an interrupted trace goes on from there.
 */
export async function traceProject(context: Context, project: Project, options: TraceOptions): Promise<Trace> {
  const { name, testTime } = options;
  const key = `${name}-${digestOf([fileFormat.header, project.id, project.testFiles, testTime]).slice(0, 24)}`;
  const entry = await context.cache.entry("traces", key, async (dir) => {
    const unfinished = await context.cache.folder("unfinished-traces", key);
    await traceInto(unfinished, context, project, options);
    await copyTree(unfinished, dir);
    await rm(unfinished, { recursive: true });
  });
  const records = await inParallel(project.testFiles, FILE_JOBS, (path) => fileFormat.read(recordOf(entry, path)));
  return new Trace(
    records.map(({ file }) => file),
    testTime,
  );
}

/** Traces the files that have no record in `dir` yet. */
function traceInto(dir: string, context: Context, project: Project, options: TraceOptions): Promise<void> {
  const { name, testTime, jobs } = options;
  const seconds = Math.max(testTime, LEAST_TEST_SECONDS);
  const limits = { cpuSeconds: TRACE_LIMITS.cpuSeconds * seconds, wallSeconds: TRACE_LIMITS.wallSeconds * seconds };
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
