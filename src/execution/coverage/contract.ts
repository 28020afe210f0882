import type { Context } from "../../core/context.js";
import type { InputLimits } from "../../core/target.js";
import type { FuzzingJob, StartingInputs } from "../fuzzing.js";
import type { Executor, ExecutorOptions } from "./executor.js";
import type { ProgramMap } from "./program-map.js";
import type { Instantiation } from "./regions.js";
import type { FunctionSite } from "./sites.js";

/** How one target is built and run so that its coverage shows. Each method builds the target first if need be. */
export interface CoverageSupport {
  /** The limits on one run of an input. */
  limits: InputLimits;
  /** The function that an input is given to. */
  entryName: string;
  /** Whether a run may end with any exit status, as a plain command's does, without having failed. */
  anyExitIsNormal: boolean;
  /** Tells an agent, in its brief, how an input reaches the program. */
  describeInvocation(): string;
  /** Tells the harness's functions from the program's. `files` are all that hold code. */
  harnessRule(files: ReadonlySet<string>, entryFile: string | undefined): (site: FunctionSite) => boolean;

  build(context: Context): Promise<CoverageBuild>;
  /** A folder for a workspace, in which `run FILE` gives the build one input. */
  programFolder(context: Context): Promise<string>;
  startingInputs(context: Context): Promise<StartingInputs>;
  /** It is read once for each context. */
  programMap(context: Context): Promise<ProgramMap>;
  /** Gives no steps where the build does not say how control flows in this copy of a function. */
  controlFlow(context: Context, instantiation: Instantiation): Promise<Step[]>;
  /** The caller closes it. */
  executor(context: Context, options?: ExecutorOptions): Executor;
  /** With no name, it is the fuzzer of the baseline agent. */
  fuzzer(name?: string): Fuzzer;
}

export interface CoverageBuild {
  /** It changes whenever the counters could be numbered differently. */
  id: string;
  /** The folder with the source as an agent may see it. `targets/source-view.ts` describes its layout. */
  view: string;
}

/** A fuzzing engine, set up for one target. */
export interface Fuzzer {
  /** Builds what `fuzz` needs, so that the build does not count as fuzzing time. */
  prepare(context: Context): Promise<void>;
  /** Fuzzes from the target's seeds for the job's time. */
  fuzz(context: Context, job: FuzzingJob): Promise<void>;
}

/** A node of a function's control flow graph. Counters are numbered as in the whole program. */
export interface Step {
  /** A `join` is where `&&` or `||` yields its value, an `operand` is any other part of one, and a `loop` starts a body. */
  role: "join" | "operand" | "loop" | "";
  counter: number | undefined;
  /** Where the step is one outcome of a branch or switch, the counters of all its outcomes. One array for each fork. */
  fork: number[] | undefined;
  next: Step[];
  previous: Step[];
}
