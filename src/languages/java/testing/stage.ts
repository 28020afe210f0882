import { existsSync, readFileSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Files } from "../../../core/task.js";
import type { StageSetup, Staging, TestRun, Twin } from "../../../execution/project.js";
import { systemCode } from "../../../support/errors.js";
import { isUnder, unlessMissing, writeReadable } from "../../../support/files.js";
import { inParallel } from "../../../support/parallel.js";
import { linkTree } from "../../../support/tree.js";
import type { JavaBuild } from "./build.js";
import type { Classes, Compiler } from "./compiler.js";
import { type RunRequest, runTests, startRunner, type TestSet } from "./runner.js";
import { type CompiledClass, compiledClasses, completed, type JavaVariant, visibleTo } from "./variant.js";
import { watchedCleanClasses, watchedTwin } from "./watched-classes.js";

const COMPILE_SECONDS = 600;
const UNPLACEABLE = new Set<string | undefined>(["EEXIST", "EISDIR", "ENOTDIR"]);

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
  asked: JavaStageSetup,
  dir: string,
): Promise<Staging> {
  const setup = withoutCleanFiles(build, asked);
  const { set, hidden, submitted } = setup;
  const isGone = (source = ""): boolean => hidden.has(source) || submitted.has(source);
  const variants = { buggy: setup.buggy, fixed: setup.fixed ?? setup.buggy };
  const shown = (twin: Twin): CompiledClass[] => variants[twin].classes.filter(({ source }) => !isGone(source));
  const isCode = (path: string): boolean =>
    path.endsWith(".java") && (build.units.has(path) || isUnder(set.roots, path));
  const edited = new Map([...submitted].filter(([path]) => isCode(path)));
  const resources = new Map(
    [...submitted].flatMap(([path, bytes]) => {
      const root = isCode(path) ? undefined : set.resourceRoots.find((folder) => isUnder([folder], path));
      return root === undefined ? [] : [[posix.relative(root, path), bytes] as const];
    }),
  );

  const without = [...build.units.values()].flatMap((unit) => (isGone(unit.path) ? unit.classes : []));
  const tests: Record<Twin, CompiledClass[]> = { buggy: [], fixed: [] };
  for (const twin of setup.fixed ? (["buggy", "fixed"] as const) : (["buggy"] as const)) {
    const replaced = visibleTo(set, set.classpath, shown(twin));
    const work = { edited, replaced, without, seconds: COMPILE_SECONDS };
    const outputs = edited.size === 0 ? [] : await compiler.compile(set, work);
    if ("diagnostics" in outputs) return { staged: false, problem: "compile-error", twin, ...outputs };
    tests[twin] = compiledClasses(set, outputs);
  }
  const declared = [...tests.buggy.map(({ name }) => `${name}.class`), ...resources.keys()];
  const usurped = productionFileAmong(build, shown("buggy"), declared);
  if (usurped) return { staged: false, problem: "forbidden", reason: `A test file would replace ${usurped}.` };

  const folders = new Map<Twin, Promise<string>>();
  const folderOf = (twin: Twin): Promise<string> => {
    const sources = new Map([...variants[twin].edits, ...submitted]);
    const content = { set, hidden, sources, resources, classes: [...shown(twin), ...tests[twin]] };
    const folder = folders.get(twin) ?? layOut(build, content, join(dir, twin));
    folders.set(twin, folder);
    return folder;
  };
  try {
    await folderOf("buggy");
  } catch (error) {
    if (!UNPLACEABLE.has(systemCode(error))) throw error;
    return {
      staged: false,
      problem: "forbidden",
      reason: "A test resource has the name of a folder of classes, or lies under a file.",
    };
  }

  const blind = (twin: Twin, other: Twin): Classes =>
    visibleTo(set, set.tests.classpath, completed(build, shown(twin), shown(other)));
  return {
    staged: true,
    stage: {
      limits: setup.limits,
      async run(twin) {
        const [run] = await inNewJvm(context, build, setup, await folderOf(twin), [undefined]);
        return run as TestRun;
      },
      async runBlind(twins) {
        const both = { buggy: blind("buggy", "fixed"), fixed: blind("fixed", "buggy") };
        const merged = await inParallel(twins, 1, (twin) => compiler.blind(both, twin));
        return inNewJvm(context, build, setup, await folderOf("buggy"), merged);
      },
      async startWatched() {
        const both = {
          buggy: await watchedTwin(build, compiler, blind("buggy", "fixed")),
          fixed: await watchedTwin(build, compiler, blind("fixed", "buggy")),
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
            return (await runTests(jvm, build, set, request)).result;
          },
          close: () => jvm.close(),
        };
      },
    },
  };
}

/** A submission that only puts hidden files back, with all that they use, is already compiled. */
function withoutCleanFiles({ layout, units }: JavaBuild, setup: JavaStageSetup): JavaStageSetup {
  const hidden = new Set([...setup.hidden].filter((path) => !setup.submitted.has(path)));
  const isRestored = ([path, bytes]: [string, Uint8Array]): boolean =>
    units.get(path)?.uses.every((used) => !hidden.has(used)) === true &&
    readFileSync(join(layout.project, path)).equals(bytes);
  return [...setup.submitted].every(isRestored) ? { ...setup, hidden, submitted: new Map() } : setup;
}

/** One run for each of `blind`, which is undefined for a plain one. */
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

/** A test's classes and resources come first on the classpath, so one with a production name would be an edit. */
function productionFileAmong(build: JavaBuild, variant: CompiledClass[], paths: string[]): string | undefined {
  const production = build.layout.sets.flatMap(({ name, role }) => (role === "production" ? [name] : []));
  const added = new Set(variant.flatMap(({ set, name }) => (production.includes(set) ? [`${name}.class`] : [])));
  const isBuilt = (path: string): boolean =>
    production.some((set) => existsSync(join(build.dir, "classes", set, path)));
  return paths.find(
    (path) => path.endsWith(".class") && (added.has(path) || isBuilt(path) || path.startsWith("branchmark/")),
  );
}

interface Content {
  set: TestSet;
  hidden: ReadonlySet<string>;
  sources: Files;
  resources: Files;
  classes: CompiledClass[];
}

/** A copy of the build with one twin in it, and nothing of the clean version of what that changes, nor of a hidden test. */
async function layOut(build: JavaBuild, content: Content, dir: string): Promise<string> {
  const { set, hidden, sources, resources, classes } = content;
  const recompiled = new Set(classes.map(({ source }) => source));
  const written = new Map<string, Uint8Array>([
    ...[...sources].map(([path, bytes]) => [`project/${path}`, bytes] as const),
    ...[...resources].map(([path, bytes]) => [`classes/${set.name}/${path}`, bytes] as const),
    ...classes.map(({ set, name, bytes }) => [`classes/${set}/${name}.class`, bytes] as const),
  ]);
  const left = new Set(["traced", "index.json", ...[...hidden].map((path) => `project/${path}`)]);
  for (const { path, set, classes } of build.units.values()) {
    if (hidden.has(path) || sources.has(path) || recompiled.has(path))
      for (const name of classes) left.add(`classes/${set}/${name}.class`);
  }
  linkTree(build.dir, dir, (path) => !left.has(path));
  for (const [path, bytes] of written) {
    // The file may be a link to the cached build's, which must not be written through.
    await unlessMissing(unlink(join(dir, path)));
    await writeReadable(join(dir, path), bytes);
  }
  return dir;
}
