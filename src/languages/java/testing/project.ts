import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Files } from "../../../core/task.js";
import { Pool } from "../../../execution/pool.js";
import {
  type CompileError,
  inTurn,
  type Project,
  type Selection,
  type SourceFunction,
  type StageSetup,
  type Staging,
  type TestRun,
  type Variant,
} from "../../../execution/project.js";
import { closure, groupBy } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { isUnder } from "../../../support/files.js";
import { byteView } from "../../../support/text.js";
import { listTree } from "../../../support/tree.js";
import type { SourceSet } from "../build/layout.js";
import { withoutPublished } from "../build/published.js";
import { declaresTests } from "../code.js";
import type { JavaTarget } from "../definition.js";
import { type JavaBuild, javaBuild } from "./build.js";
import { Compiler } from "./compiler.js";
import type { Jvm } from "./jvm.js";
import { runTests, startRunner, type TestSet } from "./runner.js";
import { stage } from "./stage.js";
import { buildVariant, type JavaVariant, visibleTo } from "./variant.js";

/** The number of runs after which a runner's JVM is replaced. */
const RUNNER_LIFETIME = 400;
const DEFAULT_LEVEL = 8;
const JVM_SOURCE = /\.(java|kt|groovy|scala)$/;
const TEST_FOLDER = /(^|\/)src\/(it|[^/]*test[^/]*)\/(java|kotlin|groovy|scala)\//i;

export function javaProject(context: Context, target: JavaTarget): Promise<Project> {
  return context.shared(`java project ${target.digest}`, async () => {
    if (!target.project.sets.some(({ tests }) => tests?.files.length))
      throw new BranchmarkError(`${target.name} has no tests: no JUnit test class is compiled and run.`);
    return new JavaProject(context, await javaBuild(context, target));
  });
}

/**
 * The source files that are in no set and may hold tests: those of a module that could not be built, and those in a
 * folder of tests that the build does not run or that is in another language. They might expose a bug unseen.
 */
function filesLeftOut({ layout, units }: JavaBuild): string[] {
  const roots = layout.sets.flatMap((set) => [...set.roots, ...set.resourceRoots]);
  const isLeftOut = (path: string): boolean => {
    if (!JVM_SOURCE.test(path) || units.has(path)) return false;
    if (isUnder(layout.leftOut, path)) return true;
    const isOfSet = path.endsWith(".java") && isUnder(roots, path);
    return TEST_FOLDER.test(path) && !isOfSet;
  };
  return listTree(layout.project).flatMap(({ type, path }) => (type === "file" && isLeftOut(path) ? [path] : []));
}

class JavaProject implements Project {
  readonly id: string;
  readonly root: string;
  readonly functions: SourceFunction[];
  readonly testFiles: string[];
  readonly unrunTestFiles: string[];
  readonly testNeeds: ReadonlyMap<string, string[]>;
  private readonly ownFiles: string[];
  private unpublishedFiles: string[] | undefined;
  private readonly compiler: Compiler;
  private readonly runners = new Map<string, Pool<Jvm>>();

  constructor(
    private readonly context: Context,
    private readonly built: JavaBuild,
  ) {
    const { layout, units } = built;
    const filesOf = (role: SourceSet["role"]): string[] =>
      layout.sets.flatMap((set) => (set.role === role ? set.files.filter((path) => isUnder(set.roots, path)) : []));
    const testCode = new Set(layout.sets.flatMap((set) => (set.role === "test" ? set.files : [])));
    this.id = built.id;
    this.root = layout.project;
    this.functions = built.functions;
    this.ownFiles = filesOf("production").filter((path) => units.get(path)?.duplicated === false);
    this.testFiles = layout.sets.flatMap((set) => set.tests?.files.filter((path) => this.classOf(path)) ?? []);
    this.testNeeds = new Map(
      [...testCode].map((path) => [path, units.get(path)?.uses.filter((used) => testCode.has(used)) ?? []]),
    );
    const executed = closure(this.testFiles, (path) => this.testNeeds.get(path) ?? []);
    // The other languages have too many ways to write a test for their text to tell.
    const holdsTests = (path: string): boolean =>
      path.endsWith(".java")
        ? declaresTests(byteView(readFileSync(join(layout.project, path))))
        : TEST_FOLDER.test(path);
    const unrun = [...testCode, ...filesLeftOut(built)].filter((path) => !executed.has(path));
    this.unrunTestFiles = unrun.filter(holdsTests);
    this.compiler = new Compiler(context, layout, built.runtime, built.dir);
  }

  roleOf(path: string, testFile?: string): "production" | "test" | "other" {
    const sets =
      testFile === undefined ? this.built.layout.sets.filter(({ tests }) => tests) : [this.testSetOf(testFile)];
    const owner = this.setOf(path);
    if (owner?.role === "production") return "production";
    // Another module's test code, which a witness may extend, is compiled with the witness.
    if (owner || sets.some((set) => isUnder([...set.roots, ...set.resourceRoots], path))) return "test";
    const isProduction = this.built.layout.sets.some(
      ({ role, roots }) => role === "production" && isUnder(roots, path),
    );
    return isProduction && path.endsWith(".java") ? "production" : "other";
  }

  canHoldTests(path: string): boolean {
    return path.endsWith(".java") && this.setHolding(path)?.tests !== undefined;
  }

  levelOf(path: string): number {
    return this.setOf(path)?.level ?? DEFAULT_LEVEL;
  }

  describe(testFile: string): { framework: string; testName: string; command?: string } {
    const { tests, name, level } = this.testSetOf(testFile);
    const testName = this.classOf(testFile) ?? this.classByPlace(testFile);
    const hasPlatform = existsSync(join(this.built.dir, "drivers", name, "branchmark/drivers/PlatformDriver.class"));
    const junit = hasPlatform ? "the JUnit Platform (JUnit 5 or later)" : "JUnit 4";
    return {
      framework: `Java ${level} and ${junit}`,
      testName,
      command: tests.command?.replace("{class}", () => testName),
    };
  }

  /** These are found on demand, since only making tasks needs them, and finding them reads every library. */
  get productionFiles(): string[] {
    this.unpublishedFiles ??= withoutPublished(this.built.layout, this.ownFiles);
    return this.unpublishedFiles;
  }

  build(edits: Files): Promise<Variant | CompileError> {
    return buildVariant(this.built, this.compiler, edits);
  }

  async run(code: Variant | "traced", { files, only, limits }: Selection): Promise<TestRun> {
    const filesBySet = groupBy(files, (path) => this.testSetOf(path));
    return inTurn(filesBySet, ([set, setFiles]) => {
      const selected = new Map(setFiles.map((path) => [this.classOf(path) ?? "", path]));
      const changed = code === "traced" ? [] : (code as JavaVariant).classes;
      const classes = visibleTo(set, set.tests.classpath, changed);
      const probes = code === "traced" ? "traced" : "none";
      const skipped = set.tests.skipped?.filter((test) => selected.has(test.replace(/[$#].*/, "")));
      return this.runnerFor(set).use((jvm) =>
        runTests(jvm, this.built, set, { selected, only, skipped, classes, probes, limits }),
      );
    });
  }

  stage<T>(setup: StageSetup, work: (staging: Staging) => Promise<T>): Promise<T> {
    const { context, built, compiler } = this;
    const javaSetup = {
      ...(setup as StageSetup & { buggy: JavaVariant; fixed?: JavaVariant }),
      set: this.testSetOf(setup.testFile),
      testClass: this.classOf(setup.testFile) ?? this.classByPlace(setup.testFile),
    };
    return context.cache.withScratch(async (dir) => work(await stage(context, built, compiler, javaSetup, dir)));
  }

  async close(): Promise<void> {
    await Promise.all([this.compiler, ...this.runners.values()].map((resident) => resident.close()));
  }

  private setOf(path: string): SourceSet | undefined {
    const name = this.built.units.get(path)?.set;
    return this.built.layout.sets.find((set) => set.name === name);
  }

  /** The same, for a file that may be new. */
  private setHolding(path: string): SourceSet | undefined {
    return this.setOf(path) ?? this.built.layout.sets.find(({ roots, tests }) => tests && isUnder(roots, path));
  }

  /** The class that a new file must declare, by its folders under its source root. */
  private classByPlace(path: string): string {
    const root = this.testSetOf(path).roots.find((folder) => isUnder([folder], path)) ?? ".";
    return posix
      .relative(root, path)
      .replace(/\.java$/, "")
      .replaceAll("/", ".");
  }

  private testSetOf(testFile: string): TestSet {
    const set = this.setHolding(testFile);
    if (!set?.tests) throw new BranchmarkError(`${testFile} is not one of the project's test files.`);
    return set as TestSet;
  }

  /** The binary name of the class that a file is named after. */
  private classOf(path: string): string | undefined {
    const simple = posix.basename(path, ".java");
    const classes = this.built.units.get(path)?.classes;
    return classes?.find((name) => posix.basename(name) === simple)?.replaceAll("/", ".");
  }

  private runnerFor(set: TestSet): Pool<Jvm> {
    const { context, built } = this;
    const existing = this.runners.get(set.name);
    if (existing) return existing;
    const pool = new Pool(() => startRunner(context, built, set, built.dir, { resident: true }), RUNNER_LIFETIME);
    this.runners.set(set.name, pool);
    return pool;
  }
}
