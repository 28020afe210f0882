import { posix } from "node:path";
import type { Context } from "../../core/context.js";
import type { NewTask } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import type { Files } from "../../core/task.js";
import type { Project, SourceFunction, Variant } from "../../execution/project.js";
import { BranchmarkError } from "../../support/errors.js";
import { lineMap, makePatch } from "../../support/patch.js";
import { lastLines } from "../../support/text.js";
import { catchDrop } from "../making/drop.js";
import { grade } from "./grade.js";
import { hiddenTests } from "./hidden.js";
import { distantFiles, failingFiles } from "./making/agent/distant.js";
import { WitnessDrop } from "./making/drop.js";
import { bugDigestOf } from "./making/duplicates.js";
import { suspectFiles } from "./making/hiding.js";
import { limitsFor } from "./making/options.js";
import { indexedFunctions } from "./making/setup.js";
import type { Trace } from "./making/trace.js";
import { traceProject } from "./making/tracing.js";
import { readClean, referenceOf } from "./materials.js";
import { projectOf } from "./project.js";
import { packAnswer, type WitnessTask } from "./task.js";
import { type Bucket, bucketOf } from "./taxonomy.js";

const SHOWN_DIAGNOSTIC_LINES = 10;

/** A bug that another tool made. */
export interface ImportedBug {
  target: Target;
  labels: Pick<WitnessTask, "id" | "importedFrom" | "bugType" | "category" | "depth" | "operators" | "family">;
  /** The changed files, with the bug in them. */
  buggy: Files;
  /** The same files with only the bug mended. Without them, the clean code is the fixed twin. */
  fixed?: Files;
  /** The changed file that the agent is told has the bug, and the other changed files. */
  file: string;
  otherFiles: string[];
  /** The existing test file that is said to expose the bug. */
  testPath: string;
  /** The CPU seconds for one run of a test. */
  testTime: number;
  /** By default, the bucket follows from the context's length. */
  bucket?: Bucket;
  /** What the mode `with-context` shows. By default that is a list of the context's functions. */
  contextText?: string;
  /** Picks the bug's context from the project's functions. If it picks none, the context is what the test enters. */
  contextAmong(functions: SourceFunction[]): SourceFunction[];
}

export interface ImportedTask extends NewTask<WitnessTask> {
  /** Why the task is unproven, if it is. */
  doubt?: string;
}

type BuiltTwins = Record<"buggy" | "fixed", Variant>;

/** Builds both twins, finds every test to hide, and has the grader judge the bug's own test. */
export async function importWitnessTask(context: Context, bug: ImportedBug): Promise<ImportedTask> {
  const { target, buggy, testPath, testTime } = bug;
  const project = await projectOf(context, target);
  checkFiles(project, bug);
  const readCleanFile = (path: string): Uint8Array => readClean(project, path);
  const fixed = bug.fixed ?? new Map([...buggy.keys()].map((path) => [path, readCleanFile(path)]));
  const twins = { buggy: await compile(project, buggy, "buggy"), fixed: await compile(project, fixed, "fixed") };
  const trace = await traceProject(context, project, { name: target.name, testTime, jobs: 1 });
  const exposing = [...new Set([testPath, ...(await filesToHide(project, trace, twins, bug))])].sort();
  const entered = contextOf(project, trace, bug);

  const task = taskOf(project, bug, entered.length);
  const changedByFix = new Map([...fixed].filter(([path, bytes]) => bytes !== buggy.get(path)));
  const secrets = packAnswer({
    bugPatch: makePatch(buggy, readCleanFile),
    fixPatch: makePatch(changedByFix, (path) => buggy.get(path) ?? readCleanFile(path)),
    exposing,
    context: entered,
    contextText: bug.contextText,
  });

  const hidden = hiddenTests(project, exposing);
  const submitted = referenceOf(project, testPath, hidden);
  const { passed, outcome } = await grade({ context, target, task, secrets }, { files: submitted });
  if (passed) return { task, secrets };
  // This throws `UnmergeableTwins` if no test at all could be graded, and such a task is refused.
  await project.stage({ ...twins, hidden, submitted, testFile: testPath, limits: task.limits }, async (staging) => {
    if (staging.staged) await staging.stage.runBlind(["buggy"]);
  });
  return { task: { ...task, proven: false }, secrets, doubt: `its official test is graded ${outcome}` };
}

function taskOf(project: Project, bug: ImportedBug, contextLength: number): WitnessTask {
  const { file, otherFiles } = bug;
  const { id, ...labels } = bug.labels;
  const buggyFile = bug.buggy.get(file) ?? new Uint8Array();
  const hasOperators = labels.depth > 0 || labels.operators.length > 0;
  return {
    id,
    kind: "witness",
    target: bug.target.name,
    proven: true,
    ...labels,
    ...(labels.depth === 0 && { bugDigest: bugDigestOf(file, buggyFile) }),
    file,
    ...firstChange(project, file, buggyFile),
    location: "file",
    ...(otherFiles.length > 0 && { otherFiles }),
    ...(hasOperators && !bug.fixed && { unlikeTwins: true }),
    contextLength,
    bucket: bug.bucket ?? bucketOf(contextLength),
    testPath: bug.testPath,
    limits: limitsFor(bug.testTime),
  };
}

function checkFiles(project: Project, { buggy, testPath }: ImportedBug): void {
  if (!project.testFiles.includes(testPath))
    throw new BranchmarkError(`Its official test, ${testPath}, is not among the tests that the project runs.`);
  if (buggy.size === 0) throw new BranchmarkError("Its patch changes no file of the project.");
  const stray = [...buggy.keys()].find((path) => !project.productionFiles.includes(path));
  if (stray) throw new BranchmarkError(`Its patch changes ${stray}, which is not production code in Java.`);
}

async function compile(project: Project, edits: Files, twin: keyof BuiltTwins): Promise<Variant> {
  const variant = await project.build(edits);
  if (!("diagnostics" in variant)) return variant;
  const diagnostics = lastLines(variant.diagnostics, SHOWN_DIAGNOSTIC_LINES);
  throw new BranchmarkError(`Its ${twin} code does not compile:\n${diagnostics}`);
}

/** As for a bug that an agent made, the tests that enter a changed file run alone, and all others run too. */
async function filesToHide(project: Project, trace: Trace, twins: BuiltTwins, bug: ImportedBug): Promise<string[]> {
  const inChangedFiles = indexedFunctions(project).filter(({ path }) => bug.buggy.has(path));
  const reach = trace.reaching(inChangedFiles.map(({ index }) => index));
  const exposure = { buggy: twins.buggy, reach, failures: [] };
  const near = await suspectFiles({ project, trace }, [...bug.buggy.keys()], exposure, reach);
  // A fixed twin that is the clean code can break no test, and needs no run.
  const fixed = bug.fixed ? twins.fixed : { ...twins.fixed, edits: new Map() };
  const distant = await catchDrop(WitnessDrop, distantFiles({ project, trace }, { exposure, fixed }));
  for (const file of bug.fixed ? reach : []) {
    const failing = await failingFiles(project, twins.fixed, file);
    if (failing.length > 0)
      throw new BranchmarkError(`With fix.patch, ${file.path} fails. It passes on the clean code.`);
  }
  if (distant instanceof WitnessDrop)
    throw new BranchmarkError("With fix.patch, a test fails that passes on the clean code.");
  return [...near, ...distant];
}

function contextOf({ functions }: Project, trace: Trace, bug: ImportedBug): SourceFunction[] {
  const picked = bug.contextAmong(functions);
  if (picked.length > 0) return picked;
  const entered = trace.files.find(({ path }) => path === bug.testPath)?.entered ?? [];
  return entered.flatMap((index) => functions[index] ?? []);
}

/** An imported bug does not say which of its changed lines is the bug, so the first stands for it. No brief shows it. */
function firstChange(project: Project, file: string, buggy: Uint8Array): Pick<WitnessTask, "function" | "line"> {
  const newLines = lineMap(readClean(project, file), buggy);
  let line = 1;
  while (newLines.get(line) === line) line++;
  const inFile = project.functions.filter(({ path }) => path === file);
  const innermost = inFile.findLast((entry) => entry.line <= line && line <= entry.lastLine);
  return { function: innermost?.name ?? posix.parse(file).name, line };
}
