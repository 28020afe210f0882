// Tells the user how the project's own tests do in the sandbox.
import type { Context } from "../../../core/context.js";
import type { Target } from "../../../core/target.js";
import { type CommonError, type TestSummary, testSummaryLines } from "../../../core/test-summary.js";
import { groupBy, sum } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { plural } from "../../../support/text.js";
import { projectOf } from "../project.js";
import { TestTime } from "./options.js";
import type { Trace } from "./trace.js";
import type { FileTrace } from "./traced-file.js";
import { traceProject } from "./tracing.js";

const MOST_ERRORS = 5;

type Occurrence = Omit<CommonError, "count">;

/** Errors count as the same if their first lines differ only in numbers. A crash is told by its last line. */
function likenessOf({ text, test }: Occurrence): string {
  const lines = text.split("\n");
  const telling = test === undefined ? [lines[0], lines.at(-1)] : [lines[0]];
  return telling.join("\n").replace(/0x[\da-f]+|\d+/gi, "0");
}

function errorsIn(trace: FileTrace): Occurrence[] {
  const file = trace.path;
  if ("ended" in trace) return [{ text: trace.error, file }];
  return trace.failing.map(({ name, error }) => ({ text: error, file, ...(name !== file && { test: name }) }));
}

export function summaryOf({ all }: Trace): TestSummary {
  const files = all.filter((trace) => "entered" in trace);
  const occurrences = all.flatMap(errorsIn);
  const ofFiles = occurrences.filter(({ test }) => test === undefined);
  const errors = [...groupBy(occurrences, likenessOf).values()].map((same) => ({ ...same[0], count: same.length }));
  return {
    passed: sum(files.map(({ passed }) => passed)),
    failed: occurrences.length - ofFiles.length,
    skipped: sum(files.map(({ skipped }) => skipped)),
    brokenFiles: new Set(ofFiles.map(({ file }) => file)).size,
    errors: errors.sort((a, b) => b.count - a.count).slice(0, MOST_ERRORS),
  };
}

/** Refuses a project in which no test could expose a bug. */
export function requireWitness(name: string, trace: Trace): void {
  if (trace.hasWitness) return;
  const problem = `${name} has no quick test file that passes in the sandbox and runs its production code.`;
  const lines = [problem, ...testSummaryLines(summaryOf(trace))];
  const slow = trace.all.filter((file) => "entered" in file).length - trace.files.length;
  if (slow > 0) lines.push(`${plural(slow, "test file")} took too long to be used. A higher --test-time allows more.`);
  throw new BranchmarkError(lines.join("\n"));
}

export interface OwnTests {
  summary: TestSummary;
  /** The production files that cannot be parsed. */
  unreadableFiles: string[];
}

/** Builds and traces a project as `make` would by default. Throws unless tasks could be made from it. */
export async function runOwnTests(context: Context, target: Target, jobs: number): Promise<OwnTests> {
  const project = await projectOf(context, target);
  try {
    const testTime = TestTime.parse(undefined);
    const trace = await traceProject(context, project, { name: target.name, testTime, jobs });
    requireWitness(target.name, trace);
    return { summary: summaryOf(trace), unreadableFiles: project.unreadableFiles ?? [] };
  } finally {
    await project.close();
  }
}
