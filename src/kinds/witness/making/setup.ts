import type { Context } from "../../../core/context.js";
import type { MakeJob } from "../../../core/kind.js";
import type { Target } from "../../../core/target.js";
import type { Project, SourceFunction } from "../../../execution/project.js";
import type { Dual, Rewriter, Twins } from "../../../rewriting/contract.js";
import type { WitnessTask } from "../task.js";
import type { WitnessOptions } from "./options.js";
import { requireWitness } from "./own-tests.js";
import { neighboursOf, textOf } from "./source.js";
import type { Trace } from "./trace.js";
import { traceProject } from "./tracing.js";

export type Job = MakeJob<WitnessTask>;

/** All that making one target's tasks needs. */
export interface Setup {
  context: Context;
  target: Target;
  project: Project;
  rewriter: Rewriter;
  /** The rewriter for one production file, which knows the files beside it where the language needs that. */
  rewriterOf(path: string): Rewriter;
  trace: Trace;
  options: WitnessOptions;
  /** The indices in `Project.functions` of the functions that excluded tasks are about. */
  excluded: Set<number>;
  excludes: MakeJob["excludes"];
  /** Splits a dual. The twins are byte views, and the name of the function with the bug is real text. */
  twinsOf(dual: Dual): Twins;
}

/** Traces the project's tests, and refuses a project in which none could expose a bug. */
export async function prepareSetup(
  job: Job,
  project: Project,
  rewriter: Rewriter,
  options: WitnessOptions,
): Promise<Setup> {
  const { context, target, excludes } = job;
  const { testTime } = options;
  const trace = await traceProject(context, project, { name: target.name, testTime, jobs: job.jobs() });
  requireWitness(target.name, trace);

  const excluded = new Set<number>();
  for (const [index, { path, name }] of project.functions.entries()) {
    if (await excludes?.({ functions: [{ file: path, name }], families: [] })) excluded.add(index);
  }

  const rewriterOf = rewritersByFile(project, rewriter);
  const twinsOf = (dual: Dual): Twins => {
    const { location, ...twins } = rewriter.twins(dual);
    return { ...twins, location: { ...location, function: textOf(location.function) } };
  };
  return { context, target, project, trace, options, rewriter, rewriterOf, excluded, excludes, twinsOf };
}

/** A rewriter holds parsed files, so only the last one is kept. */
function rewritersByFile(project: Project, rewriter: Rewriter): (path: string) => Rewriter {
  let last: { path: string; rewriter: Rewriter } | undefined;
  return (path) => {
    if (!rewriter.beside) return rewriter;
    if (last?.path !== path) last = { path, rewriter: rewriter.beside(neighboursOf(project, path)) };
    return last.rewriter;
  };
}

export interface IndexedFunction extends SourceFunction {
  /** Its index in `Project.functions`, by which a trace names it. */
  index: number;
}

export function indexedFunctions(project: Project): IndexedFunction[] {
  return project.functions.map((entry, index) => ({ ...entry, index }));
}
