import { existsSync, readFileSync } from "node:fs";
import { readdir, rmdir, unlink } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Files } from "../../../core/task.js";
import type { StageSetup, Staging, TestRun, Twin } from "../../../execution/project.js";
import { systemCode } from "../../../support/errors.js";
import { isUnder, unlessMissing, writeReadable } from "../../../support/files.js";
import { inParallel } from "../../../support/parallel.js";
import { evenCopy, linkTree } from "../../../support/tree.js";
import type { JavaBuild } from "./build.js";
import type { Classes, Compiler } from "./compiler.js";
import { type RunRequest, runTests, startRunner, type TestSet } from "./runner.js";
import { type CompiledClass, compiledClasses, type JavaVariant, visibleTo, withMissingClasses } from "./variant.js";
import { watchedCleanClasses, watchedTwin } from "./watched-classes.js";

const COMPILE_SECONDS = 600;
/** Writing a file fails with these where its path is a folder, or leads through a file. */
const PATH_CONFLICTS = new Set<string | undefined>(["EEXIST", "EISDIR", "ENOTDIR"]);

export interface JavaStageSetup extends StageSetup {
  buggy: JavaVariant;
  fixed?: JavaVariant;
  set: TestSet;
  testClass: string;
}

/** Compiles a submission against each twin, and lays each out under `dir` when it is first run. */
export async function stage(
  context: Context,
  build: JavaBuild,
  compiler: Compiler,
  requested: JavaStageSetup,
  dir: string,
): Promise<Staging> {
  const setup = withoutCleanFiles(build, requested);
  const { set, hidden, submitted } = setup;
  const isHiddenOrReplaced = (source = ""): boolean => hidden.has(source) || submitted.has(source);
  const variants = { buggy: setup.buggy, fixed: setup.fixed ?? setup.buggy };
  const classesOf = (twin: Twin): CompiledClass[] =>
    variants[twin].classes.filter(({ source }) => !isHiddenOrReplaced(source));
  const { edited, resources } = splitSubmission(build, setup);

  const without = [...build.units.values()].flatMap((unit) => (isHiddenOrReplaced(unit.path) ? unit.classes : []));
  const tests: Record<Twin, CompiledClass[]> = { buggy: [], fixed: [] };
  const twinsToCompile: Twin[] = setup.fixed ? ["buggy", "fixed"] : ["buggy"];
  for (const twin of twinsToCompile) {
    const replaced = visibleTo(set, set.classpath, classesOf(twin));
    const work = { edited, replaced, without, seconds: COMPILE_SECONDS };
    const outputs = edited.size === 0 ? [] : await compiler.compile(set, work);
    if ("diagnostics" in outputs) return { staged: false, problem: "compile-error", twin, ...outputs };
    tests[twin] = compiledClasses(set, outputs);
  }
  const submittedPaths = [...tests.buggy.map(({ name }) => `${name}.class`), ...resources.keys()];
  const shadowed = productionFileAmong(build, classesOf("buggy"), submittedPaths);
  if (shadowed) return { staged: false, problem: "forbidden", reason: `A test file would replace ${shadowed}.` };

  const folders: Partial<Record<Twin, Promise<string>>> = {};
  const folderOf = (twin: Twin): Promise<string> => {
    const sources = new Map([...variants[twin].edits, ...submitted]);
    const content = { set, hidden, sources, resources, classes: [...classesOf(twin), ...tests[twin]] };
    folders[twin] ??= layOut(build, content, join(dir, twin)).then((folder) =>
      setup.concealsEdits ? evenCopy(folder) : folder,
    );
    return folders[twin];
  };
  try {
    await folderOf("buggy");
  } catch (error) {
    if (!PATH_CONFLICTS.has(systemCode(error))) throw error;
    return {
      staged: false,
      problem: "forbidden",
      reason: "A test resource has the name of a folder of classes, or lies under a file.",
    };
  }

  const classesToMerge = (twin: Twin, other: Twin): Classes => {
    const classes = withMissingClasses(build, classesOf(twin), classesOf(other));
    return visibleTo(set, set.tests.classpath, classes);
  };
  return {
    staged: true,
    stage: {
      limits: setup.limits,
      async run(twin) {
        const [run] = await inNewJvm(context, build, setup, await folderOf(twin), [undefined]);
        return run as TestRun;
      },
      async runBlind(twins) {
        const both = { buggy: classesToMerge("buggy", "fixed"), fixed: classesToMerge("fixed", "buggy") };
        const merged = await inParallel(twins, 1, (twin) => compiler.blind(both, twin));
        return inNewJvm(context, build, setup, await folderOf("buggy"), merged);
      },
      async startWatched() {
        const both = {
          buggy: await watchedTwin(build, compiler, classesToMerge("buggy", "fixed")),
          fixed: await watchedTwin(build, compiler, classesToMerge("fixed", "buggy")),
        };
        const clean = await watchedCleanClasses(context, build, compiler, set);
        const others = new Map([...clean].filter(([name]) => !both.buggy.has(name)));
        const selected = new Map([[setup.testClass, setup.testFile]]);
        const jvm = await startRunner(context, build, set, await folderOf("buggy"), {
          signal: setup.signal,
          blind: true,
        });
        return {
          async run(twin, watch, selection) {
            const classes = await compiler.blind(both, twin);
            const request: RunRequest = {
              ...selection,
              selected,
              classes,
              probes: "blind",
              watch: { ...watch, others },
            };
            const { result } = await runTests(jvm, build, set, request);
            return result;
          },
          close: () => jvm.close(),
        };
      },
    },
  };
}

/** Sorts a submission into code to compile, and resources by their names on the classpath. Other files are in neither. */
function splitSubmission(build: JavaBuild, { set, submitted }: JavaStageSetup): { edited: Files; resources: Files } {
  const edited = new Map<string, Uint8Array>();
  const resources = new Map<string, Uint8Array>();
  for (const [path, bytes] of submitted) {
    const isCode = path.endsWith(".java") && (build.units.has(path) || isUnder(set.roots, path));
    const resourceRoot = set.resourceRoots.find((folder) => isUnder([folder], path));
    if (isCode) edited.set(path, bytes);
    else if (resourceRoot !== undefined) resources.set(posix.relative(resourceRoot, path), bytes);
  }
  return { edited, resources };
}

/** A submission that only puts hidden files back, with all that they use, is already compiled. */
function withoutCleanFiles({ layout, units }: JavaBuild, setup: JavaStageSetup): JavaStageSetup {
  const hidden = new Set([...setup.hidden].filter((path) => !setup.submitted.has(path)));
  const isRestored = ([path, bytes]: [string, Uint8Array]): boolean =>
    units.get(path)?.uses.every((used) => !hidden.has(used)) === true &&
    readFileSync(join(layout.project, path)).equals(bytes);
  return [...setup.submitted].every(isRestored) ? { ...setup, hidden, submitted: new Map() } : setup;
}

/** Runs the test once for each item of `blind`: the merged classes of a blind run, or undefined for a plain run. */
async function inNewJvm(
  context: Context,
  build: JavaBuild,
  setup: JavaStageSetup,
  folder: string,
  blind: (Classes | undefined)[],
  mayRetry = true,
): Promise<TestRun[]> {
  const { set, limits, signal } = setup;
  const selected = new Map([[setup.testClass, setup.testFile]]);
  const jvm = await startRunner(context, build, set, folder, { signal, blind: blind[0] !== undefined });
  const runs: TestRun[] = [];
  try {
    for (const classes of blind) {
      const request = { selected, limits, classes: classes ?? new Map(), probes: classes ? "blind" : "none" } as const;
      const { result, killed } = await runTests(jvm, build, set, request);
      // The host kills a process when it is short of memory. A test that kills itself does so again.
      if (killed && mayRetry) return await inNewJvm(context, build, setup, folder, blind, false);
      runs.push(result);
      if (result.ended !== "finished") break;
    }
    return runs;
  } finally {
    await jvm.close();
  }
}

/**
 * Finds a path that names a class of the production code or of our runtime. A test's classes and resources come first on
 * the classpath, so such a file would replace that class.
 */
function productionFileAmong(build: JavaBuild, variant: CompiledClass[], paths: string[]): string | undefined {
  const production = build.layout.sets.filter(({ role }) => role === "production").map(({ name }) => name);
  const variantClasses = variant.filter(({ set }) => production.includes(set));
  const inVariant = new Set(variantClasses.map(({ name }) => `${name}.class`));
  const isBuilt = (path: string): boolean =>
    production.some((set) => existsSync(join(build.dir, "classes", set, path)));
  const classFiles = paths.filter((path) => path.endsWith(".class"));
  return classFiles.find((path) => inVariant.has(path) || isBuilt(path) || path.startsWith("branchmark/"));
}

interface Content {
  set: TestSet;
  hidden: ReadonlySet<string>;
  sources: Files;
  resources: Files;
  classes: CompiledClass[];
}

/** Makes a copy of the build with one twin in it. It holds no hidden test, and no clean version of a changed file. */
async function layOut(build: JavaBuild, content: Content, dir: string): Promise<string> {
  const { set, hidden, sources, resources, classes } = content;
  const written = new Map<string, Uint8Array>();
  for (const [path, bytes] of sources) written.set(`project/${path}`, bytes);
  for (const [path, bytes] of resources) written.set(`classes/${set.name}/${path}`, bytes);
  for (const compiled of classes) written.set(`classes/${compiled.set}/${compiled.name}.class`, compiled.bytes);

  const recompiled = new Set(classes.map(({ source }) => source));
  const leftOut = new Set(["traced", "index.json"]);
  for (const path of hidden) leftOut.add(`project/${path}`);
  // A hidden folder of resources may be a folder of classes too, so it goes only if nothing is left in it.
  const folders = new Set([...hidden].map(posix.dirname));
  const emptied: string[] = [];
  for (const { name, resourceRoots } of build.layout.sets) {
    for (const root of resourceRoots) {
      const resources = [...hidden].filter((path) => isUnder([root], path));
      for (const path of resources) {
        const onClasspath = posix.join("classes", name, posix.relative(root, path));
        if (!folders.has(path)) leftOut.add(onClasspath);
        else if (path !== root) emptied.push(join(dir, onClasspath));
      }
    }
  }
  for (const unit of build.units.values()) {
    const isStale = hidden.has(unit.path) || sources.has(unit.path) || recompiled.has(unit.path);
    if (!isStale) continue;
    for (const name of unit.classes) leftOut.add(`classes/${unit.set}/${name}.class`);
  }
  linkTree(build.dir, dir, (path) => !leftOut.has(path));
  for (const [path, bytes] of written) {
    // The file may be a link to the cached build's, which must not be written through.
    await unlessMissing(unlink(join(dir, path)));
    await writeReadable(join(dir, path), bytes);
  }
  const innermostFirst = emptied.sort().reverse();
  for (const folder of innermostFirst) {
    if ((await unlessMissing(readdir(folder)))?.length === 0) await rmdir(folder);
  }
  return dir;
}
