import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import { inTurn, type Project, type Selection, type TestRun, type Variant } from "../../../execution/project.js";
import { groupBy } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { Compiler, type Recipe } from "../build/compiler.js";
import { prepare } from "../build/prepare.js";
import { declaresTests } from "../code.js";
import type { GoTarget } from "../definition.js";
import { Layout } from "./layout.js";
import { Programs } from "./programs.js";
import { Runner } from "./runner.js";
import { GoStage } from "./stage.js";

export function goProject(context: Context, target: GoTarget): Promise<Project> {
  return context.shared(`go project ${target.digest}`, async (): Promise<Project> => {
    const prepared = await prepare(context, target);
    const { id, setup, index } = prepared;
    const { root } = setup.modules;
    const layout = new Layout(prepared);
    if (layout.testFiles.length === 0)
      throw new BranchmarkError(
        `${target.name} has no tests: go test would run none in ${target.modules.join(", ")}. ` +
          "If they need build tags, name those in tags.",
      );
    const allTests = Object.values(index.tests).flat();
    const unknown = target.skipTests.find((name) => !allTests.includes(name));
    if (unknown) throw new BranchmarkError(`skipTests: ${target.name} has no test named ${unknown}.`);
    const compiler = new Compiler(context, setup);
    const programs = new Programs(context, compiler);

    /** A file that registers cases is hidden with the tests that run them, whatever this says. */
    const holdsChecks = (path: string): boolean =>
      layout.testFiles.includes(path) ||
      (layout.testNeeds.has(path) && declaresTests(readFileSync(join(root, path), "utf8")));

    /** Each file gets a process of its own. */
    function runPackage(recipe: Recipe, { files, only, limits }: Selection): Promise<TestRun> {
      return programs.use(recipe, async (program) => {
        const runner = new Runner(context, setup, { program, tree: root, skipTests: target.skipTests });
        return inTurn(files, (file) => runner.run({ file, only, limits })).finally(() => runner.close());
      });
    }

    async function run(code: Variant | "traced", selection: Selection): Promise<TestRun> {
      const form = code === "traced" ? "traced" : "plain";
      const edits = code === "traced" ? new Map() : code.edits;
      const result = await inTurn(groupBy(selection.files, posix.dirname), ([dir, files]) =>
        runPackage({ dir, form, edits }, { ...selection, files }),
      );
      if (result.ended !== "finished") return result;
      // A failure's text can name any file, such as a helper that was only on the stack.
      for (const test of result.tests) test.declaredIn = test.declaredIn.filter(holdsChecks);
      return result;
    }

    return {
      id,
      root,
      functions: index.functions,
      productionFiles: layout.productionFiles,
      unreadableFiles: index.unreadable,
      testFiles: layout.testFiles,
      isolatesFiles: true,
      unrunTestFiles: layout.unrunTestFiles,
      testNeeds: layout.testNeeds,
      roleOf: (path) => layout.roleOf(path),
      canHoldTests: (path) => layout.canHoldTests(path),
      levelOf: (path) => layout.levelOf(path),
      describe: (testFile) => layout.describe(testFile),
      build: (edits) => compiler.check(edits),
      run,
      stage: (stageSetup, work) =>
        context.cache.withScratch(async (dir) => {
          const stage = new GoStage(context, prepared, compiler, stageSetup, dir);
          return work(await stage.staging()).finally(() => stage.close());
        }),
      async close() {
        await Promise.all([compiler.close(), programs.close()]);
      },
    };
  });
}
