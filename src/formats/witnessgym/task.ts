import type { Context } from "../../core/context.js";
import type { NewTask } from "../../core/kind.js";
import type { Files } from "../../core/task.js";
import type { Project, SourceFunction, Variant } from "../../execution/project.js";
import { grade } from "../../kinds/witness/grade.js";
import { distantFiles } from "../../kinds/witness/making/agent/distant.js";
import { bugDigestOf } from "../../kinds/witness/making/duplicates.js";
import { newFailures, selectionOf } from "../../kinds/witness/making/exposure.js";
import { suspectFiles } from "../../kinds/witness/making/hiding.js";
import { limitsFor } from "../../kinds/witness/making/options.js";
import { type Trace, traceLimits, traceProject } from "../../kinds/witness/making/trace.js";
import { Dropped, unlessDropped } from "../../kinds/witness/making/workshop.js";
import { hiddenTests, readClean, referenceOf } from "../../kinds/witness/materials.js";
import { projectOf } from "../../kinds/witness/project.js";
import { type LoadedWitnessTask, packAnswer, type WitnessTask } from "../../kinds/witness/task.js";
import { bucketOf } from "../../kinds/witness/taxonomy.js";
import { BranchmarkError } from "../../support/errors.js";
import { digestFiles, digestOf } from "../../support/hash.js";
import { lineMap, makePatch } from "../../support/patch.js";
import { lastLines } from "../../support/text.js";
import type { Case, Method } from "./case.js";
import type { Injected } from "./projects.js";

export interface Loaded extends Case, Injected {
  methods: Method[];
  /** The buggy files with only the bug mended, where the case has them. */
  fixed?: Files;
}

export interface Checked extends NewTask<WitnessTask> {
  /** Why it is unproven. */
  doubt?: string;
}

/** Builds both twins, finds every test to hide, and has the grader judge the case's own test. */
export async function taskOf(context: Context, loaded: Loaded, testTime: number): Promise<Checked> {
  const { target, buggy, testPath, labels } = loaded;
  const project = await projectOf(context, target);
  checkFiles(project, loaded);
  const fixed = loaded.fixed ?? new Map([...buggy.keys()].map((path) => [path, readClean(project, path)]));
  const twins = { buggy: await compile(project, buggy, "buggy"), fixed: await compile(project, fixed, "fixed") };
  const trace = await traceProject(context, project, { name: target.name, limits: traceLimits({ testTime }), jobs: 1 });
  const exposing = [...new Set([testPath, ...(await filesToHide(project, trace, twins, loaded))])].sort();
  const entered = contextOf(project, trace, loaded);

  const [file = "", ...otherFiles] = [...buggy.keys()].sort(
    (a, b) => Number(loaded.relatedFiles.includes(b)) - Number(loaded.relatedFiles.includes(a)),
  );
  const task: WitnessTask = {
    id: `${target.name.slice(0, 80)}-${digestOf([target.digest, loaded.id, digestFiles(buggy)]).slice(0, 12)}`,
    ...{ kind: "witness", target: target.name, proven: true, importedFrom: { format: "witnessgym", name: loaded.id } },
    ...labels,
    // A case does not say which others have its bug. Those that may have are one family, so that no split parts them.
    family: `${labels.bugType.slice(0, 80)}-${digestOf([loaded.repo, labels.bugType, file]).slice(0, 12)}`,
    ...(labels.depth === 0 && { bugDigest: bugDigestOf(file, Buffer.from(buggy.get(file) ?? []).toString()) }),
    ...{ file, ...firstChange(project, file, buggy), location: "file" },
    ...(otherFiles.length > 0 && { otherFiles }),
    ...(!loaded.fixed && (labels.depth > 0 || labels.operators.length > 0) && { unlikeTwins: true }),
    contextLength: entered.length,
    bucket: loaded.bucket ?? bucketOf(entered.length),
    testPath,
    limits: limitsFor(testTime),
  };
  const secrets = packAnswer({
    bugPatch: makePatch(buggy, (path) => readClean(project, path)),
    fixPatch: makePatch(
      new Map([...fixed].filter(([path, bytes]) => bytes !== buggy.get(path))),
      (path) => buggy.get(path) ?? readClean(project, path),
    ),
    exposing,
    context: entered,
  });
  const doubt = await doubtAbout({ context, target, task, secrets }, project, twins, hiddenTests(project, exposing));
  return { task: { ...task, proven: doubt === undefined }, secrets, doubt };
}

type Twins = Record<"buggy" | "fixed", Variant>;

function checkFiles(project: Project, { buggy, testPath }: Loaded): void {
  if (!project.testFiles.includes(testPath))
    throw new BranchmarkError(`Its official test, ${testPath}, is not among the tests that the project runs.`);
  if (buggy.size === 0) throw new BranchmarkError("Its patch changes no file of the project.");
  const stray = [...buggy.keys()].find((path) => !project.productionFiles.includes(path));
  if (stray) throw new BranchmarkError(`Its patch changes ${stray}, which is not production code in Java.`);
}

async function compile(project: Project, edits: Files, twin: string): Promise<Variant> {
  const variant = await project.build(edits);
  if (!("diagnostics" in variant)) return variant;
  throw new BranchmarkError(`Its ${twin} code does not compile:\n${lastLines(variant.diagnostics, 10)}`);
}

/** By the rules for a bug that an agent made: the tests that enter a changed file run alone, and all others run too. */
async function filesToHide(project: Project, trace: Trace, twins: Twins, { buggy, fixed }: Loaded): Promise<string[]> {
  const reach = trace.reaching(project.functions.flatMap(({ path }, index) => (buggy.has(path) ? [index] : [])));
  const shop = { project, trace };
  const near = await suspectFiles(shop, [...buggy.keys()], { buggy: twins.buggy, reach, failures: [] }, reach);
  const mended = fixed ? twins.fixed : { ...twins.fixed, edits: new Map() };
  const far = await unlessDropped(distantFiles(shop, { exposure: { buggy: twins.buggy, reach }, fixed: mended }));
  const breaks = async (file: Trace["files"][number]): Promise<boolean> => {
    const run = await project.run(twins.fixed, selectionOf([file]));
    return run.ended !== "finished" || newFailures(run, [file]).length > 0;
  };
  for (const file of fixed ? reach : [])
    if (await breaks(file))
      throw new BranchmarkError(`With fix.patch, ${file.path} fails. It passes on the clean code.`);
  if (far instanceof Dropped) throw new BranchmarkError("With fix.patch, a test fails that passes on the clean code.");
  return [...near, ...far];
}

/** The case's own list, as far as it names functions of the project. Without one, what its official test enters here. */
function contextOf({ functions }: Project, trace: Trace, { methods, testPath }: Loaded): SourceFunction[] {
  const simple = (name: string): string | undefined => name.replace(/\(.*/s, "").split(/[.#:]/).at(-1);
  const listed = methods.flatMap(({ name, path, line = 0 }) => {
    const inFile = functions.filter((own) => own.path === path);
    const named = inFile.filter((own) => name !== undefined && simple(own.name) === simple(name));
    const around = (own: SourceFunction): boolean => own.line <= line && line <= own.lastLine;
    const nearest = named.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line));
    return named.findLast(around) ?? nearest[0] ?? inFile.findLast(around) ?? [];
  });
  const traced = trace.files.find(({ path }) => path === testPath)?.entered ?? [];
  return listed.length > 0 ? [...new Set(listed)] : traced.flatMap((index) => functions[index] ?? []);
}

/** A case does not say which of its changed lines is the bug. No brief shows these. */
function firstChange(project: Project, file: string, buggy: Files): Pick<WitnessTask, "function" | "line"> {
  const lines = lineMap(readClean(project, file), buggy.get(file) ?? new Uint8Array());
  let line = 1;
  while (lines.get(line) === line) line++;
  const inFile = project.functions.filter(({ path }) => path === file);
  const home = inFile.findLast((own) => own.line <= line && line <= own.lastLine);
  return { function: home?.name ?? file.replace(/^.*\/|\.java$/g, ""), line };
}

/** Undefined if the official test passes. Throws `UnmergeableTwins` where no test could ever be graded. */
async function doubtAbout(
  loaded: LoadedWitnessTask,
  project: Project,
  twins: Twins,
  hidden: Set<string>,
): Promise<string | undefined> {
  const { testPath, limits } = loaded.task;
  const submitted = referenceOf(project, testPath, hidden);
  const { passed, outcome } = await grade(loaded, { files: submitted });
  if (passed) return undefined;
  await project.stage({ ...twins, hidden, submitted, testFile: testPath, limits }, async (staging) => {
    if (staging.staged) await staging.stage.runBlind(["buggy"]);
  });
  return `its official test is graded ${outcome}`;
}
