import { join, posix } from "node:path";
import type { Context } from "../../core/context.js";
import { removeTree, writeReadable } from "../../support/files.js";
import { linkTree } from "../../support/tree.js";
import type { StageSetup, Staging, TestRun, Twin } from "../project.js";
import type { JavaBuild } from "./build.js";
import type { Classes, Compiler } from "./compiler.js";
import { runTests, startRunner, type TestSet } from "./runner.js";
import { type CompiledClass, compiledClasses, completed, type JavaVariant, visibleTo } from "./variant.js";

const COMPILE_SECONDS = 600;

export interface JavaStageSetup extends StageSetup {
  buggy: JavaVariant;
  fixed?: JavaVariant;
  set: TestSet;
  testClass: string;
}

/** The folders beside a set's source roots whose files go on its classpath, as Maven and Gradle lay them out. */
export const resourceRoots = ({ roots }: TestSet): string[] => roots.map((root) => posix.join(root, "../resources"));

/** Compiles a submission against each twin, and lays out in `dir` a build that holds no fixed code and no hidden test. */
export async function stage(
  context: Context,
  build: JavaBuild,
  compiler: Compiler,
  setup: JavaStageSetup,
  dir: string,
): Promise<Staging> {
  const { set, hidden, submitted, limits } = setup;
  const isGone = (source: string | undefined): boolean =>
    source !== undefined && (hidden.has(source) || submitted.has(source));
  const shown = (variant: JavaVariant): CompiledClass[] => variant.classes.filter(({ source }) => !isGone(source));
  const [buggy, fixed] = [shown(setup.buggy), shown(setup.fixed ?? setup.buggy)];
  const code = { buggy: completed(build, buggy, fixed), fixed: completed(build, fixed, buggy) };

  const edited = new Map([...submitted].filter(([path]) => path.endsWith(".java")));
  const without = [...build.units.values()].flatMap((unit) => (isGone(unit.path) ? unit.classes : []));
  const tests: Record<Twin, CompiledClass[]> = { buggy: [], fixed: [] };
  for (const twin of setup.fixed ? (["buggy", "fixed"] as const) : (["buggy"] as const)) {
    const replaced = visibleTo(set, set.classpath, twin === "buggy" ? buggy : fixed);
    const outputs = await compiler.compile(set, { edited, replaced, without, seconds: COMPILE_SECONDS });
    if ("diagnostics" in outputs) return { staged: false, problem: "compile-error", twin, ...outputs };
    tests[twin] = compiledClasses(set, outputs);
    const name = productionClassAmong(build, buggy, tests[twin]);
    if (name) return { staged: false, problem: "replaces-production", name: name.replaceAll("/", ".") };
  }
  await layOut(build, setup, [...buggy, ...tests.buggy], dir);

  const visible = (classes: CompiledClass[]): Classes => visibleTo(set, set.tests.classpath, classes);
  const selected = new Map([[setup.testClass, setup.testFile]]);
  const inNewJvm = async (probes: "none" | "blind", each: (() => Promise<Classes>)[]): Promise<TestRun[]> => {
    const jvm = await startRunner(context, build, set, dir, setup.signal);
    const runs: TestRun[] = [];
    try {
      for (const classes of each) {
        const { result } = await runTests(jvm, build, set, { selected, classes: await classes(), probes, limits });
        if (runs.push(result) && result.ended !== "finished") break;
      }
      return runs;
    } finally {
      await jvm.close();
    }
  };
  return {
    staged: true,
    stage: {
      async run(twin) {
        const [run] = await inNewJvm("none", [async () => visible([...code[twin], ...tests[twin]])]);
        return run as TestRun;
      },
      runBlind(twins) {
        const both = { buggy: visible(code.buggy), fixed: visible(code.fixed) };
        return inNewJvm(
          "blind",
          twins.map((twin) => () => compiler.blind(both, twin)),
        );
      },
    },
  };
}

/** A test's class comes first on the classpath, so one with a production class's name would be an edit to it. */
function productionClassAmong(build: JavaBuild, variant: CompiledClass[], tests: CompiledClass[]): string | undefined {
  const production = new Set(build.layout.sets.flatMap(({ name, role }) => (role === "production" ? [name] : [])));
  const taken = new Set([
    ...[...build.units.values()].flatMap((unit) => (production.has(unit.set) ? unit.classes : [])),
    ...variant.flatMap(({ set, name }) => (production.has(set) ? [name] : [])),
  ]);
  return tests.find(({ name }) => taken.has(name) || name.startsWith("branchmark/"))?.name;
}

async function layOut(build: JavaBuild, setup: JavaStageSetup, classes: CompiledClass[], dir: string): Promise<void> {
  const { set, hidden, submitted, buggy } = setup;
  const sources = new Map([...buggy.edits, ...submitted]);
  const recompiled = new Set(classes.map(({ source }) => source));
  const written = new Map<string, Uint8Array>([
    ...[...sources].map(([path, bytes]) => [`project/${path}`, bytes] as const),
    ...[...submitted].flatMap(([path, bytes]) => {
      const root = resourceRoots(set).find((folder) => path.startsWith(`${folder}/`));
      return root ? [[`classes/${set.name}${path.slice(root.length)}`, bytes] as const] : [];
    }),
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
    await removeTree(join(dir, path));
    await writeReadable(join(dir, path), bytes);
  }
}
