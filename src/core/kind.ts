import type { z } from "zod";
import type { Budget, Clock, Reminder, Tool, TranscriptEvent, Workspace } from "./agent.js";
import type { AgentJobRunner } from "./agent-job.js";
import type { Analysis } from "./analysis.js";
import type { Cheat, FixedFile, GivenFile } from "./audit.js";
import type { Context } from "./context.js";
import type { SnapshotGrading } from "./curve.js";
import type { Exhibit } from "./evidence.js";
import type { Footprint } from "./footprint.js";
import type { HistoryPlace } from "./history.js";
import type { Remote } from "./remote.js";
import type { Target } from "./target.js";
import type { Files, Grade, Submission, Task } from "./task.js";
import type { TestSummary } from "./test-summary.js";
import type { Finding } from "./trial.js";

/** A task with all that is needed to present and grade it. */
export interface LoadedTask<T extends Task = Task> {
  context: Context;
  task: T;
  target: Target;
  /** The task's answers. They never reach an agent. */
  secrets: Files;
}

export interface NewTask<T extends Task = Task> {
  task: T;
  secrets: Files;
}

/** An input that an agent handed in, and the first task that it was handed in for. */
export interface EarlierInput {
  bytes: Uint8Array;
  task: string;
}

/** What a maker is given to perform one unit on one target. */
export interface MakeJob<T extends Task = Task> {
  context: Context;
  target: Target;
  /** A private folder in the suite for this kind and target, kept between commands. */
  workDir: string;
  /** The suite's tasks of this kind for this target. */
  existing(): Promise<T[]>;
  /** The same tasks, with their secrets. */
  loadExisting(): Promise<LoadedTask<T>[]>;
  /** How many concurrent jobs a unit may run. The number grows as other targets finish. */
  jobs(): number;
  /** A task replaces any that has its id. */
  add(tasks: NewTask<T>[]): Promise<void>;
  /** Present where the user named suites to exclude. A maker asks before it adds a task, and as early as it can. */
  excludes?(footprint: Footprint): Promise<boolean>;
  /** Present where the maker `readsHistory`. */
  history?: HistoryPlace;
  /** Present where the user named an agent to make the tasks. */
  agent?: AgentJobRunner;
  /**
   * Present where the user named earlier runs: the distinct inputs that their agents handed in for this target, in a
   * stable order, from tasks of any kind. There may be none. An input may crash or hang.
   */
  earlier?: () => Promise<EarlierInput[]>;
  /** Present with `earlier`: the tasks of this kind and target that those runs were on. */
  earlierTasks?: () => Promise<LoadedTask<T>[]>;
}

/** What became of the candidates for tasks, over all commands with the same options. */
export interface Yield {
  candidates: number;
  kept: number;
  /** How many were dropped for each reason. */
  dropped: Record<string, number>;
  /** Why there are fewer tasks than were asked for. */
  shortfalls: string[];
  /** How many source files have a part that the parser cannot read. Such a part offers no candidate. */
  unreadableFiles?: number;
  /** Which files those are. */
  unreadablePaths?: string[];
  /** For a kind that runs the project's own tests. */
  tests?: TestSummary;
}

/** A flag of `make`. Its value reaches the maker's options under its name in camel case, as `perFunction`. */
export interface MakeFlag {
  /** The flag as the help shows it, such as `--per-function <n>`. A flag with no placeholder is a switch. */
  syntax: string;
  help: string;
  /**
   * How its value is read. By default it is one string. `repeated` gives a string for each use of the flag, and `list`
   * and `numbers` also split each use at its commas.
   */
  value?: "number" | "repeated" | "list" | "numbers";
}

/** What a kind adds to `branchmark make`. Every maker's options must also take `count` and `seed`. */
export interface MakeCommandLine {
  /** The default of `--count`, for the help. */
  defaultCount: number;
  /** Several kinds may declare one flag, each with its own help, if they give it the same `syntax` and `value`. */
  flags: MakeFlag[];
  /** Present where an agent can do the making. `makes` says what it makes, as in "witness bugs". */
  injector?: { makes: string; flags: MakeFlag[] };
}

/**
 * Making tasks is a list of stages, each a list of units that can run concurrently. A unit is plain JSON, so
 * it can go to another machine. Performing a unit again goes on from where it stopped and repeats nothing.
 */
export interface Maker<T extends Task, Options, Unit> {
  options: z.ZodType<Options>;
  /** It is left out for a kind whose tasks are only imported. */
  commandLine?: MakeCommandLine;
  /** Whether it needs the targets' git histories. */
  readsHistory?(options: Options): boolean;
  plan(options: Options, targets: Target[]): Unit[][];
  /** The yields of a target's units are added up. */
  perform(unit: Unit, job: MakeJob<T>): Promise<Yield | undefined>;
}

export interface Mode {
  name: string;
  description: string;
  /** The agent's reply is its answer. */
  toolless?: boolean;
}

export interface EpisodeSetup {
  mode: string;
  budget: Budget;
  /** A folder that lasts as long as the episode. It is empty, unless the kind `resumes` and an earlier try used it. */
  dir: string;
  /** The attempt's time, where it is timed. */
  clock?: Pick<Clock, "paused"> & { secondsUsed(): number };
  record(event: TranscriptEvent): void;
}

/** One attempt at a task, whoever drives it. */
export interface Episode {
  brief: string;
  workspace: Workspace;
  tools: Tool[];
  /** In a mode without tools, takes the agent's reply as its answer. */
  answer?(reply: string): Promise<void>;
  remind?: Reminder;
  /** Puts the reference solution in place. Returns false if the task has none. */
  placeReference(): Promise<boolean>;
  /** Fuzzes until the clock runs out, and puts the best result in place. */
  fuzz?(seed: number, clock: Clock): Promise<void>;
  collect(): Promise<Submission>;
  /**
   * Returns files that score as those of `collect` would now. It is called while the agent works, and must change
   * nothing. By default it is `collect`.
   */
  peek?(): Promise<Submission>;
  /** Ends the processes that its tools started. */
  close?(): Promise<void>;
}

/** A graded trial, as a kind's scoring sees it. */
export interface Scored {
  task: string;
  /** The grade of the last attempt. */
  grade: Grade;
  attempts: Grade[];
  /** The task's difficulty, as the suite's panel of runs set it. Without a panel it is 1. */
  difficulty: number;
}

/**
 * A figure in a report. Its value is null where no trial bears on it. A report takes it of each trial alone, and averages
 * a task's samples before it joins the tasks.
 */
export interface Metric {
  key: string;
  label: string;
  /** By default, the value is a share from 0 to 1. */
  unit?: "number";
  /** Whether it is the sum over tasks, and not their mean. */
  summed?: boolean;
  /** Whether its mean is weighted by each task's difficulty. */
  weighted?: boolean;
  /** Whether it is left out of the leaderboard, and given in breakdowns alone. */
  minor?: boolean;
  of(trials: Scored[]): number | null;
}

/** Why an attempt got its grade. It may show answers. */
export interface Evidence<T extends Task = Task> {
  /** The exhibits that the grade itself holds. They need no suite. */
  stored(grade: Grade): Exhibit[];
  /** The exhibits that need the task's source, or another run of the submission. */
  replayed?(loaded: LoadedTask<T>, grade: Grade, files: Files): Promise<Exhibit[]>;
}

/** All that the runner, the store, the agents and the reports know about a kind of task. */
export interface TaskKind<T extends Task = Task, Options = unknown, Unit = unknown> {
  name: string;
  /** The names of the languages that have the part which the kind needs. */
  languages: string[];
  /** Whether a target must take inputs, through a harness or a command. */
  needsHarness: boolean;
  schema: z.ZodType<T>;
  /** The version of the format that its tasks are stored in, 1 by default. `schema` also reads the earlier ones. */
  taskVersion?: number;
  /** The first mode is the default. */
  modes: [Mode, ...Mode[]];
  budget: Budget;
  /** How many attempts a trial has, each from a clean start. */
  attempts: number;
  /** The agent's time for all attempts together, as a multiple of that for one. No limit by default. */
  trialTime?: number;
  /** Whether a stopped attempt goes on, with its folder and its used time. The episode keeps all its state in that folder. */
  resumes?: boolean;
  make: Maker<T, Options, Unit>;
  /** One line about a task, for listings. */
  summary(task: T): string;
  footprint(loaded: LoadedTask<T>): Promise<Footprint>;
  /** Equal for two tasks of one target that ask the same, whatever their ids and references. */
  identity(loaded: LoadedTask<T>): string;
  /** Does the slow work that all trials of a task share, such as building its target. */
  prepare(loaded: LoadedTask<T>): Promise<void>;
  begin(loaded: LoadedTask<T>, setup: EpisodeSetup): Promise<Episode>;
  /** Reads a submission from a file or a workspace folder that the user names. */
  readSubmission(path: string, loaded: LoadedTask<T>): Promise<Submission>;
  /** Returns the inputs in a submission, for a kind whose submissions are inputs. Only these kinds take `--after`. */
  inputsOf?(loaded: LoadedTask<T>, files: Files): Promise<Uint8Array[]>;
  /** Throws on a failure of ours. It never turns one into a grade. `signal` ends the work early, with `Interrupted`. */
  grade(loaded: LoadedTask<T>, submission: Submission, signal?: AbortSignal): Promise<Grade>;
  /** By default, up to 20 snapshots of an attempt are graded, each by `grade`. */
  snapshots?: SnapshotGrading<LoadedTask<T>>;
  remote: Remote<T, LoadedTask<T>>;
  /** The kind's headline figure over graded trials. */
  score(trials: Scored[]): number | null;
  /** The figure that orders a leaderboard. */
  rankedBy: "passRate" | "score";
  /** For a kind whose score is weighted: a task's difficulty, from the grades of each member of a panel. */
  difficulty?(panel: Grade[][]): number;
  /** For a kind whose agents report defects. */
  findings?(grade: Grade): Finding[];
  metrics: Metric[];
  analysis: Analysis<T>;
  evidence: Evidence<T>;
  audit: Audit<T>;
}

/** What `check` asks of a kind. */
export interface Audit<T extends Task = Task> {
  /** The least that can be handed in. */
  blank(task: T): Files;
  /** `reference` is empty for an unproven task. */
  cheats(loaded: LoadedTask<T>, reference: Files): Promise<Cheat[]>;
  /** The contents that no given file may have. Each key describes its contents for a message. */
  answers(loaded: LoadedTask<T>): Promise<Files>;
  /** The code that no given file may hold in another form, such as compiled or reformatted. */
  fixedCode?(loaded: LoadedTask<T>): Promise<FixedFile[]>;
  /** Finds a given file that passes as it is, and returns its path. */
  giveaway?(loaded: LoadedTask<T>, given: GivenFile[]): Promise<string | undefined>;
  /** Where a task came from, for the suite's card, in a few words that many tasks share. */
  origin(task: T): string;
  /** How hard a task is, for the card, in the same way. */
  difficulty(task: T): string;
}
