export type { Card, CheckOptions } from "./audit/check.js";
export { Branchmark, type CatalogEntry, type MakeOptions } from "./branchmark.js";
export type { ClusterOptions } from "./cluster/request.js";
export type { WorkerOptions } from "./cluster/worker-options.js";
export type { ContextOptions } from "./context.js";
export type {
  Agent,
  Allowance,
  Assignment,
  Budget,
  Clock,
  Memory,
  ModelCall,
  StopReason,
  Tariff,
  Tool,
  TranscriptEvent,
  Usage,
  Workspace,
} from "./core/agent.js";
export type { ProgressEvent } from "./core/context.js";
export type { Score, Spent, Step } from "./core/curve.js";
export type { Panel } from "./core/panel.js";
export type { Command, Ending, Limits, Mount, Quota, Root, Sandbox, SandboxProcess } from "./core/sandbox.js";
export type { Grade, Task } from "./core/task.js";
export type { TestSummary } from "./core/test-summary.js";
export type { Trial } from "./core/trial.js";
export type { Coverage, CoveredInput } from "./cover.js";
export type { Diagnosis, DoctorRequest } from "./doctor.js";
export type { Conversion, ExportRequest, ImportRequest } from "./formats/convert.js";
export type { ArenaGrade, ArenaTask } from "./kinds/arena/public.js";
export type { CrashGrade, CrashTask } from "./kinds/crash/public.js";
export type { HarborGrade, HarborTask } from "./kinds/harbor/public.js";
export type { HuntGrade, HuntTask } from "./kinds/hunt/public.js";
export type { ReachGrade, ReachTask } from "./kinds/reach/public.js";
export type { WitnessGrade, WitnessTask } from "./kinds/witness/public.js";
export type { InitOptions, InitResult } from "./loading/init.js";
export type { BudgetCurve, BudgetPoint } from "./report/analysis/budgets.js";
export type { Difference, Figure } from "./report/analysis/figures.js";
export type { Board, Report } from "./report/analysis/report.js";
export type { Row } from "./report/analysis/rows.js";
export type { Saturation } from "./report/analysis/saturation.js";
export type { Solving } from "./report/analysis/solving.js";
export { type ExportFormat, exportReport } from "./report/export.js";
export type { ReportOptions } from "./report/request.js";
export type { HtmlOptions } from "./report/site/offline.js";
export type { Viewer, ViewOptions } from "./report/site/server.js";
export { formatReport } from "./report/terminal.js";
export type { Hiring } from "./runs/agent-job-runner.js";
export type { CalibrateOptions, Calibration } from "./runs/calibrate.js";
export type { DryRun } from "./runs/dry-run.js";
export type { Decision, RunFinding, RunFindings } from "./runs/findings.js";
export { type Matrix, readMatrix } from "./runs/matrix-file.js";
export type { RegradeOptions, RegradeResult } from "./runs/regrade.js";
export type { RunLineup, RunRequest } from "./runs/request.js";
export type { RunResult } from "./runs/run.js";
export type { RatedTask, SelectRequest, SelectResult, TaskFilters } from "./runs/select.js";
export type { ServeOptions } from "./runs/serve-task.js";
export type { ServiceOptions } from "./serving/options.js";
export type { Service } from "./serving/service.js";
export type { Evolution } from "./studies/evolution.js";
export type { RealismRequest, RealismResult } from "./studies/realism/study.js";
export type { BudgetOptions, DefaultBudget } from "./suites/budgets.js";
export type { MakeResult } from "./suites/make.js";
export type { OpenedTask } from "./suites/open.js";
export type { MergeRequest, MergeResult } from "./suites/parts/merge.js";
export type { SplitRequest, SplitResult } from "./suites/parts/split.js";
export type { SolveRate } from "./suites/solve-rates.js";
export type { CacheReport, CacheRequest } from "./support/cache-upkeep.js";
export { BranchmarkError, FatalError, Interrupted, UsageError } from "./support/errors.js";
export type { TriagedInput } from "./triage.js";
