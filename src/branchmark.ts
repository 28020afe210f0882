import { type Card, type CheckOptions, checkSuite } from "./audit/check.js";
import { type ClusterOptions, maybeDispatched, work } from "./cluster/request.js";
import type { WorkerOptions } from "./cluster/worker-options.js";
import { type ContextOptions, createContext } from "./context.js";
import type { Grade } from "./core/task.js";
import { type Coverage, cover } from "./cover.js";
import { type Diagnosis, type DoctorRequest, doctor } from "./doctor.js";
import { parseBranchQuery } from "./execution/coverage/branch-query.js";
import type { Conversion, ExportRequest, ImportRequest } from "./formats/convert.js";
import type { MakeArenaOptions } from "./kinds/arena/public.js";
import type { MakeCrashOptions } from "./kinds/crash/public.js";
import type { MakeHuntOptions } from "./kinds/hunt/public.js";
import type { MakeReachOptions } from "./kinds/reach/public.js";
import { KINDS, kindNamed, unfitFor } from "./kinds/registry.js";
import type { MakeWitnessOptions } from "./kinds/witness/public.js";
import { type InitOptions, type InitResult, initTarget } from "./loading/init.js";
import { loadCoverageTarget, loadTarget } from "./loading/load.js";
import { catalogManifests, findManifest, takesInputs } from "./loading/manifest.js";
import type { Report } from "./report/analysis/report.js";
import type { ReportOptions } from "./report/request.js";
import type { HtmlOptions } from "./report/site/offline.js";
import type { Viewer, ViewOptions } from "./report/site/server.js";
import { createAgentJobRunner, type Hiring } from "./runs/agent-job-runner.js";
import { type CalibrateOptions, type Calibration, calibrate } from "./runs/calibrate.js";
import { type DryRun, dryRun } from "./runs/dry-run.js";
import { readEarlier } from "./runs/earlier.js";
import { type Decision, type RunFindings, reviewFindings } from "./runs/findings.js";
import { type RegradeOptions, type RegradeResult, regrade } from "./runs/regrade.js";
import type { RunRequest } from "./runs/request.js";
import { type RunResult, runSuite } from "./runs/run.js";
import {
  listTasks,
  type RatedTask,
  type SelectRequest,
  type SelectResult,
  selectSuite,
  type TaskFilters,
} from "./runs/select.js";
import type { ServeOptions } from "./runs/serve-task.js";
import type { ServiceOptions } from "./serving/options.js";
import type { Service } from "./serving/service.js";
import { type Evolution, patchEvolution } from "./studies/evolution.js";
import type { PatchFilter } from "./studies/injected.js";
import { type RealismRequest, type RealismResult, studyRealism } from "./studies/realism/study.js";
import { agentJobsDir, type MakeRequest, type MakeResult, makeSuite } from "./suites/make.js";
import { type OpenedTask, openTask } from "./suites/open.js";
import { type MergeRequest, type MergeResult, mergeSuites } from "./suites/parts/merge.js";
import { type SplitRequest, type SplitResult, splitSuite } from "./suites/parts/split.js";
import { Suite } from "./suites/suite.js";
import type { CacheReport, CacheRequest } from "./support/cache-upkeep.js";
import { UsageError } from "./support/errors.js";
import { listInputs } from "./targets/inputs.js";
import { type TriagedInput, triageInputs } from "./triage.js";

export interface CatalogEntry {
  name: string;
  language: string;
  kinds: string[];
  domain?: string;
  description?: string;
}

export type MakeOptions = MakeRequest &
  ClusterOptions & {
    /** For witness tasks: the agent that makes the bugs, instead of rules. */
    injector?: Hiring;
  } & (
    | ({ kind: "reach" } & MakeReachOptions)
    | ({ kind: "arena" } & MakeArenaOptions)
    | ({ kind: "crash" } & MakeCrashOptions)
    | ({ kind: "witness" } & MakeWitnessOptions)
    | ({ kind: "hunt" } & MakeHuntOptions)
  );

/** The command line as a library. Builds and executors stay warm between calls, so `close` it when you are done. */
export class Branchmark {
  readonly #context: ReturnType<typeof createContext>;
  readonly #services: Service[] = [];
  readonly #options: ContextOptions;

  constructor(options: ContextOptions = {}) {
    this.#options = options;
    this.#context = createContext(options);
  }

  doctor(request: DoctorRequest = {}): Promise<Diagnosis> {
    return doctor(this.#context, request);
  }

  /** Shows the cache's sizes, after pruning or verifying it if that is the `action`. */
  async cache(request: CacheRequest = {}): Promise<CacheReport> {
    const { cache, signal } = this.#context;
    const { maintainCache } = await import("./support/cache-upkeep.js");
    return maintainCache(cache.dir, request, signal);
  }

  async targets(): Promise<CatalogEntry[]> {
    return (await catalogManifests()).map((manifest) => {
      const { name, language, domain, description } = manifest;
      const kinds = KINDS.filter((kind) => !unfitFor(kind, manifest)).map((kind) => kind.name);
      return { name, language, kinds, domain, description };
    });
  }

  /** Writes a `target.yaml` into a project's folder. It never replaces one. */
  init(dir: string, options: InitOptions = {}): Promise<InitResult> {
    return initTarget(this.#context, dir, options);
  }

  /** `inputs` are files or folders. `branch` is written `FILE:LINE:COL=true|false`. */
  async cover(target: string, inputs: string[], options: { branch?: string } = {}): Promise<Coverage> {
    const branch = options.branch === undefined ? undefined : parseBranchQuery(options.branch);
    const files = listInputs(inputs);
    return cover(this.#context, await loadCoverageTarget(this.#context, target, "cover"), files, branch);
  }

  /** Crash verdicts, in the order given. `output` adds what each run printed. */
  async triage(target: string, inputs: string[], { output = false } = {}): Promise<{ inputs: TriagedInput[] }> {
    const files = listInputs(inputs);
    const { manifest } = await findManifest(target);
    if (!takesInputs(manifest)) throw new UsageError(`${manifest.name} has no harness, so it takes no inputs.`);
    return triageInputs(this.#context, await loadTarget(this.#context, target), files, output);
  }

  async make({ injector, ...request }: MakeOptions): Promise<MakeResult> {
    const agent = injector && (await createAgentJobRunner(this.#context, injector, agentJobsDir(request.out)));
    return maybeDispatched(this.#context, request, (rest, dispatch) =>
      makeSuite(this.#context, rest, agent, dispatch, readEarlier),
    );
  }

  tasks(suite: string, filters: TaskFilters = {}): Promise<RatedTask[]> {
    return listTasks(this.#context, suite, filters);
  }

  /** Writes some of a suite's tasks as a new suite. */
  select(request: SelectRequest): Promise<SelectResult> {
    return selectSuite(this.#context, request);
  }

  /** Puts the tasks of several suites into one, each task once. */
  merge(request: MergeRequest): Promise<MergeResult> {
    return mergeSuites(this.#context, request);
  }

  /** Writes the suites `train` and `test`, which share no program, function or bug family. */
  split(request: SplitRequest): Promise<SplitResult> {
    return splitSuite(this.#context, request);
  }

  async open(suite: string, task: string, dir: string, options: { mode?: string } = {}): Promise<OpenedTask> {
    const opened = await Suite.open(suite);
    const loaded = await opened.load(this.#context, task);
    return openTask(loaded, opened.budgetOf(loaded.task.kind), dir, options.mode);
  }

  /** `submission` is a file or a workspace folder, or the submission's files by name. */
  async grade(suite: string, task: string, submission: string | Record<string, Uint8Array>): Promise<Grade> {
    const opened = await Suite.open(suite);
    const loaded = await opened.load(this.#context, task);
    const kind = kindNamed(loaded.task.kind);
    if (typeof submission === "string") return kind.grade(loaded, await kind.readSubmission(submission, loaded));
    return kind.grade(loaded, { files: new Map(Object.entries(submission)) });
  }

  /** Audits a suite, and returns its card. */
  check(suite: string, options: CheckOptions = {}): Promise<Card> {
    return checkSuite(this.#context, suite, options);
  }

  run(request: RunRequest & ClusterOptions): Promise<RunResult> {
    return maybeDispatched(this.#context, request, (rest, dispatch) => runSuite(this.#context, rest, dispatch));
  }

  /** Lists the trials that `run` would start, and the most that they can cost. */
  dryRun({ temporal, queue: _, workerTimeout: __, ...request }: RunRequest & ClusterOptions): Promise<DryRun> {
    return dryRun(this.#context, request, temporal !== undefined);
  }

  /** Does the jobs that `run` and `make` send to a Temporal server, until this library's `signal` aborts. */
  worker(options: WorkerOptions): Promise<{ jobs: number }> {
    return work(this.#context, options, (signal) => createContext({ ...this.#options, signal }));
  }

  /** Serves one task's tools to an MCP client, and grades the result when the client leaves. */
  async mcp(suite: string, task: string, options: ServeOptions = {}): Promise<Grade> {
    const { serveTask } = await import("./runs/serve-task.js");
    const opened = await Suite.open(suite);
    const loaded = await opened.load(this.#context, task);
    return serveTask(loaded, opened.budgetOf(loaded.task.kind), options);
  }

  /** Serves a suite's tasks and rewards over HTTP, until it or this library is closed. */
  async serve(suite: string, options: ServiceOptions = {}): Promise<Service> {
    const { startService } = await import("./serving/service.js");
    const service = await startService(this.#context, suite, options);
    this.#services.push(service);
    return service;
  }

  /** Grades a run's kept submissions again, and stores the new grades. */
  regrade(run: string, options: RegradeOptions = {}): Promise<RegradeResult> {
    return regrade(this.#context, run, options);
  }

  /**
   * Stores the solve rates that `runs` give a suite's tasks, and freezes the difficulty of its crash tasks if they
   * cover all.
   */
  calibrate(suite: string, runs: string[], options: CalibrateOptions = {}): Promise<Calibration> {
    return calibrate(this.#context, suite, runs, options);
  }

  async report(runs: string[], options: ReportOptions = {}): Promise<Report> {
    const { report } = await import("./report/request.js");
    return report(runs, options, this.#context.signal);
  }

  /** Like `report`, and writes the viewer as one file that works offline. */
  async reportHtml(runs: string[], file: string, options: HtmlOptions = {}): Promise<Report> {
    const { writeHtml } = await import("./report/site/offline.js");
    return writeHtml(this.#context, runs, file, options);
  }

  /** Serves the viewer on loopback, until it or this library is closed. */
  async view(runs: string[], options: ViewOptions = {}): Promise<Viewer> {
    const { serve } = await import("./report/site/server.js");
    return serve(this.#context, runs, options);
  }

  /** Lists the defects that a run's agents reported, after storing a person's decision on one if it is given. */
  findings(run: string, decision?: Decision): Promise<RunFindings> {
    return reviewFindings(run, decision);
  }

  /** How the patches of a suite's witness tasks grow with depth. */
  evolution(suite: string, filter: PatchFilter = {}): Promise<Evolution> {
    return patchEvolution(this.#context, suite, filter);
  }

  /**
   * Has a model try to tell a suite's injected bugs from historical ones. Without a `judge`, it only matches the pairs.
   */
  realism(request: RealismRequest): Promise<RealismResult> {
    return studyRealism(this.#context, request);
  }

  /** Writes a suite or a run in another tool's format. */
  async export(request: ExportRequest): Promise<Conversion> {
    const { exportAs } = await import("./formats/convert.js");
    return exportAs(this.#context, request);
  }

  /** Adds tasks in another tool's format to a suite. If it fails, the suite is as it was. */
  async import(request: ImportRequest): Promise<Conversion> {
    const { importFrom } = await import("./formats/convert.js");
    return importFrom(this.#context, request);
  }

  async close(): Promise<void> {
    // A service's requests must end before the executors and folders that they use.
    await Promise.all(this.#services.splice(0).map((service) => service.close()));
    return this.#context.close();
  }
}
