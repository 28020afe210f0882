import { readFileSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../core/context.js";
import type { SourceFunction } from "../../../execution/project.js";
import { groupBy } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { isInside, makeDir, statIfPresent, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { StoredFormat } from "../../../support/stored.js";
import { byteView } from "../../../support/text.js";
import { linkTree } from "../../../support/tree.js";
import { type JarReader, jarReader } from "../build/jars.js";
import { type ClasspathEntry, type JavaLayout, librariesIn, type SourceSet, setsIn } from "../build/layout.js";
import { javaLayout } from "../build/prepare.js";
import type { JavaTarget } from "../definition.js";
import { classNames } from "./class-file.js";
import { Compiler, type CompilerOutput } from "./compiler.js";
import { KeptJunit, keptJunit, sampleTest } from "./kept-junit.js";
import { type JavaRuntime, javaRuntime, RUNTIME_SOURCE } from "./runtime.js";

/** Raise this when builds that are already cached would come out differently. */
const CACHE_LAYOUT = 2;
const LINES_IN_A_NOTE = 6;

/** One source file, with what it compiles to and what it depends on. */
const Unit = z.object({
  path: z.string(),
  set: z.string(),
  /** The internal names of the classes that it compiles to. */
  classes: z.array(z.string()),
  /** The project's source files whose classes it names, and those among them that it extends. */
  uses: z.array(z.string()),
  extends: z.array(z.string()),
  /** A library on some classpath has one of its classes too, so a bug here would have a clean copy beside it. */
  duplicated: z.boolean(),
});
export type Unit = z.infer<typeof Unit>;

/** A set that could not be compiled, and why. */
const LeftOutSet = z.object({ name: z.string(), problem: z.string() });
type LeftOutSet = z.infer<typeof LeftOutSet>;

const indexFormat = new StoredFormat(
  "java-build",
  2,
  z.object({
    units: z.array(Unit),
    functions: z.array(z.object({ name: z.string(), path: z.string(), line: z.int(), lastLine: z.int() })),
    leftOut: z.array(LeftOutSet),
    junit: z.record(z.string(), KeptJunit),
  }),
);

/** The clean project, compiled. `dir` holds `classes/SET`, `traced/SET`, `drivers/SET` and `project`. */
export interface JavaBuild {
  id: string;
  dir: string;
  /** It has only the sets that were compiled. */
  layout: JavaLayout;
  runtime: JavaRuntime;
  units: ReadonlyMap<string, Unit>;
  /** The files of test code, by the internal names of their classes. Two modules can have a class of one name. */
  testCode: ReadonlyMap<string, { path: string }[]>;
  functions: SourceFunction[];
  /** By the name of each set that has tests. */
  junit: Record<string, KeptJunit>;
}

/** Where a module's `target` folder leads in a sandbox. It is all of the project that tests can write to. */
export const scratchOf = (module: string): string => posix.join("/tmp/project", module, "target");

export async function javaBuild(context: Context, target: JavaTarget): Promise<JavaBuild> {
  const layout = await javaLayout(context, target);
  const runtime = await javaRuntime(context, layout.jdk);
  const digest = digestOf([CACHE_LAYOUT, target.buildDigest, layout.sets, runtime.id]);
  const id = `${target.name}-${digest.slice(0, 24)}`;
  const dir = await context.cache.entry("java-builds", id, (dir) =>
    activity(context, `Building ${target.name}`, async () => {
      const compiler = new Compiler(context, layout, runtime, dir);
      await compileProject(target, layout, compiler, dir).finally(() => compiler.close());
    }),
  );
  const { units, functions, leftOut, junit } = await indexFormat.read(join(dir, "index.json"));
  for (const { name, problem } of leftOut) {
    const start = problem.split("\n").slice(0, LINES_IN_A_NOTE).join("\n");
    context.progress({ type: "note", text: `The source set ${name} is left out, since ${start}` });
  }
  const byPath = new Map(units.map((unit) => [unit.path, unit]));
  const testSets = new Set(layout.sets.filter(({ role }) => role === "test").map(({ name }) => name));
  const testUnits = units.filter(({ set }) => testSets.has(set));
  const testClasses = testUnits.flatMap(({ path, classes }) => classes.map((name) => ({ name, path })));
  const testCode = groupBy(testClasses, ({ name }) => name);
  return { id, dir, layout: without(layout, leftOut), runtime, functions, units: byPath, testCode, junit };
}

function without(layout: JavaLayout, leftOut: LeftOutSet[]): JavaLayout {
  const isLeftOut = (set: SourceSet): boolean => leftOut.some(({ name }) => name === set.name);
  return {
    ...layout,
    sets: layout.sets.filter((set) => !isLeftOut(set)),
    leftOut: [...layout.leftOut, ...layout.sets.filter(isLeftOut).map(({ module }) => module)],
  };
}

const setsNeededBy = ({ classpath, processorPath = [], tests }: SourceSet): string[] =>
  setsIn([...classpath, ...processorPath, ...(tests?.classpath ?? [])]);

async function compileProject(target: JavaTarget, layout: JavaLayout, compiler: Compiler, dir: string): Promise<void> {
  const built: [SourceSet, CompilerOutput][] = [];
  const functions: SourceFunction[] = [];
  const write = async (area: string, set: SourceSet, files: { path: string; bytes: Uint8Array }[]): Promise<void> => {
    const folder = await makeDir(join(dir, area, set.name));
    for (const { path, bytes } of files) await writeReadable(join(folder, path), bytes);
  };
  const readJar = jarReader();
  const leftOut: LeftOutSet[] = [];
  let firstError: BranchmarkError | undefined;
  for (const set of layout.sets) {
    const needed = leftOut.find(({ name }) => setsNeededBy(set).includes(name));
    if (needed) {
      leftOut.push({ name: set.name, problem: `it needs ${needed.name}.` });
      continue;
    }
    const resources = join(layout.resources, set.name);
    await makeDir(join(dir, "classes", set.name));
    const outputs = set.files.length === 0 ? [] : await compiler.compile(set, { files: set.files });
    if ("diagnostics" in outputs) {
      const diagnostics = outputs.diagnostics.trimEnd();
      const error = new BranchmarkError(`${target.name} does not compile (${set.name}):\n${diagnostics}`);
      if (outputs.broken) throw error;
      firstError ??= error;
      leftOut.push({ name: set.name, problem: `it does not compile:\n${diagnostics}` });
      continue;
    }
    await write("classes", set, outputs);
    if (await statIfPresent(resources)) {
      const made = new Set(outputs.map(({ path }) => path));
      linkTree(resources, join(dir, "classes", set.name), (path) => !made.has(path));
    }
    for (const output of outputs) built.push([set, output]);

    if (set.role === "production") {
      const classes = outputs.flatMap(({ path, source }) => (source ? [{ name: nameOf(path), source }] : []));
      const traced = await compiler.trace(set, classes, functions.length);
      for (const found of traced.functions) functions.push(found);
      const tracedFiles = [...traced.classes].map(([name, bytes]) => ({ path: `${name}.class`, bytes }));
      await write("traced", set, tracedFiles);
    } else if (set.tests?.files.length) {
      await write("drivers", set, await compileDriver(target, layout, compiler, set, readJar));
    }
  }
  const compiled = without(layout, leftOut);
  if (firstError && !compiled.sets.some(({ tests }) => tests?.files.length)) throw firstError;
  linkTree(layout.project, join(dir, "project"));
  for (const module of new Set(layout.sets.map((set) => set.module))) {
    await makeDir(join(dir, "project", module));
    symlinkSync(scratchOf(module), join(dir, "project", module, "target"));
  }
  for (const { module, tests } of compiled.sets) {
    const isOutput = isInside(posix.join(module, "target"), tests?.folder ?? module);
    if (tests?.folder && !isOutput) await makeDir(join(dir, "project", tests.folder));
  }
  const units = indexUnits(compiled, built, readJar);
  const ownClasses = units.flatMap(({ classes }) => classes);
  const junit: Record<string, KeptJunit> = {};
  for (const { name, tests } of compiled.sets) {
    if (tests?.files.length) junit[name] = keptJunit(layout, tests, ownClasses, readJar);
  }
  await indexFormat.write(join(dir, "index.json"), { units, functions, leftOut, junit });
}

export const nameOf = (classPath: string): string => classPath.slice(0, -".class".length);

async function compileDriver(
  target: JavaTarget,
  layout: JavaLayout,
  compiler: Compiler,
  { name, tests }: SourceSet,
  readJar: JarReader,
): Promise<CompilerOutput[]> {
  const classpath = tests?.classpath ?? [];
  const available = libraryClasses(layout, classpath, readJar);
  const hasPlatform = available.has("org/junit/platform/launcher/Launcher");
  const file = hasPlatform ? "PlatformDriver.java" : "JUnit4Driver.java";
  const source = new Map([[file, readFileSync(join(RUNTIME_SOURCE, "drivers", file))]]);
  const sample = sampleTest(available);
  if (sample) source.set("Sample.java", Buffer.from(sample));
  const outputs = await compiler.compileDriver({ edited: source }, classpath);
  if (!("diagnostics" in outputs)) return outputs;
  throw new BranchmarkError(
    `${target.name}: the tests of ${name} have neither JUnit 4 nor the JUnit Platform's launcher on their classpath.`,
  );
}

function libraryClasses(layout: JavaLayout, classpath: ClasspathEntry[], readJar: JarReader): Set<string> {
  const jars = new Set(librariesIn(classpath));
  return new Set([...jars].flatMap((jar) => [...readJar(join(layout.libraries, jar)).classes]));
}

/** The internal names that a source file's imports may stand for: each imported name, and every prefix of it. */
function importedNames(file: string): string[] {
  const imports = byteView(readFileSync(file)).matchAll(/^\s*import\s+(?:static\s+)?([\w.]+)/gm);
  return [...imports].flatMap(([, name = ""]) => {
    const steps = name.split(".");
    return steps.map((_, index) => steps.slice(0, index + 1).join("/"));
  });
}

function indexUnits(layout: JavaLayout, built: [SourceSet, CompilerOutput][], readJar: JarReader): Unit[] {
  const classes = built.flatMap(([set, { path, source, bytes }]) =>
    source ? [{ set, source, name: nameOf(path), ...classNames(bytes) }] : [],
  );
  const classesByName = groupBy(classes, ({ name }) => name);
  const allClasspaths = layout.sets.flatMap((set) => [...set.classpath, ...(set.tests?.classpath ?? [])]);
  const published = libraryClasses(layout, allClasspaths, readJar);

  return [...groupBy(classes, ({ source }) => source)].map(([path, own]) => {
    const { set } = own[0];
    const visibleSets = new Set([set.name, ...setsIn(set.classpath)]);
    const sourceOf = (name: string): string | undefined =>
      classesByName.get(name)?.find((compiled) => visibleSets.has(compiled.set.name))?.source;
    const sourcesOf = (names: string[]): string[] => {
      const found = new Set(names.flatMap((name) => sourceOf(name) ?? []));
      return [...found].filter((source) => source !== path);
    };
    // A class file says nothing of an import that only a comment uses, and the source does not compile without it.
    const imported = importedNames(join(layout.project, path));
    return {
      path,
      set: set.name,
      classes: own.map(({ name }) => name),
      uses: sourcesOf([...own.flatMap(({ mentioned }) => [...mentioned]), ...imported]),
      extends: sourcesOf(own.flatMap(({ parents }) => parents)),
      duplicated: own.some(({ name }) => published.has(name)),
    };
  });
}
