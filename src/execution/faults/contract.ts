// What a language provides so that its targets' crashes can be found and judged.
import type { FaultRules } from "../../core/faults.js";
import type { Files } from "../../core/task.js";

export interface Frame {
  /** With its namespace or class, and without parameters, template arguments or qualifiers. */
  function: string;
  /** `other` is the sanitizer, the allocator, the fuzzing driver, the runtime or a system library. */
  owner: "target" | "harness" | "other";
}

/** A fault as FuzzingBrain-Bench's grader would read it from the report. */
export interface PublishedFault {
  class: string;
  /** Those that the grader keeps, from every stack of the report. `function` is as printed, and `name` as in a signature. */
  frames: { function: string; file: string; name: string }[];
}

export interface Fault {
  /** Such as `heap-buffer-overflow` or `java.lang.NullPointerException`. See `signature.ts` for those with rules of their own. */
  class: string;
  /** The faulting stack alone, innermost first. */
  frames: Frame[];
  /** Whether the target allocated or freed the memory at fault, where a report says so. */
  inTargetsMemory?: boolean;
  /** Frames from further out, where a stack overflowed and `frames` has only its innermost part. */
  outerFrames?: Frame[];
  /** How much time or memory each side used, in any one unit, where that ran out and there is no stack. */
  usedBy?: { target: number; harness: number };
  /** A runner gives this where the rules ask for published signatures. */
  published?: PublishedFault;
}

/** Maps the name of each function of the target to the functions that it calls directly. */
export type Calls = ReadonlyMap<string, ReadonlySet<string>>;

/** How a run ended. It never comes from text that the target can print. */
export type RunEnd =
  | { ended: "clean" }
  | { ended: "fault"; fault: Fault }
  /** The process died, and neither it nor a sanitizer reported anything. */
  | { ended: "silent" }
  /** There is a report, and it is cut off or of an unknown form. */
  | { ended: "unreadable"; problem: string };

/** What an agent is shown of one run. `stderr` ends with the report, where there is one. */
export interface RunOutput {
  stdout: string;
  stderr: string;
  exitCode: number | null;
  /** Such as `SIGKILL`. */
  signal: string | null;
  durationMs: number;
}

export type Round = RunEnd & { output: RunOutput };

/** No switch has this number. A screening with it on changes nothing, and gives every switch that the run reached. */
export const SURVEY = 65_535;

/**
 * A screening looks for leaks only when a switch is on. To look for them in a build that has no switches, turn on
 * this number.
 */
export const WITH_LEAKS = 1;

export interface Screening {
  /** The class of the fault, if the run had one. */
  fault?: string;
  /** The switches that the run triggered. With no switch on, they are those that would have changed what the run did. */
  triggered: number[];
}

/**
 * Runs inputs one at a time, in the order of the calls. No run leaves state for the next. A failure of the runner
 * itself is thrown, and never reported as a fault.
 */
export interface FaultRunner {
  /** A build's source may have fault switches, which are numbered from 1. `on` is the one to turn on, or 0 for none. */
  run(input: Uint8Array, on?: number): Promise<Round>;
  /**
   * A quick run of a build with switches. The result only suggests what to try in a real build, so it may come from a
   * process that earlier inputs have used.
   */
  screen(input: Uint8Array, on: number): Promise<Screening>;
  /** The call graph. It is read from the build when it is first needed. */
  calls(): Promise<Calls>;
  close(): Promise<void>;
}

export interface RunnerOptions {
  /** Gives a run half of its time, memory and stack. */
  halfLimits?: boolean;
}

export interface Exploration {
  seed: number;
  seconds: number;
  /** More inputs to start from than the target's seeds. */
  known?: Uint8Array[];
  /** Ends the fuzzing early, without an error. */
  signal: AbortSignal;
  /** An input with new coverage. */
  onFind?(input: Buffer): Promise<void>;
}

export interface FaultHunt extends Exploration {
  /** An input that stopped the fuzzer. It has not been triaged. */
  onFault(input: Buffer): Promise<void>;
}

/** One version of a target's source, built so that its faults show. */
export interface Subject {
  rules: FaultRules;
  /** Host folders for an agent to read, by their names in its workspace: `src`, `seeds`, and perhaps `work`. */
  folders: Record<string, string>;
  /** Where the entry point is in those folders, such as `src/harness.c`. */
  entry: string;
  seeds: { name: string; bytes: Buffer }[];
  /** The files of the program that were compiled, without the harness, from the source's root. */
  codeFiles: string[];
  /** The caller closes it. */
  runner(options?: RunnerOptions): FaultRunner;
  /** Builds the fuzzer, and returns a folder whose `fuzzer` runs it in an agent's sandbox, wherever it is mounted. */
  fuzzerFolder(): Promise<string>;
  /** Fuzzes, and starts the fuzzer again after each fault. */
  hunt(job: FaultHunt): Promise<void>;
  /** Fuzzes for coverage alone. It may use a faster build, which has no sanitizer and none of the edits. */
  explore(job: Exploration): Promise<void>;
}

/** Files to put in the place of the source's own, from its root. An empty one is removed. */
export type Edits = Files;
