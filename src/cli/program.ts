import { Command } from "commander";
import { packageVersion } from "../support/package-files.js";
import { addCache } from "./commands/cache.js";
import { addCalibrate } from "./commands/calibrate.js";
import { addCheck } from "./commands/check.js";
import { addCover } from "./commands/cover.js";
import { addDemo } from "./commands/demo.js";
import { addDoctor } from "./commands/doctor.js";
import { addEvolution } from "./commands/evolution.js";
import { addExport } from "./commands/export.js";
import { addFindings } from "./commands/findings.js";
import { addGrade } from "./commands/grade.js";
import { addImport } from "./commands/import.js";
import { addInit } from "./commands/init.js";
import { addMake } from "./commands/make.js";
import { addMcp } from "./commands/mcp.js";
import { addMerge } from "./commands/merge.js";
import { addOpen } from "./commands/open.js";
import { addRealism } from "./commands/realism.js";
import { addRegrade } from "./commands/regrade.js";
import { addReport } from "./commands/report.js";
import { addRun } from "./commands/run.js";
import { addSelect } from "./commands/select.js";
import { addServe } from "./commands/serve.js";
import { addSplit } from "./commands/split.js";
import { addTargets } from "./commands/targets.js";
import { addTasks } from "./commands/tasks.js";
import { addTriage } from "./commands/triage.js";
import { addView } from "./commands/view.js";
import { addWorker } from "./commands/worker.js";

const COMMANDS = [
  addDemo,
  addDoctor,
  addTargets,
  addInit,
  addMake,
  addTasks,
  addMerge,
  addSplit,
  addSelect,
  addOpen,
  addGrade,
  addCheck,
  addRun,
  addRegrade,
  addMcp,
  addServe,
  addCalibrate,
  addReport,
  addView,
  addFindings,
  addEvolution,
  addRealism,
  addExport,
  addImport,
  addCover,
  addTriage,
  addWorker,
  addCache,
];

export function createProgram(): Command {
  const program = new Command("branchmark")
    .description("Turn a real codebase into a fresh benchmark of how well AI agents test software.")
    .version(packageVersion())
    .option("--json", "print one JSON value on stdout")
    .option("--install", "install missing system packages without asking")
    .option("--sandbox <name>", "bubblewrap (the default), podman or docker")
    .option("--toolchain <image>", "build and run C and C++ in this image")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  for (const add of COMMANDS) add(program);
  return program;
}
